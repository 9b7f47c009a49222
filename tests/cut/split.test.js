import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {trace} from '../support/encode.js';
import {cli, runEverywhere, runWasm, tempDir, tempFile} from '../support/run.js';
import {longTrace} from '../support/traces.js';
import {ask, bundle, marker, payloadsIn, SLICES, split} from './support.js';

const CONFIG = {trace_config: {unique_session_name: 'session'}};
const MARKERS = trace(
  CONFIG,
  bundle(0, marker(1000, 7, 'B|7|long'), marker(1100, 7, 'I|7|on the edge'), marker(1350, 7, 'E|7')),
);

test('--every counts from the first event, and skips spans without any', async () => {
  const {pieces, report} = await split(MARKERS, {every: '100ns'});
  const slices = await Promise.all(pieces.map(async (piece) => (await ask(piece, SLICES))[0]));
  assert.deepEqual(slices, [
    [[1000, 100, 'long', 0]],
    [
      [1100, 100, 'long', 0],
      [1100, 0, 'on the edge', 1],
    ],
    [[1300, 50, 'long', 0]],
  ]);
  assert.deepEqual(
    report.pieces.map(({name, fromSeconds}) => [name, fromSeconds]),
    [
      ['0001.pftrace', 0],
      ['0002.pftrace', 1e-7],
      ['0003.pftrace', 3e-7],
    ],
  );
  for (const piece of pieces) assert.deepEqual(payloadsIn(piece, 'trace_config'), [[undefined, CONFIG.trace_config]]);
  assert.equal((await runEverywhere(MARKERS, {mode: 'split', every: '100ns'})).report.inputBytes, MARKERS.length);
});

for (const compress of [false, true]) {
  test(`--max-size fills each piece but the last, ${compress ? 'compressed' : 'plain'}`, async () => {
    const maxSize = compress ? 60_000 : 400_000;
    const {pieces, report} = await split(longTrace(2_000_000), {maxSize, compress, memory: 300_000});
    assert.ok(pieces.length > 3);
    assert.ok(report.spilledBytes > 0);
    for (const [index, {length}] of pieces.entries()) {
      assert.ok(length <= maxSize && (length > 0.85 * maxSize || index === pieces.length - 1), `${length} bytes`);
    }
  });
}

test('sizes and spans that cannot work are refused', async () => {
  const errorOf = async (input, options) => (await runEverywhere(input, {mode: 'split', ...options})).error.message;
  assert.match(await errorOf(MARKERS, {}), /split needs the option every/);
  assert.match(await errorOf(MARKERS, {every: '0s'}), /every/);
  assert.match(await errorOf(MARKERS, {maxSize: 100}), /^a piece needs \d+ bytes/);
  assert.match(await errorOf(longTrace(1000), {every: '1ns'}), /more than the limit of 100000 pieces/);
});

test('a piece that cannot be kept within the size is counted', async () => {
  const input = trace(bundle(0, marker(1, 7, 'I|7|a'), marker(2, 7, `I|7|${'b'.repeat(3000)}`)));
  assert.deepEqual((await split(input, {maxSize: 2000})).report.counters, {piece_over_size: 1});
});

test('JSON is split too', async () => {
  const events = [0, 1, 2].map((ts) => ({ph: 'X', name: `slice ${ts}`, pid: 1, tid: 1, ts: 10 + ts * 10, dur: 5}));
  const input = Buffer.from(JSON.stringify(events));
  const {pieces} = await split(input, {every: '10us', to: '16us'});
  const slices = await Promise.all(pieces.map(async (piece) => (await ask(piece, SLICES))[0]));
  assert.deepEqual(slices, [[[10_000, 5000, 'slice 0', 0]], [[20_000, 5000, 'slice 1', 0]]]);
  assert.equal((await runWasm(input, {mode: 'split', every: '10us', memory: 100})).report.pieces.length, 3);
});

test('the command names the pieces after its input, and lists them', () => {
  const folder = path.join(tempDir(), 'pieces');
  const {status, stdout} = cli([
    'split',
    '--every',
    '300ns',
    '--output-dir',
    folder,
    tempFile(MARKERS, 'boot.pftrace'),
  ]);
  assert.equal(status, 0);
  const names = ['boot.0001.pftrace', 'boot.0002.pftrace'];
  assert.deepEqual(fs.readdirSync(folder), names);
  const rows = String(stdout)
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));
  assert.deepEqual(
    rows.map(([file, , , bytes]) => [file, Number(bytes)]),
    names.map((name) => [path.join(folder, name), fs.statSync(path.join(folder, name)).size]),
  );
  assert.match(cli(['split', tempFile(MARKERS)]).stderr, /split needs --every or --max-size/);
});
