/** Up to this size a result is plain bytes, as the reference's is. */
const MAX_PLAIN_BYTES = 32 << 20;

/** Gathers output for a page. A big result becomes a Blob, which the browser keeps outside the tab. */
export class Result {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #chunks = [];
  /** @type {Blob[]} */
  #parts = [];
  #maxPlainBytes;
  size = 0;

  constructor(maxPlainBytes = MAX_PLAIN_BYTES) {
    this.#maxPlainBytes = maxPlainBytes;
  }

  /** Copies the bytes. @param {Uint8Array<ArrayBuffer>} bytes */
  add(bytes) {
    this.size += bytes.length;
    if (this.size <= this.#maxPlainBytes) this.#chunks.push(bytes.slice());
    else this.#parts.push(new Blob([...this.#chunks.splice(0), bytes]));
  }

  /** Posts `message` to the page, with the result as its `buffer`. @param {object} message */
  async post(message) {
    if (this.#parts.length) {
      const buffer = new Blob(this.#parts);
      // A browser that had no room for a Blob says so only when the Blob is read.
      await buffer
        .slice(-1)
        .arrayBuffer()
        .catch((cause) => {
          throw new Error(`the browser has no room for a result of ${this.size} bytes`, {cause});
        });
      postMessage({...message, buffer});
      return;
    }
    const buffer = new Uint8Array(this.size);
    let filled = 0;
    for (const chunk of this.#chunks.splice(0)) {
      buffer.set(chunk, filled);
      filled += chunk.length;
    }
    postMessage({...message, buffer}, {transfer: [buffer.buffer]});
  }
}
