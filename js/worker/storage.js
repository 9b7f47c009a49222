// Scratch storage in a Worker: a file in the origin-private file system (OPFS) or, where there is none, Blobs.
// A job holds a Web Lock named after its file, which is how a sweep tells a running job's file from a leftover.

/** @import {Storage} from '../core/types.js' */

const FOLDER = 'traceconv-spill';

/** @param {string} file */
const lockName = (file) => `${FOLDER}/${file}`;

let sweeping = Promise.resolve();

/** Deletes the files of jobs whose tab was killed. It never rejects. */
export const sweepLeftovers = () => (sweeping = sweeping.then(removeUnlockedFiles));

async function removeUnlockedFiles() {
  try {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER);
    const files = [];
    for await (const file of folder.keys()) files.push(file);
    /** @param {string} file */
    const sweep = (file) =>
      navigator.locks.request(lockName(file), {ifAvailable: true}, (lock) => lock && folder.removeEntry(file));
    await Promise.allSettled(files.map(sweep));
  } catch {
    // No OPFS, or no folder yet.
  }
}

/** @param {FileSystemDirectoryHandle} root @returns {Promise<Storage>} */
async function openOpfsStorage(root) {
  const file = crypto.randomUUID();
  /** @type {(value?: unknown) => void} */
  const unlock = await new Promise((locked, failed) => {
    navigator.locks.request(lockName(file), () => new Promise(locked)).catch(failed);
  });
  try {
    const folder = await root.getDirectoryHandle(FOLDER, {create: true});
    const handle = await (await folder.getFileHandle(file, {create: true})).createSyncAccessHandle();
    let size = 0;
    return {
      append(bytes) {
        // When the disk is full, write() may return a nonsense count and not throw.
        if (handle.write(bytes, {at: size}) !== bytes.length) throw new Error('the storage quota is used up');
        size += bytes.length;
      },
      read(offset, room) {
        if (handle.read(room, {at: offset}) !== room.length) throw new Error('the scratch file was cut short');
      },
      close() {
        handle.close();
        return folder.removeEntry(file).finally(unlock);
      },
    };
  } catch (error) {
    unlock();
    throw error;
  }
}

/** The browser keeps Blobs outside the tab, and pages them to disk. @returns {Storage} */
function openBlobStorage() {
  /** @type {{start: number, blob: Blob}[]} */
  const parts = [];
  let size = 0;
  const reader = new FileReaderSync();
  return {
    append(bytes) {
      parts.push({start: size, blob: new Blob([bytes])});
      size += bytes.length;
    },
    read(offset, room) {
      let index = parts.findLastIndex(({start}) => start <= offset);
      for (let filled = 0; filled < room.length; index++) {
        const {start, blob} = parts[index];
        const piece = blob.slice(offset + filled - start, offset + room.length - start);
        room.set(new Uint8Array(reader.readAsArrayBuffer(piece)), filled);
        filled += piece.size;
      }
    },
    close: () => (parts.length = 0),
  };
}

/** OPFS is absent on insecure origins and in Firefox's private windows. @returns {Promise<Storage>} */
export async function openBrowserStorage() {
  // Leftovers count against the quota.
  await sweepLeftovers();
  const root = await navigator.storage?.getDirectory?.().catch(() => undefined);
  return root ? openOpfsStorage(root) : openBlobStorage();
}
