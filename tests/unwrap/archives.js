// Builds zip and zstd files for tests, in each of the shapes that real writers choose.
import zlib from 'node:zlib';

function integers(...pairs) {
  return Buffer.concat(
    pairs.map(([size, value]) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer).subarray(0, size)),
  );
}

/** gzip's trailer holds it. */
const crcOf = (bytes) => zlib.gzipSync(bytes, {level: 1}).subarray(-8).readUInt32LE();

function entry(name, content, {isStored, descriptor, isZip64, flags = 0, method = isStored ? 0 : 8, crc, packed}) {
  content = Buffer.from(content);
  packed ??= isStored ? content : zlib.deflateRawSync(content);
  crc ??= crcOf(content);
  const known = (value) => (descriptor ? 0 : value);
  const size = (value) => [4, isZip64 ? 0xffffffff : known(value)];
  const times = integers([2, 0x5455], [2, 1], [1, 0]);
  const sizes = integers([2, 1], [2, 16], [8, known(content.length)], [8, known(packed.length)]);
  const extra = isZip64 ? Buffer.concat([times, sizes]) : times;
  const width = isZip64 ? 8 : 4;
  return Buffer.concat([
    Buffer.from('PK\x03\x04'),
    integers([2, 45], [2, flags | (descriptor ? 8 : 0)], [2, method], [4, 0], [4, known(crc)]),
    integers(size(packed.length), size(content.length), [2, Buffer.byteLength(name)], [2, extra.length]),
    Buffer.from(name),
    extra,
    packed,
    Buffer.from(descriptor === 'signed' ? 'PK\x07\x08' : ''),
    descriptor ? integers([4, crc], [width, packed.length], [width, content.length]) : Buffer.alloc(0),
  ]);
}

/** Each entry is `[name, content, shape]`. The central directory is left blank, as a stream reader never uses it. */
export const zip = (entries, shape = {}) =>
  Buffer.concat([
    ...entries.map(([name, content, own]) => entry(name, content, {...shape, ...own})),
    ...entries.map(() => Buffer.concat([Buffer.from('PK\x01\x02'), Buffer.alloc(42)])),
    Buffer.from('PK\x05\x06'),
    Buffer.alloc(18),
  ]);

/** A zstd frame. A block is bytes, which are stored, or a number, which stands for that many zeros. */
export function zstdFrame(blocks, windowLog = 17) {
  const parts = blocks.map((block, index) => {
    const isRun = typeof block === 'number';
    const header = ((isRun ? block : block.length) << 3) | (isRun ? 2 : 0) | (index === blocks.length - 1 ? 1 : 0);
    return Buffer.concat([integers([3, header]), isRun ? Buffer.alloc(1) : block]);
  });
  return Buffer.concat([integers([4, 0xfd2fb528], [1, 0], [1, (windowLog - 10) << 3]), ...parts]);
}

export const zstd = (bytes) => zstdFrame([bytes]);

function tarHeader(name, size, type, {magic = 'ustar\x0000', prefix = '', isBinarySize} = {}) {
  const header = Buffer.alloc(512);
  header.write(name, 0, 100);
  header.write(size.toString(8).padStart(11, '0'), 124);
  if (isBinarySize) header.fill(0, 124, 136).fill(0x80, 124, 125).writeUInt32BE(size, 132);
  header.write(`        ${type}`, 148);
  header.write(magic, 257);
  header.write(prefix, 345);
  header.write(
    `${header
      .reduce((sum, byte) => sum + byte)
      .toString(8)
      .padStart(6, '0')}\0`,
    148,
  );
  return header;
}

const padded = (content) => Buffer.concat([Buffer.from(content), Buffer.alloc(-Buffer.byteLength(content) & 511)]);
const tarEntry = (name, content, type, more) => [
  tarHeader(name, Buffer.byteLength(content), type, more),
  padded(content),
];

function paxRecord(key, value) {
  const rest = Buffer.byteLength(` ${key}=${value}\n`);
  return `${rest + String(rest + String(rest).length).length} ${key}=${value}\n`;
}

const TAR_FORMS = {
  ustar: (name, content, type) =>
    tarEntry(name.replace(/.*\/(?=.)/, ''), content, type, {prefix: /.*(?=\/.)|/.exec(name)[0]}),
  gnu: (name, content, type) => [
    ...tarEntry('././@LongLink', `${name}\0`, 'L', {magic: 'ustar  '}),
    ...tarEntry('cut', content, type, {magic: 'ustar  ', isBinarySize: true}),
  ],
  pax: (name, content, type) => [
    ...tarEntry('all', paxRecord('comment', 'for every entry'), 'g'),
    ...tarEntry('next', paxRecord('path', name) + paxRecord('size', Buffer.byteLength(content)), 'x'),
    tarHeader('cut', 0, type),
    padded(content),
  ],
};

/** Each entry is `[name, content, type]`. The form is `ustar`, `gnu` or `pax`. */
export const tar = (entries, form = 'ustar') =>
  Buffer.concat([
    ...entries.flatMap(([name, content, type = '0']) => TAR_FORMS[form](name, content, type)),
    Buffer.alloc(1024),
  ]);
