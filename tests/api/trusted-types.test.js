// The API on pages whose Content Security Policy requires Trusted Types.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {SAMPLE_PATH} from '../support/traces.js';
import {openPage} from '../support/worker.js';

const allowing = (policies) => ({
  body: '<!doctype html>',
  headers: {'content-security-policy': `require-trusted-types-for 'script'; trusted-types ${policies}`},
});
const page = await openPage({
  '/sample': SAMPLE_PATH,
  '/ours.html': allowing('traceconv'),
  '/theirs.html': allowing('theirs default'),
});

/** What the converter and the engine each give on a page, after `prepare` has had the package. */
async function outcomesAt(name, prepare = () => {}) {
  await page.goto(new URL(name, page.url()).href);
  const api = await page.evaluateHandle(() => import('/dist/traceconv.js'));
  await api.evaluate(prepare);
  return api.evaluate(async ({info, openEngine}) => {
    const trace = await (await fetch('/sample')).blob();
    const engine = openEngine();
    const outcomes = await Promise.allSettled([
      info(trace).then(({format}) => format),
      engine.load(trace).then(() => engine.hasTrace),
    ]);
    engine.close();
    return outcomes.map(({value, reason}) => value ?? `${reason.code} ${reason.message}`);
  });
}

test('the Workers start if the policy traceconv is allowed', async () => {
  assert.deepEqual(await outcomesAt('ours.html'), ['perfetto', true]);
});

test("they start through the page's default policy", async () => {
  const addDefault = () => void trustedTypes.createPolicy('default', {createScriptURL: (url) => url});
  assert.deepEqual(await outcomesAt('theirs.html', addDefault), ['perfetto', true]);
});

test('with neither, the error names the cause', async () => {
  for (const outcome of await outcomesAt('theirs.html')) {
    assert.match(outcome, /^IO cannot start the worker .*_bundle\.js: .*TrustedScriptURL/);
  }
});
