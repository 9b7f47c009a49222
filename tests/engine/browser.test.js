import assert from 'node:assert/strict';
import test from 'node:test';
import {SAMPLE, SAMPLE_PATH} from '../support/traces.js';
import {openPage} from '../support/worker.js';
import {answersIn, ENDLESS, load, query, responsesIn, stream} from './support.js';

const page = await openPage({'/sample': SAMPLE_PATH, '/alone/engine_bundle.js': 'dist/engine_bundle.js'});

/** Gives the first `count` messages of the port. */
async function talk(url, form, requests, count) {
  const frames = await page.evaluate(
    async ({url, form, requests, count}) => {
      const worker = new Worker(url);
      const {port1, port2} = new MessageChannel();
      worker.postMessage({v38: {enginePort: port2}, v39: port2, v56: {port: port2, wasmModule: {}}}[form], [port2]);
      port1.postMessage(Uint8Array.fromBase64(requests));
      const frames = [];
      await new Promise((resolve) => (port1.onmessage = ({data}) => frames.push(data) === count && resolve()));
      worker.terminate();
      return frames.map((frame) => (frame.buffer.byteLength === frame.length ? frame.toBase64() : 'a view'));
    },
    {url, form, requests: requests.toString('base64'), count},
  );
  return responsesIn(Buffer.concat(frames.map((frame) => Buffer.from(frame, 'base64'))));
}

for (const form of ['v38', 'v39', 'v56']) {
  test(`the worker takes the port as a ${form} page sends it`, async () => {
    const responses = await talk(
      '/dist/engine_bundle.js',
      form,
      stream(load(SAMPLE), query('select name from process where pid = 4200')),
      3,
    );
    assert.deepEqual(answersIn(responses), [[['com.example.gallery']]]);
  });
}

test('a worker without its wasm says so', async () => {
  const [{fatal_error}] = await talk('/alone/engine_bundle.js', 'v39', stream(query('select 1')), 1);
  assert.match(fatal_error, /cannot load .*engine\.wasm: HTTP status 404/);
});

test('the client loads a Blob, stops a runaway query, and loads again', async () => {
  const outcome = await page.evaluate(async (endless) => {
    const engine = (await import('/dist/traceconv.js')).openEngine();
    const trace = await (await fetch('/sample')).blob();
    await engine.load(trace);
    const stopped = await engine
      .query(endless, {signal: AbortSignal.timeout(50)})
      .all()
      .catch(({name}) => name);
    await engine.load(trace);
    const {rows} = await engine.query('select pid from process where pid = 4200').all();
    engine.close();
    return {stopped, rows};
  }, `${ENDLESS} select count(*) from n`);
  assert.deepEqual(outcome, {stopped: 'TimeoutError', rows: [[4200n]]});
});
