import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {runWasm} from '../support/run.js';
import {zip, zstd} from './archives.js';
import {assertRefused, assertUnwraps, FIRST, MODE, noise, packets, SECOND} from './support.js';

const LONG = Buffer.concat(packets(700));
const BOTH = Buffer.concat([FIRST, SECOND]);
const skipped = (name, what = 'not a trace') => `skipped "${name}" in the zip archive, which is ${what}`;
const zipOf = (files, shape) => zip(Object.entries(files), shape);

for (const isStored of [false, true]) {
  for (const descriptor of [undefined, 'signed', 'bare']) {
    for (const isZip64 of [false, true]) {
      const shape = {isStored, descriptor, isZip64};
      test(`traces are joined and other files skipped: ${JSON.stringify(shape)}`, () =>
        assertUnwraps(
          zipOf({'logs/': '', 'image.png': noise(70_000), a: LONG, empty: '', b: SECOND}, shape),
          Buffer.concat([LONG, SECOND]),
          [skipped('image.png'), skipped('empty')],
        ));
    }
  }
}

test('files that only resemble a trace do not win', () => {
  const others = {
    '__MACOSX/._trace': '\0\x05\x16\x07\0\x02\0\0Mac OS X',
    'README.md': '\n# A trace\n',
    'metadata.json': '{"device": "pixel"}',
    'index.html': '<!DOCTYPE html><p>Hello',
    'notes.gz': zlib.gzipSync('notes'),
  };
  return assertUnwraps(
    zipOf({...others, trace: FIRST}),
    FIRST,
    Object.keys(others).map((name) => skipped(name)),
  );
});

test('each entry may be compressed in its own way', () =>
  assertUnwraps(
    zipOf(
      {a: zlib.gzipSync(FIRST), b: zstd(SECOND), c: zipOf({d: FIRST}, {descriptor: 'signed'})},
      {isStored: true, descriptor: 'signed'},
    ),
    Buffer.concat([BOTH, FIRST]),
  ));

test('a further trace that cannot be joined is warned of', async () => {
  const further = 'a further trace: extract it to convert it';
  await assertUnwraps(zipOf({a: FIRST, 'b.json': '[{"ph":"i"}]', 'c.txt': '# tracer: nop\n'}), FIRST, [
    skipped('b.json', further),
    skipped('c.txt', further),
  ]);
  await assertRefused(zipOf({'a.json': '{"traceEvents":[]}', b: FIRST}), /a JSON trace/);
});

test('many other files give few notes, and no warning', async () => {
  const notes = Array.from({length: 100}, (_, index) => [`${index}.txt`, 'note']);
  const {output, report} = await runWasm(zip([...notes, ['trace', FIRST]]), MODE);
  assert.deepEqual(output, FIRST);
  assert.deepEqual([report.warnings, report.notes.length, report.counters], [[], 9, {skipped_zip_entry: 100}]);
});

test('a name stays one line of text', () =>
  assertUnwraps(
    zip([
      [Buffer.from('a\n\xff%s\xc3\xa9', 'latin1'), 'note'],
      ['trace', FIRST],
    ]),
    FIRST,
    [skipped('a??%sé')],
  ));

test('an archive without a usable trace is refused, with the cause', async () => {
  await assertRefused(zip([]), /^the zip archive holds no trace \(/);
  await assertRefused(zipOf({README: 'hello'}), /no trace: "README" is not one/);
  await assertRefused(zipOf({a: FIRST}, {flags: 1}), /"a" is encrypted/);
  await assertRefused(zipOf({a: FIRST}, {method: 14}), /"a" is packed by a method other than deflate/);
  await assertRefused(zipOf({a: FIRST}, {packed: Buffer.from([255, 255])}), /"a" is damaged/);
  await assertRefused(zipOf({README: 'hello', a: Buffer.from('\ufeff[]', 'utf16le')}), /"a" is UTF-16/);
});

test('a bomb of zeros is refused without being inflated', async () => {
  // Blocks that end on a byte can be repeated. Inflating all 16 GB would take many seconds.
  const block = zlib.deflateRawSync(Buffer.alloc(1 << 24), {finishFlush: zlib.constants.Z_FULL_FLUSH});
  const packed = Buffer.concat(Array(1024).fill(block));
  for (const descriptor of [undefined, 'signed']) {
    const {error} = await runWasm(zipOf({zeros: ''}, {packed, descriptor}), MODE);
    assert.match(error.message, /holds no trace: "zeros" is not one/);
  }
});

test('a wrong checksum or a broken header is warned of', async () => {
  const brokenHeader = zipOf({a: FIRST, b: SECOND});
  brokenHeader[brokenHeader.lastIndexOf('PK\x03\x04')] = 0;
  for (const file of [zipOf({a: FIRST}, {crc: 1}), zipOf({a: FIRST}, {crc: 1, descriptor: 'signed'}), brokenHeader]) {
    const {output, report} = await runWasm(file, MODE);
    assert.deepEqual(output, FIRST);
    assert.match(report.warnings[0], /^the zip data is damaged/);
  }
});

test('cut at any byte, an archive gives whole packets and says that it was cut', async () => {
  for (const shape of [{}, {descriptor: 'signed'}, {isStored: true, descriptor: 'signed'}]) {
    const file = zipOf({a: FIRST, b: SECOND}, shape);
    for (let size = 4; size < file.indexOf('PK\x01\x02'); size += 7) {
      const {output = Buffer.alloc(0), report, error} = await runWasm(file.subarray(0, size), MODE);
      assert.match(error?.message ?? report.warnings[0], /zip data is cut short/, `at ${size}`);
      if (!shape.isStored) assert.deepEqual(output, BOTH.subarray(0, output.length));
    }
  }
});

test('archives count towards the limit on wrappings', async () => {
  const nested = (depth) => (depth ? zipOf({inner: nested(depth - 1)}) : FIRST);
  await assertUnwraps(nested(4), FIRST);
  await assertRefused(nested(5), /more than 4 times/, 'OVER_LIMIT');
});

test('an archive may start with the marker of one that could have been split', async () => {
  for (const marker of ['PK\x07\x08', 'PK00']) {
    await assertUnwraps(Buffer.concat([Buffer.from(marker), zipOf({trace: FIRST})]), FIRST);
  }
});
