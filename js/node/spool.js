import os from 'node:os';
import {naming} from './io-error.js';
import {openTempStorage} from './temp-storage.js';

const CHUNK_BYTES = 1 << 20;

/** Keeps bytes in a scratch file, which is made when the first ones arrive. */
export class Spool {
  size = 0;
  /** @type {import('../core/types.js').Storage | undefined} */
  #storage;

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  append(bytes) {
    naming('write', os.tmpdir(), () => (this.#storage ??= openTempStorage()).append(bytes));
    this.size += bytes.length;
  }

  *chunks() {
    for (let offset = 0; offset < this.size; offset += CHUNK_BYTES) {
      const chunk = new Uint8Array(Math.min(CHUNK_BYTES, this.size - offset));
      this.#storage?.read(offset, chunk);
      yield chunk;
    }
  }

  close() {
    this.#storage?.close();
  }
}
