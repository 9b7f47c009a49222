// Writes a TAR archive as a stream. Long names and sizes of 8 GB or more are in GNU's form, which Perfetto reads.
import {TraceconvError} from './error.js';

/**
 * @typedef {object} TarMember
 * @property {string} name
 * @property {number} size
 * @property {() => Iterable<Uint8Array> | AsyncIterable<Uint8Array>} read Called when the member's turn has come.
 */

const BLOCK_BYTES = 512;
const MAX_NAME_BYTES = 100;
const MAX_OCTAL_SIZE = 8 ** 11 - 1;
/** Where each field of a header starts. */
const AT = {mode: 100, uid: 108, gid: 116, size: 124, time: 136, checksum: 148, type: 156, magic: 257};
const TYPES = {file: '0', longName: 'L'};

/** @param {string} text */
const encode = (text) => new TextEncoder().encode(text);

/** @param {number} value @param {number} digits */
const octal = (value, digits) => encode(`${value.toString(8).padStart(digits, '0')}\0`);

/** @param {number} size */
function sizeField(size) {
  if (size <= MAX_OCTAL_SIZE) return octal(size, 11);
  const field = new Uint8Array(12);
  field[0] = 0x80;
  new DataView(field.buffer).setBigUint64(4, BigInt(size));
  return field;
}

/**
 * It has no owner and no time, so that the same members always give the same archive.
 * @param {Uint8Array} name @param {number} size @param {string} type
 */
function header(name, size, type) {
  const block = new Uint8Array(BLOCK_BYTES);
  block.set(name.subarray(0, MAX_NAME_BYTES));
  block.set(octal(0o644, 7), AT.mode);
  block.set(octal(0, 7), AT.uid);
  block.set(octal(0, 7), AT.gid);
  block.set(sizeField(size), AT.size);
  block.set(octal(0, 11), AT.time);
  block.set(encode(type), AT.type);
  block.set(encode('ustar  '), AT.magic);
  // The checksum counts its own field as spaces.
  block.set(encode(' '.repeat(8)), AT.checksum);
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  block.set(octal(checksum, 6), AT.checksum);
  return block;
}

/** @param {TarMember} member @param {string} type @returns {AsyncGenerator<Uint8Array>} */
async function* memberChunks({name, size, read}, type) {
  yield header(encode(name), size, type);
  let written = 0;
  for await (const chunk of read()) {
    written += chunk.length;
    if (written > size) break;
    yield chunk;
  }
  if (written !== size) throw new TraceconvError('IO', `the size of ${name} changed while it was being archived`);
  if (size % BLOCK_BYTES) yield new Uint8Array(BLOCK_BYTES - (size % BLOCK_BYTES));
}

/**
 * The archive's bytes. The members' chunks are passed on, not copied.
 * @param {Iterable<TarMember>} members
 * @returns {AsyncGenerator<Uint8Array>}
 */
export async function* tarChunks(members) {
  for (const member of members) {
    if (encode(member.name).length >= MAX_NAME_BYTES) {
      const name = encode(`${member.name}\0`);
      yield* memberChunks({name: '././@LongLink', size: name.length, read: () => [name]}, TYPES.longName);
    }
    yield* memberChunks(member, TYPES.file);
  }
  yield new Uint8Array(2 * BLOCK_BYTES);
}
