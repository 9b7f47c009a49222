// Sources that work on any platform.
import {TraceconvError} from './error.js';
import {bytesOf, isBlob, isBytes, isWebStream} from './kinds.js';

/** @import {Input, Source} from './types.js' */

const CHUNK_BYTES = 1 << 20;

/**
 * @param {() => Promise<Uint8Array | undefined>} nextChunk Gives `undefined` at the end.
 * @param {Pick<Source, 'size' | 'close'>} [rest]
 * @returns {Source}
 */
export function chunkSource(nextChunk, rest) {
  /** @type {Uint8Array | undefined} */
  let chunk = new Uint8Array();
  return {
    ...rest,
    chunkBytes: CHUNK_BYTES,
    async read(room) {
      while (chunk?.length === 0) chunk = await nextChunk();
      if (!chunk) return 0;
      const taken = chunk.subarray(0, room.length);
      room.set(taken);
      chunk = chunk.subarray(taken.length);
      return taken.length;
    },
  };
}

/**
 * Reads a web stream, a Node stream or any other async iterable of bytes.
 * @param {Input} input
 * @returns {{next: () => Promise<Uint8Array | undefined>, close: () => void}}
 */
export function chunksOf(input) {
  const reader = isWebStream(input) ? input.getReader() : undefined;
  const iterator = reader ? undefined : /** @type {AsyncIterable<Uint8Array>} */ (input)?.[Symbol.asyncIterator]?.();
  const pull = reader?.read.bind(reader) ?? iterator?.next.bind(iterator);
  if (!pull) throw new TraceconvError('BAD_OPTION', 'the input must be a path (in Node), a Blob, bytes or a stream');
  // A Node stream that fails before its first read, as one of a missing file does, would end the process.
  const nodeStream = /** @type {{on?: Function, destroy?: Function}} */ (input);
  nodeStream.on?.('error', () => {});
  return {
    async next() {
      const {done, value} = await pull();
      if (!done && !isBytes(value))
        throw new TraceconvError('BAD_OPTION', 'the input stream must give bytes, not text');
      return done ? undefined : bytesOf(value);
    },
    // Not awaited: a stream that is waiting for data would hold up a cancel.
    close() {
      nodeStream.destroy?.();
      Promise.resolve(reader ? reader.cancel() : iterator?.return?.()).catch(() => {});
    },
  };
}

/** @param {Input} input @returns {Source} */
export function portableSource(input) {
  if (isBytes(input)) {
    const chunks = [bytesOf(input)];
    return chunkSource(async () => chunks.pop(), {size: input.byteLength});
  }
  const {next, close} = chunksOf(isBlob(input) ? input.stream() : input);
  return chunkSource(next, {close, size: isBlob(input) ? input.size : undefined});
}
