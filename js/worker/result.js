/** Up to this size a result is plain bytes, as the reference's is. */
const MAX_PLAIN_BYTES = 32 << 20;
/** Making a Blob waits for the browser process, whatever its size. */
const PART_BYTES = 16 << 20;

/** Gathers output for a page. A big result becomes a Blob, which the browser keeps outside the tab. */
export class Result {
  /** Full buffers that may yet be joined into plain bytes. @type {Uint8Array<ArrayBuffer>[]} */
  #chunks = [];
  /** @type {Blob[]} */
  #parts = [];
  // Its pages cost nothing until they are written.
  #buffer = new Uint8Array(PART_BYTES);
  #filled = 0;
  #maxPlainBytes;
  size = 0;

  constructor(maxPlainBytes = MAX_PLAIN_BYTES) {
    this.#maxPlainBytes = maxPlainBytes;
  }

  /** Copies the bytes. @param {Uint8Array<ArrayBuffer>} bytes */
  add(bytes) {
    this.size += bytes.length;
    while (bytes.length) {
      if (this.#filled === PART_BYTES) this.#setAside();
      const piece = bytes.subarray(0, PART_BYTES - this.#filled);
      this.#buffer.set(piece, this.#filled);
      this.#filled += piece.length;
      bytes = bytes.subarray(piece.length);
    }
  }

  #setAside() {
    this.#chunks.push(this.#buffer.subarray(0, this.#filled));
    this.#filled = 0;
    if (this.size > this.#maxPlainBytes) this.#parts.push(new Blob(this.#chunks.splice(0)));
    else this.#buffer = new Uint8Array(PART_BYTES);
  }

  async #asBlob() {
    const blob = new Blob(this.#parts);
    // A browser that had no room for a Blob says so only when the Blob is read.
    try {
      await blob.slice(-1).arrayBuffer();
    } catch (cause) {
      throw new Error(`the browser has no room for a result of ${this.size} bytes`, {cause});
    }
    return blob;
  }

  #asBytes() {
    const bytes = new Uint8Array(this.size);
    let filled = 0;
    for (const chunk of this.#chunks.splice(0)) {
      bytes.set(chunk, filled);
      filled += chunk.length;
    }
    return bytes;
  }

  /** Posts `message` to the page, with the result as its `buffer`. @param {object} message */
  async post(message) {
    this.#setAside();
    const buffer = this.#parts.length ? await this.#asBlob() : this.#asBytes();
    postMessage({...message, buffer}, {transfer: buffer instanceof Blob ? [] : [buffer.buffer]});
  }
}
