// The API in a page: its contract, where its files come from, and spilling.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';
import {SAMPLE} from '../support/traces.js';
import {openPage, workerAfter} from '../support/worker.js';
import {CASES} from './contract.js';
import {digestInNode, LONG, ROUTES} from './setup.js';

const sampleDigest = await digestInNode(SAMPLE, 'json');
const longDigest = await digestInNode(LONG, 'systrace');
const page = await openPage({
  ...ROUTES,
  '/contract.js': fileURLToPath(new URL('contract.js', import.meta.url)),
  '/elsewhere/worker.js': 'dist/engine_bundle.js',
  '/elsewhere/module.wasm': 'dist/engine.wasm',
  '/throws.js': workerAfter(`addEventListener('message', () => {throw new Error('thrown')})`),
});

/** Runs `action` in a tab, with the exports of in-page.js. */
async function inPage(action, argument, tab = page) {
  const helpers = await tab.evaluateHandle(() => import('/in-page.js'));
  await helpers.evaluate(({setAssets}) => setAssets({}));
  const stuck = setTimeout(120e3, 'it never finished', {ref: false}).then(assert.fail);
  return Promise.race([helpers.evaluate(action, argument), stuck]);
}

for (const [name, {expected}] of Object.entries(CASES)) {
  test(name, async () => {
    const result = await inPage(async (helpers, name) => {
      const {CASES} = await import('/contract.js');
      const bytesAt = async (url) => (await fetch(url)).bytes();
      return CASES[name].run({...helpers, sample: await bytesAt('/sample'), long: await bytesAt('/long')});
    }, name);
    assert.deepEqual(result, expected({sampleDigest}));
  });
}

test('setAssets takes the wasm as bytes; a worker or wasm that fails rejects the job', async () => {
  const results = await inPage(async ({setAssets, convert, blobAt, digest}) => {
    const wasm = await (await fetch('/dist/traceconv.wasm')).arrayBuffer();
    const results = [];
    for (const assets of [{wasm}, {wasm: 'absent.wasm'}, {worker: '/absent.js'}, {worker: '/throws.js'}]) {
      setAssets(assets);
      const {stream, report} = convert(await blobAt('/sample'));
      results.push(await digest(stream).catch(() => report.catch(({code, message}) => `${code} ${message}`)));
    }
    return results;
  });
  assert.equal(results[0], sampleDigest);
  assert.match(results[1], /^IO cannot load http.*\/absent\.wasm: HTTP status 404/);
  assert.match(results[2], /^IO cannot load the worker/);
  assert.equal(results[3], 'IO thrown');
});

test("setAssets places the engine's files", async () => {
  const results = await inPage(async ({setAssets, openEngine, blobAt}) => {
    const bytes = await (await fetch('/elsewhere/module.wasm')).bytes();
    const results = [];
    for (const assets of [
      {engineWorker: '/elsewhere/worker.js', engineWasm: '/elsewhere/module.wasm'},
      {engineWasm: bytes},
      {engineWasm: 'absent.wasm'},
      {engineWorker: '/absent.js'},
    ]) {
      setAssets(assets);
      const engine = openEngine();
      const loading = engine.load(await blobAt('/sample'));
      results.push(await loading.then(() => 'loaded', String));
      engine.close();
    }
    return results;
  });
  assert.deepEqual(results.slice(0, 2), ['loaded', 'loaded']);
  assert.match(results[2], /cannot load http.*\/absent\.wasm: HTTP status 404/);
  assert.match(results[3], /cannot load the worker/);
});

test('an input may be of another realm, or in shared memory', async () => {
  const digests = await inPage(async ({convert, digest}) => {
    const sample = await (await fetch('/sample')).bytes();
    const other = document.body.appendChild(document.createElement('iframe')).contentWindow;
    // Without cross-origin isolation, this is the only way to a SharedArrayBuffer.
    const pages = Math.ceil(sample.length / 65536);
    const {buffer} = new WebAssembly.Memory({initial: pages, maximum: pages, shared: true});
    const shared = new Uint8Array(buffer, 0, sample.length);
    shared.set(sample);
    const sharedStream = new ReadableStream({start: (stream) => [stream.enqueue(shared), stream.close()]});
    const file = new other.File([sample], 'trace');
    const inputs = [new other.Uint8Array(sample).buffer, file, file.stream(), shared, sharedStream];
    return Promise.all(inputs.map((input) => digest(convert(input).stream)));
  });
  assert.deepEqual(digests, Array(5).fill(sampleDigest));
});

test('no worker outlives its job, be it finished, failed or cancelled', async () => {
  const started = [];
  page.on('worker', (worker) => started.push(once(worker, 'close')));
  await inPage(async ({convert, blobAt, digest, pausedJob}) => {
    await digest(convert(await blobAt('/sample')).stream);
    await convert(new Blob()).report.catch(() => {});
    await (await pausedJob()).reader.cancel();
  });
  assert.equal((await Promise.all(started)).length, 3);
});

test('spilling to OPFS changes no byte, and its file is gone afterwards', async () => {
  const result = await inPage(async ({pausedJob, spillFiles}) => {
    const job = await pausedJob();
    return [(await spillFiles()).length, await job.finish(), await spillFiles()];
  });
  assert.deepEqual(result, [1, longDigest, []]);
});

test('without OPFS it spills to Blobs, and changes no byte', async () => {
  const result = await inPage(async ({pausedJob, spillFiles, setAssets}) => {
    setAssets({worker: '/no-opfs.js'});
    const blobWasRead = new Promise((resolve) => (new BroadcastChannel('blobs').onmessage = ({data}) => resolve(data)));
    const job = await pausedJob();
    return [await spillFiles(), await job.finish(), await blobWasRead];
  });
  assert.deepEqual(result, [[], longDigest, 'read']);
});

test('the scratch file goes after a cancel, an abort and a failure', async () => {
  const counts = await inPage(async ({pausedJob, spillFiles, until, convert}) => {
    const counts = [];
    async function ending(end) {
      counts.push((await spillFiles()).length);
      await end();
      await until(async () => (await spillFiles()).length === 0);
    }
    const job = await pausedJob();
    await ending(() => job.reader.cancel());

    const stop = new AbortController();
    await pausedJob({signal: stop.signal});
    await ending(() => stop.abort());

    const long = await (await fetch('/long')).bytes();
    let input;
    convert(new ReadableStream({start: (controller) => (input = controller).enqueue(long)}), {memory: '1M'});
    await until(async () => (await spillFiles()).length);
    await ending(() => input.error(new Error('the network went away')));
    return counts;
  });
  assert.deepEqual(counts, [1, 1, 1]);
});

test("the next job sweeps a killed tab's file, and leaves a running job's", async () => {
  const startJob = async ({pausedJob, spillFiles}) => {
    window.job = await pausedJob();
    return spillFiles();
  };
  const running = await inPage(startJob);
  const doomed = await page.context().newPage();
  await doomed.goto(page.url());
  assert.equal((await inPage(startJob, undefined, doomed)).length, 2);
  await doomed.close();
  const [left, swept, digest] = await inPage(async ({convert, blobAt, digest, spillFiles, until}) => {
    await until(async () => (await navigator.locks.query()).held.length === 1);
    const left = await spillFiles();
    await digest(convert(await blobAt('/sample')).stream);
    return [left, await spillFiles(), await window.job.finish()];
  });
  assert.equal(left.length, 2);
  assert.deepEqual(swept, running);
  assert.equal(digest, longDigest);
});

test('a full quota is an error, never a short result, and leaves no file', async (t) => {
  const devtools = await page.context().newCDPSession(page);
  const {origin} = new URL(page.url());
  await devtools.send('Storage.overrideQuotaForOrigin', {origin, quotaSize: 2e6});
  t.after(() => devtools.send('Storage.overrideQuotaForOrigin', {origin}));
  const [error, files] = await inPage(async ({pausedJob, spillFiles}) => [
    await pausedJob().catch(({code, message}) => `${code} ${message}`),
    await spillFiles(),
  ]);
  assert.match(error, /^STORAGE temporary storage failed, perhaps for lack of space/);
  assert.deepEqual(files, []);
});
