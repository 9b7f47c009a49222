// In Chromium: the API's jobs of the tools module, and speedscope itself.
import assert from 'node:assert/strict';
import path from 'node:path';
import {test} from 'node:test';
import {convertProfiles} from '../../js/index.js';
import {trace} from '../support/encode.js';
import {ROOT} from '../support/run.js';
import {openPage} from '../support/worker.js';
import {readFirefox} from './firefox.js';
import {readFolded, readSpeedscope, V8_FOLDED, v8Json} from './samples.js';
import {MIXED, MIXED_STACKS} from './support.js';

const textOf = async (input, options) => (await convertProfiles(input, options)).files[0].blob.text();
const DUMP = {kind: 'alloc', timestamps: [1300]};
const page = await openPage({
  '/speedscope/': path.join(ROOT, 'node_modules/speedscope/dist/release'),
  '/v8.json': {body: v8Json()},
  '/mixed.pftrace': {body: trace(MIXED)},
  '/cpu.speedscope.json': {body: await textOf(trace(MIXED), {kind: 'perf', format: 'speedscope'})},
  '/cpu.folded': {body: await textOf(trace(MIXED), {kind: 'perf', format: 'folded'})},
  '/heap.speedscope.json': {body: await textOf(trace(MIXED), {...DUMP, format: 'speedscope'})},
});
const {origin} = new URL(page.url());

test('the API fetches the tools module only for a job that needs it', async () => {
  const fetched = [];
  page.context().on('request', (request) => fetched.push(path.basename(request.url())));
  const run = (url, options) =>
    page.evaluate(
      async ([url, options]) => {
        const {convert, convertProfiles} = await import('/dist/traceconv.js');
        const input = await (await fetch(url)).blob();
        if (options.format === 'firefox') return new Response(convert(input, options).stream).text();
        return (await convertProfiles(input, options)).files[0].blob.text();
      },
      [url, options],
    );
  await run('/mixed.pftrace', {kind: 'perf'});
  assert.deepEqual(
    fetched.filter((name) => name.endsWith('.wasm')),
    ['traceconv.wasm'],
  );
  assert.deepEqual(readFolded(await run('/v8.json', {format: 'folded'})), V8_FOLDED);
  assert.match(await run('/v8.json', {}), /draw/);
  assert.deepEqual(readFirefox(await run('/v8.json', {format: 'firefox', threads: 2})).stacks, V8_FOLDED);
  assert.ok(fetched.includes('traceconv_tools.wasm'));
});

/** Opens a file in speedscope, and gives the stacks of the profile that it shows, as it exports them again. */
async function shownBySpeedscope(name) {
  await page.goto('about:blank');
  await page.goto(`${origin}/speedscope/#profileURL=${origin}/${name}`);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export').click()]);
  const exported = await new Response(await download.createReadStream()).json();
  const {events} = exported.profiles[exported.activeProfileIndex];
  const samples = [];
  const weights = [];
  const open = [];
  for (const [index, {type, frame, at}] of events.entries()) {
    if (type === 'O') open.push(frame);
    else open.pop();
    if (!(events[index + 1]?.at > at)) continue;
    samples.push([...open]);
    weights.push(events[index + 1].at - at);
  }
  return readSpeedscope(JSON.stringify({shared: exported.shared, profiles: [{name, samples, weights}]}))[name];
}

test("speedscope imports both formats, and shows pprof's values", async () => {
  const lastValues = (stacks) =>
    Object.fromEntries(Object.entries(stacks).map(([stack, values]) => [stack, values.at(-1)]));
  assert.deepEqual(await shownBySpeedscope('cpu.speedscope.json'), lastValues(MIXED_STACKS.perf));
  assert.deepEqual(await shownBySpeedscope('cpu.folded'), lastValues(MIXED_STACKS.perf));
  assert.deepEqual(await shownBySpeedscope('heap.speedscope.json'), lastValues(MIXED_STACKS.dumps[2]));
});
