/** @import {Source} from '../core/types.js' */

/** A WORKERFS read costs about 1 ms whatever its size: it gives 250 MB/s at 1 MB, and 450 at 4 MB. */
const CHUNK_BYTES = 4 << 20;
/** Each WORKERFS read leaves a buffer for the collector, which lets hundreds of MB pile up in a long job. */
const MAX_MOUNTED_BYTES = 256 << 20;

/** @param {import('../core/instance.js').Instance} core @param {Blob} blob @returns {Source} */
function mountedSource({FS, WORKERFS}, blob) {
  FS.mkdir('/input');
  FS.mount(WORKERFS, {blobs: [{name: 'trace', data: blob}]}, '/input');
  const file = FS.open('/input/trace', 'r');
  return {size: blob.size, chunkBytes: CHUNK_BYTES, read: (room) => FS.read(file, room, 0, room.length)};
}

/** Reads each slice into one reused buffer. @param {Blob} blob @returns {Source} */
function streamedSource(blob) {
  let buffer = new ArrayBuffer(CHUNK_BYTES);
  let offset = 0;
  // In Chromium a read can hang if its Blob or stream is collected meanwhile, so they stay reachable from here.
  /** @type {{slice?: Blob, stream?: ReadableStream, reader?: ReadableStreamBYOBReader}} */
  const held = {};
  return {
    size: blob.size,
    chunkBytes: CHUNK_BYTES,
    async read(room) {
      held.slice = blob.slice(offset, offset + room.length);
      held.stream = held.slice.stream();
      held.reader = held.stream.getReader({mode: 'byob'});
      let filled = 0;
      while (filled < held.slice.size) {
        const {value} = await held.reader.read(new Uint8Array(buffer));
        if (!value?.length) throw new Error('the trace could not be read to its end');
        room.set(value, filled);
        filled += value.length;
        buffer = value.buffer;
      }
      offset += filled;
      return filled;
    },
  };
}

/** @param {import('../core/instance.js').Instance} core @param {Blob} blob @returns {Source} */
export const blobSource = (core, blob) =>
  blob.size > MAX_MOUNTED_BYTES && 'ReadableStreamBYOBReader' in self ? streamedSource(blob) : mountedSource(core, blob);
