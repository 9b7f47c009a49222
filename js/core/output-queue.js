/** @import {Bytes, Helpers} from './helpers.js' */

/** Keeps a job's chunks of output in order while helpers are still printing some of them. */
export class OutputQueue {
  /** @type {{arrival: Promise<Bytes> | Bytes, isSettled: boolean}[]} */
  #chunks = [];
  #helpers;

  /** @param {Helpers} helpers */
  constructor(helpers) {
    this.#helpers = helpers;
  }

  get length() {
    return this.#chunks.length;
  }

  /** Whether the next chunk can be taken without waiting. */
  get hasNext() {
    return this.#chunks[0]?.isSettled ?? false;
  }

  /** Copies the bytes. @param {Bytes} bytes */
  addText(bytes) {
    this.#chunks.push({arrival: this.#helpers.copyOf(bytes), isSettled: true});
  }

  /** @param {Promise<Bytes>} result */
  addResult(result) {
    const chunk = {arrival: result, isSettled: false};
    const settle = () => (chunk.isSettled = true);
    result.then(settle, settle);
    this.#chunks.push(chunk);
  }

  /** Only if it has a `length`. Release the bytes to the helpers afterwards. */
  take() {
    return this.#chunks.splice(0, 1)[0].arrival;
  }
}
