import {BlobHelper} from './blob-helper.js';

/** Joins parts into one Blob. Each is made while the next is being filled. */
export class BlobMaker {
  #helper;
  /** @type {ReturnType<BlobHelper['makeBlob']> | undefined} */
  #pending;
  /** @type {Blob[]} */
  #parts = [];

  /** @param {boolean} isAlone */
  constructor(isAlone) {
    this.#helper = new BlobHelper(!isAlone);
  }

  /** Waits for the part that the helper has, and gives its buffer. */
  async #collect() {
    const made = await this.#pending;
    this.#pending = undefined;
    if (made) this.#parts.push(made.blob);
    return made?.bytes;
  }

  /** Takes the bytes, and gives a free buffer of their size. @param {Uint8Array<ArrayBuffer>} bytes */
  async swap(bytes) {
    const free = await this.#collect();
    const isMadeHere = !this.#helper.isReady;
    const size = bytes.length;
    this.#pending = this.#helper.makeBlob(bytes);
    this.#pending.catch(() => {});
    return (isMadeHere ? await this.#collect() : free) ?? new Uint8Array(size);
  }

  /** All that was given, and then `rest`. @param {Uint8Array<ArrayBuffer>} rest */
  async finish(rest) {
    await this.#collect();
    const blob = new Blob([...this.#parts, rest]);
    // A browser that had no room for a Blob says so only when the Blob is read.
    try {
      await blob.slice(-1).arrayBuffer();
    } catch (cause) {
      throw new Error(`the browser has no room for a result of ${blob.size} bytes`, {cause});
    }
    return blob;
  }

  close() {
    this.#helper.close();
  }
}
