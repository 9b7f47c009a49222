import {BlobMaker} from './blob-maker.js';

/** Up to this size a result is plain bytes, as the reference's is. */
const MAX_PLAIN_BYTES = 32 << 20;
/** Making a Blob waits for the browser process, whatever its size. */
const PART_BYTES = 16 << 20;

/** Gathers output for a page. A big result becomes a Blob, which the browser keeps outside the tab. */
export class Result {
  /** Full buffers that may yet be joined into plain bytes. @type {Uint8Array<ArrayBuffer>[]} */
  #chunks = [];
  /** @type {BlobMaker | undefined} */
  #blobs;
  // Its pages cost nothing until they are written.
  #buffer = new Uint8Array(PART_BYTES);
  #filled = 0;
  #maxPlainBytes;
  #isAlone;
  size = 0;

  /** With `isAlone` it starts no Worker. */
  constructor({maxPlainBytes = MAX_PLAIN_BYTES, isAlone = false} = {}) {
    this.#isAlone = isAlone;
    this.#maxPlainBytes = maxPlainBytes;
  }

  /** Copies the bytes. @param {Uint8Array<ArrayBuffer>} bytes */
  async add(bytes) {
    this.size += bytes.length;
    while (bytes.length) {
      if (this.#filled === PART_BYTES) await this.#setAside();
      const piece = bytes.subarray(0, PART_BYTES - this.#filled);
      this.#buffer.set(piece, this.#filled);
      this.#filled += piece.length;
      bytes = bytes.subarray(piece.length);
    }
  }

  async #setAside() {
    this.#chunks.push(this.#buffer);
    this.#filled = 0;
    if (this.size <= this.#maxPlainBytes) {
      this.#buffer = new Uint8Array(PART_BYTES);
      return;
    }
    this.#blobs ??= new BlobMaker(this.#isAlone);
    for (const chunk of this.#chunks.splice(0)) this.#buffer = await this.#blobs.swap(chunk);
  }

  /** @param {Uint8Array<ArrayBuffer>} rest */
  #asBytes(rest) {
    const bytes = new Uint8Array(this.size);
    let filled = 0;
    for (const chunk of [...this.#chunks.splice(0), rest]) {
      bytes.set(chunk, filled);
      filled += chunk.length;
    }
    return bytes;
  }

  /** Posts `message` to the page, with the result as its `buffer`. @param {object} message */
  async post(message) {
    const rest = this.#buffer.subarray(0, this.#filled);
    const buffer = this.#blobs ? await this.#blobs.finish(rest) : this.#asBytes(rest);
    postMessage({...message, buffer}, {transfer: buffer instanceof Blob ? [] : [buffer.buffer]});
  }

  /** Call it however the job ends. */
  close() {
    this.#blobs?.close();
  }
}
