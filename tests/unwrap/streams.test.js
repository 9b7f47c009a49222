import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {runWasm} from '../support/run.js';
import {zstd, zstdFrame} from './archives.js';
import {assertRefused, assertUnwraps, FIRST, MODE, packets, SECOND} from './support.js';

const BOTH = Buffer.concat([FIRST, SECOND]);
const LONG = Buffer.concat(packets(1000));
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

test('gzip members may end in the middle of a packet, or be empty', () =>
  assertUnwraps(
    join(...[LONG.subarray(0, 70_001), '', LONG.subarray(70_001)].map((part) => zlib.gzipSync(part))),
    LONG,
  ));

test('stray bytes after gzip data are counted', () =>
  assertUnwraps(join(zlib.gzipSync(FIRST), '\0\0\0'), FIRST, ['stray bytes after the gzip data, skipped: 3']));

test('gzip that is cut short gives its whole packets', () =>
  assertUnwraps(zlib.gzipSync(BOTH, {level: 0}).subarray(0, 15 + FIRST.length + 7), FIRST, [
    `the gzip data is cut short; ${FIRST.length + 7} bytes of its content could be read`,
    `the trace is cut short: the last good packet before that ends at byte ${FIRST.length} of the decompressed data`,
  ]));

test('a wrong gzip checksum is warned of', async () => {
  const file = zlib.gzipSync(FIRST);
  file[file.length - 8] ^= 1;
  assert.match((await runWasm(file, MODE)).report.warnings[0], /^the gzip data is damaged/);
});

test('gzip with no whole packet is refused, with the cause', async () => {
  await assertRefused(zlib.gzipSync(FIRST).subarray(0, 8), /not a trace.*gzip data is cut short/);
  await assertRefused(Buffer.from('1f8b0800000000000003ffffff', 'hex'), /gzip data is damaged/);
});

test('zstd frames follow each other, and skippable ones are skipped', () =>
  assertUnwraps(join(Buffer.from('502a4d180200000000ff', 'hex'), zstd(LONG), zstd(SECOND)), join(LONG, SECOND)));

test('zstd that is cut short gives its whole packets', async () => {
  const {output, report} = await runWasm(zstdFrame([FIRST, SECOND]).subarray(0, -SECOND.length), MODE);
  assert.deepEqual(output, FIRST);
  assert.match(report.warnings[0], /^the zstd data is cut short/);
});

test('a zstd window past the limit is named', () =>
  assertRefused(zstdFrame([FIRST], 30), /window past the limit of 128 MiB/, 'OVER_LIMIT'));

test('wrappings nest four deep, and no more', async () => {
  const deep = zlib.gzipSync(zstd(zlib.gzipSync(zstd(FIRST))));
  await assertUnwraps(deep, FIRST);
  await assertRefused(zlib.gzipSync(deep), /more than 4 times/, 'OVER_LIMIT');
});

// The layer does not mind what the stream holds, so packets serve to show that every byte comes through.
const mangled = (bytes, lineEnd) => Buffer.from(bytes.toString('latin1').replaceAll('\n', lineEnd), 'latin1');
const WITH_LINE_ENDS = join(LONG, [10, 11, 42, 9], '\r\n\r\r\n\n\r\r\r');

for (const lineEnd of ['\n', '\r\n', '\r\r\n']) {
  test(`ctrace with a banner, whose line ends are ${JSON.stringify(lineEnd)}`, async () => {
    for (const level of [0, 6]) {
      const file = join('capturing trace... done\nTRACE:\n', zlib.deflateSync(WITH_LINE_ENDS, {level}), '\n');
      await assertUnwraps(mangled(file, lineEnd), WITH_LINE_ENDS);
    }
  });
}

test('ctrace whose banner alone has CR LF, or that has no banner', async () => {
  await assertUnwraps(join('TRACE:\r\n', zlib.deflateSync(LONG)), LONG);
  await assertUnwraps(zlib.deflateSync(FIRST), FIRST);
});

test('stray bytes after ctrace data are counted', () =>
  assertUnwraps(join('TRACE:\n', zlib.deflateSync(FIRST), 'done\n'), FIRST, [
    'stray bytes after the ctrace data, skipped: 4',
  ]));

test('ctrace that is cut short says so', async () => {
  const {output, report} = await runWasm(join('TRACE:\n', zlib.deflateSync(FIRST)).subarray(0, -2), MODE);
  assert.deepEqual(output, FIRST);
  assert.match(report.warnings[0], /^the ctrace data is cut short/);
});

test('the text inside ctrace is systrace', () =>
  assertRefused(join('TRACE:\n', zlib.deflateSync('# tracer: nop\n')), /systrace text/));
