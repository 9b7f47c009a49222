import assert from 'node:assert/strict';
import {createHash} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {PassThrough, Readable} from 'node:stream';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {pathToFileURL} from 'node:url';
import vm from 'node:vm';
import {serveClient} from '../../js/engine/inside.js';
import * as api from 'traceconv-wasm';
import {ROOT, tempDir, tempFile} from '../support/run.js';
import {SAMPLE, SAMPLE_PATH, TIMELINE} from '../support/traces.js';
import {CASES} from './contract.js';
import {digestInNode, LONG} from './setup.js';

const {convert, setAssets} = api;
const sampleDigest = await digestInNode(SAMPLE, 'json');

async function digest(stream) {
  const hash = createHash('sha256');
  for await (const chunk of stream) hash.update(chunk);
  return hash.digest('hex');
}

for (const [name, {run, expected}] of Object.entries(CASES)) {
  test(name, async () => {
    assert.deepEqual(await run({...api, sample: new Uint8Array(SAMPLE), long: LONG, digest}), expected({sampleDigest}));
  });
}

test('a path, a file URL, a Buffer and a Node stream are inputs too', async () => {
  for (const input of [SAMPLE_PATH, pathToFileURL(SAMPLE_PATH), SAMPLE, fs.createReadStream(SAMPLE_PATH)]) {
    assert.equal(await digest(convert(input).stream), sampleDigest);
  }
});

test('a missing file rejects, as a path and as a stream', async () => {
  const absent = path.join(tempDir(), 'absent');
  await assert.rejects(convert(absent).report, {
    code: 'IO',
    message: `cannot read ${absent}: no such file or directory`,
  });
  await assert.rejects(convert(fs.createReadStream(absent)).report, {code: 'ENOENT'});
});

test('an abort destroys a Node stream that is waiting for data', async () => {
  const input = new PassThrough();
  const stop = new AbortController();
  input.on('newListener', (event) => event === 'readable' && setImmediate(() => stop.abort()));
  await assert.rejects(convert(input, {signal: stop.signal}).report, {name: 'AbortError'});
  assert.ok(input.destroyed);
});

test('no file stays open after success, failure or cancel, spilling included', async () => {
  const [long, text] = [tempFile(LONG), tempFile('Dear diary,')];
  const countOpenFiles = () => fs.readdirSync('/dev/fd').length;
  // A scratch file closes in the background.
  const settle = async (expected) => {
    for (let tries = 0; tries < 500 && countOpenFiles() !== expected; tries++) await setTimeout(10);
    return countOpenFiles();
  };
  const before = countOpenFiles();
  assert.equal(await digest(convert(long, {memory: '1M'}).stream), await digestInNode(LONG, 'json'));
  await assert.rejects(convert(text).report);
  const reader = convert(long, {memory: '1M'}).stream.getReader();
  await reader.read();
  assert.equal(await settle(before + 2), before + 2, 'the input and the scratch file');
  await reader.cancel();
  assert.equal(await settle(before), before);
});

test('setAssets takes the wasm as a path or as bytes', async (t) => {
  t.after(() => setAssets({}));
  setAssets({wasm: path.join(tempDir(), 'absent.wasm')});
  await assert.rejects(convert(SAMPLE).report, /cannot read .*absent\.wasm/);
  setAssets({wasm: fs.readFileSync(path.join(ROOT, 'dist/traceconv.wasm'))});
  assert.equal(await digest(convert(SAMPLE).stream), sampleDigest);
});

test("setAssets takes the engine's wasm as a path, a URL or bytes", async (t) => {
  t.after(() => setAssets({}));
  async function loadWith(engineWasm) {
    setAssets({engineWasm});
    const engine = api.openEngine();
    return engine.load(TIMELINE).finally(() => engine.close());
  }
  const absent = path.join(tempDir(), 'absent.wasm');
  await assert.rejects(loadWith(absent), /cannot read .*absent\.wasm/);
  await assert.rejects(loadWith(pathToFileURL(absent)), /cannot read .*absent\.wasm/);
  await assert.rejects(loadWith(Buffer.from('no wasm')), {code: 'ENGINE'});
  assert.deepEqual(await loadWith(fs.readFileSync(path.join(ROOT, 'dist/engine.wasm'))), {warnings: []});
});

test('an engine that cannot be loaded gives its cause, and no second error', async () => {
  const posted = [];
  // Node's postMessage returns a value, as push does.
  await serveClient(Promise.reject(new Error('no wasm')), {postMessage: (message) => posted.push(message)});
  assert.deepEqual(posted, [{error: 'no wasm'}]);
});

test('bytes may be of another realm, or shared', async () => {
  const foreign = vm.runInNewContext(`new ArrayBuffer(${SAMPLE.length})`);
  for (const buffer of [foreign, new SharedArrayBuffer(SAMPLE.length)]) {
    new Uint8Array(buffer).set(SAMPLE);
    for (const input of [buffer, new DataView(buffer), Readable.from([buffer])]) {
      assert.equal(await digest(convert(input).stream), sampleDigest);
    }
  }
});
