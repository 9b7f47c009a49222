// Makes Blobs in a second Worker, which runs this same script. `new Blob` copies its bytes and waits for the browser,
// which took a tenth of the time for 100 MB of ftrace.
import {newWorker} from '../core/new-worker.js';

const HELPER_NAME = 'traceconv-blobs';

export const isBlobHelper = self.name === HELPER_NAME;

/** The helper's whole job. It gives each buffer back, so that its pages are used again. */
export function serveBlobs() {
  self.onmessage = ({data: bytes}) => postMessage({blob: new Blob([bytes]), bytes}, {transfer: [bytes.buffer]});
  postMessage({});
}

/** Nothing, if a Trusted Types policy forbids it. */
function startHelper() {
  try {
    return newWorker(self.location.href, {name: HELPER_NAME});
  } catch {
    return undefined;
  }
}

export class BlobMaker {
  #helper = startHelper();
  /** The helper, once it has answered. @type {Worker | undefined} */
  #readyHelper;
  /** @type {Promise<{blob: Blob, bytes: Uint8Array<ArrayBuffer>}> | undefined} */
  #pending;
  /** @type {Blob[]} */
  #parts = [];

  constructor() {
    // Until then, and for good on a page that allows no second Worker, Blobs are made here.
    if (this.#helper) this.#helper.onmessage = () => (this.#readyHelper = this.#helper);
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
    const helper = this.#readyHelper;
    if (!helper) {
      this.#parts.push(new Blob([bytes]));
      return bytes;
    }
    const free = (await this.#collect()) ?? new Uint8Array(bytes.length);
    this.#pending = new Promise((resolve, reject) => {
      helper.onmessage = ({data}) => resolve(data);
      helper.onerror = (event) => {
        event.preventDefault();
        reject(new Error(event.message));
      };
    });
    this.#pending.catch(() => {});
    helper.postMessage(bytes, [bytes.buffer]);
    return free;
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
    this.#helper?.terminate();
  }
}
