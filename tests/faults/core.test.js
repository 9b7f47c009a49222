// Under the sanitizers: each allocation and each use of storage fails in turn, and each input is cut at every byte.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import path from 'node:path';
import {test} from 'node:test';
import {gzipSync} from 'node:zlib';
import {trace} from '../support/encode.js';
import {ROOT, tempFile} from '../support/run.js';
import {zip, zstd} from '../unwrap/archives.js';
import {JSON_TRACE, PACKETS, SYSTRACE, TEXT_PROTO, TRACE} from './fixtures.js';

const FAULTS = process.env.TRACECONV_FAULTS ?? path.join(ROOT, 'build/sanitized/faults');

/** The places of each outcome. See main.c. */
function outcomesOf(fault, options, input) {
  const {stdout, stderr} = spawnSync(FAULTS, [fault, JSON.stringify(options), tempFile(input)], {encoding: 'utf8'});
  assert.equal(stderr, '', 'the job works without faults, and the sanitizers have nothing to say');
  return JSON.parse(stdout);
}

const INPUTS = {
  protobuf: TRACE,
  JSON: JSON_TRACE,
  'long JSON': JSON.stringify(Array(300).fill(JSON.parse(JSON_TRACE).traceEvents).flat()),
  systrace: SYSTRACE,
  'text proto': TEXT_PROTO,
  gzip: gzipSync(TRACE),
  zip: zip([['a.pftrace', TRACE]]),
  zstd: zstd(TRACE),
};

const CONVERSIONS = [
  ['protobuf', {mode: 'json'}],
  ['protobuf', {mode: 'json', flavor: 'portable', from: '15ns', pid: [7]}],
  ['protobuf', {mode: 'json', truncate: 'end', maxSize: 2500}],
  ['protobuf', {mode: 'systrace'}],
  ['protobuf', {mode: 'ctrace'}],
  ['protobuf', {mode: 'pftrace', from: '15ns', compress: true}],
  ['protobuf', {mode: 'split', every: '20ns'}],
  ['JSON', {mode: 'json'}],
  ['JSON', {mode: 'json', flavor: 'portable'}],
  ['long JSON', {mode: 'check'}],
  ['systrace', {mode: 'json', flavor: 'portable'}],
  ['systrace', {mode: 'systrace'}],
];

const OTHER_JOBS = [
  ['systrace', {mode: 'check'}],
  ['text proto', {mode: 'binary'}],
  ...['protobuf', 'JSON', 'systrace'].map((input) => [input, {mode: 'info'}]),
  ...['text', 'compact_reencode'].map((mode) => ['protobuf', {mode}]),
  ...['gzip', 'zip', 'zstd'].map((input) => [input, {mode: 'decompress_packets'}]),
];

for (const [input, options] of [...CONVERSIONS, ...OTHER_JOBS]) {
  test(`every failed allocation fails ${JSON.stringify(options)} of ${input}`, () => {
    assert.deepEqual(Object.keys(outcomesOf('allocation', options, INPUTS[input])), ['no job', 'NO_MEMORY']);
  });
}

for (const [input, options] of CONVERSIONS) {
  test(`every failed write or read of storage fails ${JSON.stringify(options)} of ${input}`, () => {
    assert.deepEqual(Object.keys(outcomesOf('storage', {...options, memory: 64}, INPUTS[input])), ['STORAGE']);
  });
}

const PACKET_ENDS = PACKETS.map((_, index) => trace(PACKETS.slice(0, index + 1)).length);

// The last column has the sizes at which what is left is a whole trace of its format.
for (const [input, options, wholeSizes] of [
  ['protobuf', {mode: 'json'}, PACKET_ENDS],
  ['protobuf', {mode: 'systrace'}, PACKET_ENDS],
  ['protobuf', {mode: 'compact_reencode'}, PACKET_ENDS],
  ['JSON', {mode: 'json'}, []],
  ...['gzip', 'zip', 'zstd'].map((format) => [format, {mode: 'decompress_packets'}, []]),
]) {
  test(`${options.mode} of ${input} that is cut at any byte loses nothing without a word`, () => {
    const {silent = [], warned = [], ...others} = outcomesOf('cut', options, INPUTS[input]);
    assert.deepEqual(
      silent.filter((size) => size && !wholeSizes.includes(size)),
      [],
    );
    assert.ok(warned.length > INPUTS[input].length / 4, 'the good part is kept');
    for (const outcome of Object.keys(others)) assert.match(outcome, /^(same|BAD_FORMAT|MALFORMED)$/);
  });
}

// Text has no framing: what is left of a last line may be a good line too.
test('systrace that is cut at any byte converts, once it has a whole event', () => {
  const {same = [], silent, warned} = outcomesOf('cut', {mode: 'json', flavor: 'portable'}, SYSTRACE);
  const firstEnd = SYSTRACE.indexOf('\n app-7');
  const converted = [...same, ...silent, ...warned].filter((size) => size >= firstEnd);
  assert.equal(converted.length, SYSTRACE.length - firstEnd);
});
