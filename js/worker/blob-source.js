/** @import {Source} from '../core/types.js' */

/** A WORKERFS read costs about 1 ms whatever its size: it gives 250 MB/s at 1 MB, and 450 at 4 MB. */
const CHUNK_BYTES = 4 << 20;

/**
 * @param {import('../core/instance.js').Instance} core
 * @param {Blob} blob
 * @returns {Source}
 */
export function blobSource({FS, WORKERFS}, blob) {
  FS.mkdir('/input');
  FS.mount(WORKERFS, {blobs: [{name: 'trace', data: blob}]}, '/input');
  const file = FS.open('/input/trace', 'r');
  return {size: blob.size, chunkBytes: CHUNK_BYTES, read: (room) => FS.read(file, room, 0, room.length)};
}
