// The worker in Chromium, as a Perfetto UI page of the default dialect sees it.
import assert from 'node:assert/strict';
import {createHash} from 'node:crypto';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {runWasm} from '../support/run.js';
import {longTrace, SAMPLE} from '../support/traces.js';
import {askWorker, openPage, outline, workerAfter} from '../support/worker.js';

const failsLater = (failure) => workerAfter(`addEventListener('message', () => setTimeout(() => ${failure}))`);
// It gives over 140 MiB of output.
const HUGE = longTrace(130e6, 'x'.repeat(400));
const page = await openPage({
  '/huge': {body: HUGE},
  '/no-wasm/traceconv_bundle.js': workerAfter(''),
  '/bad-wasm/traceconv_bundle.js': workerAfter(''),
  '/bad-wasm/traceconv.wasm': {body: '<!doctype html>'},
  '/dist/throws.js': failsLater(`{throw new Error('thrown')}`),
  '/dist/rejects.js': failsLater(`Promise.reject(new Error('rejected'))`),
  '/dist/no-memory.js': workerAfter('WebAssembly.Memory.prototype.grow = () => {throw new RangeError()}'),
  '/dist/no-helper.js': workerAfter('self.Worker = class {terminate() {}}'),
  // Every look at the clock finds it time for a status.
  '/dist/no-policy.js': {
    ...workerAfter(''),
    headers: {'content-security-policy': "require-trusted-types-for 'script'; trusted-types 'none'"},
  },
  '/dist/fast-clock.js': workerAfter('{let now = 0; performance.now = () => (now += 1000)}'),
});

const download = (trace, format, more) => ({kind: 'ConvertTraceAndDownload', trace, format, ...more});
const legacy = (trace, more) => ({kind: 'ConvertTraceAndOpenInLegacy', trace, ...more});
const success = (result) => ['InProgress', 'updateStatus', result, 'updateStatus', 'NotRunning'];
const FAILURE = ['InProgress', 'updateStatus', 'error', 'NotRunning'];
const find = (messages, kind) => messages.find((message) => message.kind === kind);

for (const [request, mode, job, kind, name] of [
  [download(SAMPLE, 'json'), 'json', 'convert_json', 'downloadFile', 'trace.json'],
  [download(SAMPLE, 'systrace'), 'systrace', 'convert_systrace', 'downloadFile', 'trace.systrace'],
  [download(SAMPLE, 'pftrace'), 'pftrace', 'convert_pftrace', 'downloadFile', 'trace.pftrace'],
  [legacy(SAMPLE), 'json', 'open_in_legacy', 'openTraceInLegacy', undefined],
]) {
  test(`${job} gives what Node gives, between the statuses`, async () => {
    const messages = await askWorker(page, [request]);
    assert.deepEqual(outline(messages), success(kind));
    assert.deepEqual([messages[0].name, messages.at(-1).name], [job, job]);
    assert.equal(messages[1].status, 'Converting trace');
    assert.match(messages.at(-2).status, /^Trace conversion completed/);
    const {output, report} = await runWasm(SAMPLE, {mode});
    assert.deepEqual(find(messages, kind), {
      kind,
      ...(name && {name}),
      report,
      buffer: output,
      bufferType: 'Uint8Array',
    });
  });
}

test('a download takes the options of a cut', async () => {
  const options = {from: '400ms', to: '1s', compress: true};
  const messages = await askWorker(page, [download(SAMPLE, 'pftrace', {options})]);
  assert.deepEqual(
    find(messages, 'downloadFile').buffer,
    (await runWasm(SAMPLE, {mode: 'pftrace', ...options})).output,
  );
});

test('statuses show rising progress in percent', async () => {
  const messages = await askWorker(page, [download(longTrace(1e6), 'json')], {url: '/dist/fast-clock.js'});
  const between = messages.filter(({kind}) => kind === 'updateStatus').slice(1, -1);
  const fractions = between.map(({progress}) => progress);
  assert.deepEqual(
    fractions,
    fractions.toSorted((a, b) => a - b),
  );
  assert.ok(new Set(fractions.filter((fraction) => fraction > 0 && fraction < 1)).size >= 2);
  for (const {status, progress} of between) assert.equal(status, `Converting trace: ${Math.floor(progress * 100)}%`);
});

test('requests queue, and a failure does not disturb the next job', async () => {
  const messages = await askWorker(page, [
    download(SAMPLE, 'json'),
    legacy(Buffer.from('text')),
    download(SAMPLE, 'json'),
  ]);
  assert.deepEqual(outline(messages), [...success('downloadFile'), ...FAILURE, ...success('downloadFile')]);
  const [first, second] = messages.filter(({buffer}) => buffer);
  assert.deepEqual(first, second);
});

test('the last status sums up the warnings on one line', async () => {
  const messages = await askWorker(page, [download(longTrace(1e5).subarray(0, -10), 'systrace')]);
  assert.deepEqual(outline(messages), success('downloadFile'));
  assert.match(messages.at(-2).status, /^Trace conversion completed\. Warning: [^\n]* at byte \d+[^\n]*$/);
});

test('truncation keeps the end that was asked for, within 140 MiB', async () => {
  // The results stay in the page: only their ends cross over.
  const [start, end] = await page.evaluate(async () => {
    const trace = await (await fetch('/huge')).blob();
    const run = (request) =>
      new Promise((resolve) => {
        const worker = new Worker('/dist/traceconv_bundle.js');
        const messages = [];
        worker.postMessage({...request, trace});
        worker.onmessage = async ({data}) => {
          messages.push(data);
          if (data.status !== 'NotRunning') return;
          const {buffer} = messages.find((message) => message.buffer) ?? {};
          const blob = new Blob([buffer]);
          const ends = await new Blob([blob.slice(0, 5000), blob.slice(-5000)]).text();
          worker.terminate();
          resolve({type: buffer?.constructor.name, size: blob.size, ends, status: messages.at(-2).status});
        };
      });
    return [
      await run({kind: 'ConvertTraceAndDownload', format: 'systrace', truncate: 'start'}),
      await run({kind: 'ConvertTraceAndOpenInLegacy', truncate: 'end'}),
    ];
  });
  assert.deepEqual([start.type, end.type], ['Blob', 'Uint8Array']);
  for (const {size, status} of [start, end]) {
    assert.ok(size <= 140 * 2 ** 20 && size > 120 * 2 ** 20, `${size} bytes`);
    assert.match(status, /^Trace conversion completed\. .*kept/i);
  }
  const timesOf = ({ends}) => ends.match(/\d+\.\d{6}(?=: tracing_mark_write: [BE])/g).map(Number);
  assert.equal(timesOf(start)[0], 4398.046511);
  assert.ok(timesOf(end)[0] > timesOf(start)[0]);
  assert.ok(timesOf(end).at(-1) > timesOf(start).at(-1));
});

test('a strict request gets a result for a whole trace, and only an error for one that is cut short', async () => {
  for (const [request, result] of [
    [download(SAMPLE, 'json'), 'downloadFile'],
    [legacy(SAMPLE), 'openTraceInLegacy'],
    [{kind: 'ConvertTraceToPprof', trace: SAMPLE, pid: 4200}, 'downloadFile'],
  ]) {
    const messages = await askWorker(page, [
      {...request, strict: true},
      {...request, strict: true, trace: SAMPLE.subarray(0, -1)},
    ]);
    const outcomes = messages.filter(({buffer, error}) => buffer || error);
    assert.deepEqual([...new Set(outcomes.map(({kind}) => kind))], [result, 'error']);
    assert.match(outcomes.at(-1).error.message, /^strict mode allows no loss or damage: the trace is cut short/);
  }
});

test('a big trace gives what Node gives, with or without a second Worker for the Blobs', async () => {
  const {output} = await runWasm(HUGE, {mode: 'systrace'});
  const expected = createHash('sha256').update(output).digest('hex');
  for (const url of ['/dist/traceconv_bundle.js', '/dist/no-helper.js', '/dist/no-policy.js']) {
    const digest = await page.evaluate(async (url) => {
      const worker = new Worker(url);
      const trace = await (await fetch('/huge')).blob();
      worker.postMessage({kind: 'ConvertTraceAndDownload', format: 'systrace', trace});
      const {buffer} = await new Promise((resolve) => {
        worker.onmessage = ({data}) => (data.error || data.buffer) && resolve(data);
      });
      worker.terminate();
      return new Uint8Array(await crypto.subtle.digest('SHA-256', await buffer.arrayBuffer())).toHex();
    }, url);
    assert.equal(digest, expected, url);
  }
});

for (const [what, request, pattern, url] of [
  ['an empty file', download(Buffer.alloc(0), 'json'), /empty.*\(ERR:fmt\)/],
  ['a file that is not a trace', legacy(Buffer.from('Dear diary,')), /\(ERR:fmt\)/],
  ['an unknown end to keep', legacy(SAMPLE, {truncate: 'middle'}), /truncate/],
  ['a wasm file that is missing', legacy(SAMPLE), /no-wasm\/traceconv\.wasm.*404/, '/no-wasm/traceconv_bundle.js'],
  ['a wasm file that is not wasm', legacy(SAMPLE), /cannot load .*traceconv\.wasm/, '/bad-wasm/traceconv_bundle.js'],
  ['a lack of memory', legacy({url: '/huge'}), /Cannot enlarge memory/, '/dist/no-memory.js'],
]) {
  test(`${what} fails the job, and then closes it`, async () => {
    const messages = await askWorker(page, [request], {url});
    assert.deepEqual(outline(messages), FAILURE);
    const {message, ...rest} = find(messages, 'error').error;
    assert.match(message, pattern);
    assert.deepEqual(rest, {errType: 'ERROR', stack: []});
  });
}

const isLast = ({kind}) => kind === 'error';

test('a job deletes the spill files that nobody holds, once the page has its result', async () => {
  await page.evaluate(async () => {
    window.spills = await (
      await navigator.storage.getDirectory()
    ).getDirectoryHandle('traceconv-spill', {create: true});
    await window.spills.getFileHandle('of-a-killed-tab', {create: true});
    window.sweeper = new Worker('/dist/traceconv_bundle.js');
    const trace = new Blob(['[{"ph":"i","ts":1}]']);
    window.sweeper.postMessage({kind: 'ConvertTraceAndDownload', trace, format: 'json'});
  });
  const files = () => page.evaluate(() => Array.fromAsync(window.spills.keys()));
  for (let tries = 0; tries < 600 && (await files()).length; tries++) await setTimeout(100);
  assert.deepEqual(await files(), []);
  await page.evaluate(() => window.sweeper.terminate());
});

test('a bad request gets an error and no job status', async () => {
  const requests = [{kind: 'constructor', trace: SAMPLE}, legacy(undefined), legacy('text'), download(SAMPLE, 'xml')];
  const messages = await askWorker(page, requests, {isLast});
  assert.deepEqual(outline(messages), ['error', 'error', 'error', 'error']);
  [/kind: constructor/, /no trace/, /no trace/, /format: xml/].forEach((pattern, index) =>
    assert.match(messages[index].error.message, pattern),
  );
});

test('what the worker does not catch is forwarded', async () => {
  for (const [url, error] of [
    ['/dist/throws.js', {errType: 'ERROR', message: 'thrown', stack: []}],
    ['/dist/rejects.js', {errType: 'PROMISE_REJ', message: 'rejected', stack: []}],
  ]) {
    assert.deepEqual(find(await askWorker(page, [legacy(SAMPLE)], {url, isLast}), 'error').error, error);
  }
});

test('JSON too big for the legacy viewer is an error that suggests truncating', async () => {
  const error = await page.evaluate(async () => {
    const part = await (await fetch('/huge')).blob();
    const worker = new Worker('/dist/traceconv_bundle.js');
    worker.postMessage({kind: 'ConvertTraceAndOpenInLegacy', trace: new Blob([part, part, part, part])});
    const result = await new Promise((resolve) => {
      worker.onmessage = ({data}) => (data.error || data.buffer) && resolve(data.error);
    });
    worker.terminate();
    return result;
  });
  assert.match(error.message, /too big for the legacy viewer.*truncate/);
});
