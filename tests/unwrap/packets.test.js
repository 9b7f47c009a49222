import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {bytesField, trace, varint} from '../support/encode.js';
import {runWasm} from '../support/run.js';
import {zstd, zstdFrame} from './archives.js';
import {assertRefused, assertUnwraps, FIRST, MODE, packets, SECOND} from './support.js';

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const deflated = (bytes) => trace({compressed_packets: zlib.deflateSync(bytes)});
const lastGood = (what, offset) => `${what}: the last good packet before that ends at byte ${offset}`;

test('a file may be one compressed packet', async () => {
  await assertUnwraps(deflated(FIRST), FIRST);
  await assertUnwraps(trace({compressed_packets: zlib.gzipSync(FIRST)}), FIRST);
  await assertUnwraps(trace({zstd_compressed_packets: join(zstd(FIRST), zstd(SECOND))}), join(FIRST, SECOND));
});

test('compressed packets take the place of their holder', () =>
  assertUnwraps(
    join(SECOND, deflated(join(FIRST, deflated(SECOND), FIRST)), SECOND),
    join(SECOND, FIRST, SECOND, FIRST, SECOND),
  ));

test('compressed packets nest four deep, and deeper ones are counted', async () => {
  const nested = (depth) => (depth ? deflated(nested(depth - 1)) : SECOND);
  await assertUnwraps(nested(4), SECOND);
  const {output, report} = await runWasm(join(FIRST, nested(5)), MODE);
  assert.deepEqual([output, report.counters], [FIRST, {compressed_packet_too_deep: 1}]);
});

test('a damaged compressed packet is skipped, and its place named', async () => {
  for (const field of ['compressed_packets', 'zstd_compressed_packets']) {
    await assertUnwraps(join(FIRST, trace({[field]: 'junk'}), SECOND), join(FIRST, SECOND), [
      lastGood('the trace has a damaged packet', FIRST.length),
      'compressed packets that are damaged, skipped from the damage on: 1',
    ]);
  }
});

test('broken framing inside a compressed packet costs only the rest of that one', async () => {
  const {output, report} = await runWasm(join(deflated(join(FIRST, [10, 99])), SECOND), MODE);
  assert.deepEqual([output, report.counters], [join(FIRST, SECOND), {damaged_compressed_packet: 1}]);
});

test('a compressed packet that inflates past the limit is refused', async () => {
  const {error} = await runWasm(trace({zstd_compressed_packets: zstdFrame(Array(1025).fill(1 << 17))}), MODE);
  assert.deepEqual(error, {
    code: 'OVER_LIMIT',
    message: 'a compressed packet inflates to more than the limit of 128 MiB',
  });
});

test('cut at any byte, a trace gives its whole packets and the offset of their end', async () => {
  const [one, two] = packets(2);
  for (let size = 1; size < one.length; size += 5) {
    assert.equal((await runWasm(one.subarray(0, size), MODE)).error.code, 'BAD_FORMAT');
  }
  for (let size = 1; size < two.length; size++) {
    const {output, report} = await runWasm(join(one, two.subarray(0, size)), MODE);
    assert.deepEqual([output, report.warnings], [one, [lastGood('the trace is cut short', one.length)]]);
  }
});

test('broken framing ends the trace', async () => {
  for (const damage of [[0], [0x0f], Array(12).fill(0xff), [10, ...Array(12).fill(0xff)]]) {
    await assertUnwraps(join(FIRST, damage, SECOND), FIRST, [
      lastGood('the trace is damaged, and the rest of it is left out', FIRST.length),
    ]);
  }
});

test('a packet that claims to be past the limit ends the trace', () =>
  assertUnwraps(join(FIRST, [10], varint(2 ** 40), SECOND), FIRST, [
    'a packet claims 1099511627776 bytes, past the limit of 128 MiB',
    lastGood('the trace is damaged, and the rest of it is left out', FIRST.length),
  ]));

test('malformed packets are skipped, and the first is located', () => {
  const malformed = bytesField(1, Buffer.from([0x12, 0x7f]));
  return assertUnwraps(join(FIRST, malformed, SECOND, malformed), join(FIRST, SECOND), [
    lastGood('the trace has a damaged packet', FIRST.length),
    'malformed packets, skipped: 2',
  ]);
});

test('a file of malformed packets alone is not a trace', () => assertRefused([10, 2, 0x12, 0x7f], /not a trace/));

test('other top-level fields are skipped, and empty packets kept', () =>
  assertUnwraps(join(bytesField(2, '\0'), FIRST, [0x18, 1], [10, 0], SECOND), join(FIRST, [10, 0], SECOND)));

test('a packet may be longer than a chunk of input', () => {
  const big = trace({synchronization_marker: Buffer.alloc(3 << 20, 1)});
  return assertUnwraps(join(big, FIRST), join(big, FIRST));
});
