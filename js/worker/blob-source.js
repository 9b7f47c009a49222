import {BlobHelper} from './blob-helper.js';

/** @import {Source} from '../core/types.js' */

/** A WORKERFS read costs about 1 ms whatever its size: it gives 250 MB/s at 1 MB, and 450 at 4 MB. */
const CHUNK_BYTES = 4 << 20;
/**
 * The core waits for each WORKERFS read, about 0.25 s in all for 100 MB, and each leaves a buffer for the collector,
 * which lets hundreds of MB pile up in a long job.
 */
const MAX_MOUNTED_BYTES = 64 << 20;
/** What fits Chromium's pipe from the browser process, which can so fill it while the core works. */
const SLICE_BYTES = 2 << 20;
const SLICES_AHEAD = 4;

const {port1: bin, port2: closedEnd} = new MessageChannel();
closedEnd.close();

/**
 * Frees a buffer at once. After `buffer.transfer(0)` Chromium still holds the bytes but no longer counts them, so
 * it does not collect them and the tab grows by the size of the input.
 * @param {ArrayBuffer} buffer
 */
const discard = (buffer) => bin.postMessage(null, [buffer]);

/** @param {import('../core/instance.js').Instance} core @param {Blob} blob @returns {Source} */
export function mountedSource({FS, WORKERFS}, blob) {
  FS.mkdir('/input');
  FS.mount(WORKERFS, {blobs: [{name: 'trace', data: blob}]}, '/input');
  const file = FS.open('/input/trace', 'r');
  return {size: blob.size, chunkBytes: CHUNK_BYTES, read: (room) => FS.read(file, room, 0, room.length)};
}

/**
 * Reads slices ahead of the core, and frees each at once. (A BYOB stream would need no freeing, but in Chromium it can
 * hang on a Blob that is made of Blobs.)
 * @param {Blob} blob @param {boolean} hasHelper @returns {Source}
 */
function slicedSource(blob, hasHelper) {
  const helper = new BlobHelper(hasHelper);
  let offset = 0;
  const startRead = () => {
    const reading = helper.read(blob.slice(offset, (offset += SLICE_BYTES)));
    // A job that ends early never awaits it.
    reading.catch(() => {});
    return reading;
  };
  const readings = Array.from({length: SLICES_AHEAD}, startRead);
  return {
    size: blob.size,
    chunkBytes: SLICE_BYTES,
    async read(room) {
      readings.push(startRead());
      const buffer = await /** @type {Promise<ArrayBuffer>} */ (readings.shift());
      const size = buffer.byteLength;
      room.set(new Uint8Array(buffer));
      discard(buffer);
      return size;
    },
    close: () => helper.close(),
  };
}

/**
 * Starts reading a Blob at once, unless it is of a size that is better mounted. A small one has then arrived by the time
 * that the core is ready.
 * @param {Blob} blob @param {boolean} isAlone Whether no further Worker may be started.
 * @param {boolean} canMount Whether the core has WORKERFS.
 */
export function readEarly(blob, isAlone, canMount) {
  if (blob.size > MAX_MOUNTED_BYTES) return slicedSource(blob, !isAlone);
  return blob.size <= SLICE_BYTES * SLICES_AHEAD || !canMount ? slicedSource(blob, false) : undefined;
}
