// The worker's request and the API, in Chromium.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {trace} from '../support/encode.js';
import {askWorker, openPage, outline} from '../support/worker.js';
import {compile, linesIn, traceIntoLibrary} from './library.js';
import {callstacks, clocks, dump, heapGraph, MIXED, MIXED_STACKS, readPprof, sampled} from './support.js';

const TRACE = trace(MIXED);
const {library, source} = compile();
const page = await openPage({
  '/libshop.so': library,
  '/shop.pftrace': {body: Buffer.concat([traceIntoLibrary(), trace(heapGraph({1: ['a', 8]}, [1]))])},
});

const ask = (request) => askWorker(page, [{kind: 'ConvertTraceToPprof', trace: TRACE, pid: 7, ...request}]);

async function downloads(request) {
  const messages = await ask(request);
  assert.deepEqual(
    messages.filter(({error}) => error),
    [],
  );
  return messages.filter(({kind}) => kind === 'downloadFile').map(({name, buffer}) => [name, readPprof(buffer).stacks]);
}
const only = (stacks) => [['/heap_dump.0.7.pb', stacks]];

test('each profileType gives its file', async () => {
  assert.deepEqual(await downloads({profileType: 'alloc', ts: 1300n}), only(MIXED_STACKS.dumps[2]));
  assert.deepEqual(await downloads({profileType: 'perf', ts: 99_999n}), only(MIXED_STACKS.perf));
  assert.deepEqual(await downloads({profileType: 'java-heap', ts: 1500n}), only(MIXED_STACKS.graphs[0]));
  assert.deepEqual(await downloads({profileType: 'java-heap', ts: 1600n}), only(MIXED_STACKS.graphs[1]));
});

const CONVENTIONS = {
  "the dump's time, as a number": [{}, [1100, 1200, 1300]],
  "the dump's time": [{}, [1100n, 1200n, 1300n]],
  'just after the previous dump': [{}, [2n, 1101n, 1201n]],
  'just after the previous dump, with a profileType': [{profileType: 'alloc'}, [2n, 1101n, 1201n]],
  "the recorded start, which is the previous dump's time": [{profileType: 'alloc'}, [1050n, 1100n, 1200n]],
};
for (const [meaning, [fields, times]] of Object.entries(CONVENTIONS)) {
  test(`ts may be ${meaning}`, async () => {
    for (const [index, ts] of times.entries())
      assert.deepEqual(await downloads({...fields, ts}), only(MIXED_STACKS.dumps[index]));
  });
}

test('each heap of a dump is a file, even when the number for ts was rounded up', async () => {
  const time = 2n ** 54n + 3n;
  const input = trace(
    clocks(),
    callstacks(['f']),
    dump(time, [[1, 1, 8]]),
    dump(time, [[1, 2, 4]], {heap_name: 'pool'}),
  );
  assert.deepEqual(await downloads({trace: input, ts: Number(time)}), [
    ['/heap_dump.0.7.pb', {f: [1, 8, 1, 8]}],
    ['/heap_dump.1.7.pb', {f: [2, 4, 2, 4]}],
  ]);
});

test('a job without a profile ends with an error that lists the profiles', async () => {
  const messages = await ask({ts: 1301n});
  assert.deepEqual(outline(messages), ['InProgress', 'updateStatus', 'error', 'NotRunning']);
  assert.equal(messages[0].name, 'convert_pprof');
  assert.match(messages.find(({error}) => error).error.message, /holds: alloc of pid 7.*at 1100, 1200, 1300/);
});

test("names that nest deeply do not overflow the worker's stack", async () => {
  const names = [1024, 4000].flatMap((length) => ['_Z'.padEnd(length, 'Z'), '_Z1f'.padEnd(length, 'K')]);
  assert.deepEqual(
    await downloads({trace: trace(sampled(names)), profileType: 'perf'}),
    only({[names.join(';')]: [1]}),
  );
});

test('an unknown profileType is refused', async () => {
  const request = {kind: 'ConvertTraceToPprof', trace: TRACE, pid: 7, ts: 0n, profileType: 'gpu'};
  const [{error}] = await askWorker(page, [request], {isLast: (message) => message.kind === 'error'});
  assert.match(error.message, /Unknown profileType: gpu/);
});

test('the API and the request take symbol files and maps as Blobs', async () => {
  const {kinds, files} = await page.evaluate(async () => {
    const {convertProfiles, listProfiles} = await import('/dist/traceconv.js');
    const [trace, library] = await Promise.all(
      ['/shop.pftrace', '/libshop.so'].map(async (url) => (await fetch(url)).blob()),
    );
    const lent = {symbolFiles: [library], proguardMaps: [new Blob(['shop.Cart -> a:'])]};
    const blobs = (await convertProfiles(trace, lent)).files.map(({blob}) => blob);
    const worker = new Worker('/dist/traceconv_bundle.js');
    for (const profileType of ['java-heap', 'perf']) {
      worker.postMessage({kind: 'ConvertTraceToPprof', trace, pid: 7, ts: 0n, profileType, ...lent});
      const buffer = await new Promise((resolve, reject) => {
        worker.onmessage = ({data}) =>
          data.error ? reject(new Error(data.error.message)) : data.buffer && resolve(data.buffer);
      });
      blobs.push(new Blob([buffer]));
    }
    worker.terminate();
    return {
      kinds: (await listProfiles(trace)).map(({kind}) => kind),
      files: await Promise.all(blobs.map(async (blob) => [...new Uint8Array(await blob.arrayBuffer())])),
    };
  });
  const expected = [{'shop.Cart [ROOT_JNI_GLOBAL]': [1, 8]}, {[linesIn(source)]: [1]}];
  assert.deepEqual(kinds, ['java-heap', 'perf']);
  assert.deepEqual(
    files.map((bytes) => readPprof(Buffer.from(bytes)).stacks),
    [...expected, ...expected],
  );
});
