// The source for any input that Node takes.
import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {TraceconvError} from '../core/error.js';
import {severalSource} from '../core/several-inputs.js';
import {portableSource} from '../core/sources.js';
import {fileSource} from './file-source.js';
import {naming} from './io-error.js';

/** @param {unknown} input @returns {input is string | URL} */
export const isPath = (input) => typeof input === 'string' || input instanceof URL;

/** One buffer serves all reads, since each chunk is used up before the next is asked for. @param {string | URL} file */
function* chunksOfFile(file) {
  const {read, close, size = 0, chunkBytes} = fileSource(file);
  const room = new Uint8Array(Math.min(size + 1, chunkBytes));
  try {
    for (let count; (count = /** @type {number} */ (read(room)));) yield room.subarray(0, count);
  } finally {
    close?.();
  }
}

/** @type {import('../core/several-inputs.js').OpenPath} */
export function fileMember(file) {
  const stats = naming('read', file, () => fs.statSync(file));
  if (!stats.isFile()) throw new TraceconvError('IO', `${file} must be a regular file, to go with other inputs`);
  const name = path.basename(typeof file === 'string' ? file : fileURLToPath(file));
  return {name, size: stats.size, read: () => chunksOfFile(file)};
}

/** @param {import('../core/types.js').Input} input */
export function sourceOf(input) {
  if (Array.isArray(input)) return severalSource(input, fileMember);
  return isPath(input) ? fileSource(input) : portableSource(input);
}
