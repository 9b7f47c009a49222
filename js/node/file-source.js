import fs from 'node:fs';
import {portableSource} from '../core/sources.js';
import {ioError, naming} from './io-error.js';

/**
 * Reads through a file descriptor, straight into wasm memory. (WORKERFS aborts in Node, and `fs.openAsBlob` is wrong
 * past 2 GiB.)
 * @param {string | URL} path
 * @returns {import('../core/types.js').Source}
 */
export function fileSource(path) {
  const stats = naming('read', path, () => fs.statSync(path));
  // A pipe may keep a read waiting, and a waiting synchronous read cannot be cancelled.
  if (!stats.isFile()) {
    const source = portableSource(fs.createReadStream(path));
    /** @param {unknown} cause */
    const fail = (cause) => Promise.reject(ioError('read', path, cause));
    return {...source, read: (room) => Promise.resolve(source.read(room)).catch(fail)};
  }
  const fd = naming('read', path, () => fs.openSync(path, 'r'));
  return {
    size: stats.size,
    chunkBytes: 1 << 20,
    read: (room) => naming('read', path, () => fs.readSync(fd, room)),
    close: () => fs.closeSync(fd),
  };
}
