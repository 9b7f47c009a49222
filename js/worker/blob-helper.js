// A second Worker, which runs this same script, and does the slow part of a big job's input and output. Reading a Blob
// and making one both copy its bytes into fresh pages and wait for the browser: a third of the time for 100 MB of ftrace.
import {messageOf} from '../core/error.js';
import {newWorker} from '../core/new-worker.js';

const HELPER_NAME = 'traceconv-blobs';

export const isBlobHelper = self.name === HELPER_NAME;

/** The helper's whole job. It gives each buffer back, so that its pages are used again. */
export function serveBlobs() {
  self.onmessage = async ({data: {id, slice, bytes}}) => {
    try {
      if (!slice) return postMessage({id, blob: new Blob([bytes]), bytes}, {transfer: [bytes.buffer]});
      const buffer = await slice.arrayBuffer();
      postMessage({id, buffer}, {transfer: [buffer]});
    } catch (error) {
      postMessage({id, error: messageOf(error)});
    }
  };
  postMessage({});
}

export class BlobHelper {
  /** @type {Worker | undefined} */
  #worker;
  #isReady = false;
  #lastId = 0;
  /** @type {Map<number, {resolve: (answer: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();

  /** Until it has started, and for good if it is not allowed, all is done in this Worker. @param {boolean} isAllowed */
  constructor(isAllowed) {
    try {
      if (isAllowed) this.#worker = newWorker(self.location.href, {name: HELPER_NAME});
    } catch {
      // A page may forbid nested Workers.
    }
    if (!this.#worker) return;
    this.#worker.onmessage = ({data}) => {
      this.#isReady = true;
      if (data.error === undefined) this.#waiting.get(data.id)?.resolve(data);
      else this.#waiting.get(data.id)?.reject(new Error(data.error));
      this.#waiting.delete(data.id);
    };
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#isReady = false;
      for (const {reject} of this.#waiting.values()) reject(new Error(event.message));
    };
  }

  get isReady() {
    return this.#isReady;
  }

  /** @param {object} request @param {ArrayBuffer[]} transfer @returns {Promise<any>} */
  #ask(request, transfer) {
    const id = ++this.#lastId;
    this.#worker?.postMessage({id, ...request}, transfer);
    return new Promise((resolve, reject) => this.#waiting.set(id, {resolve, reject}));
  }

  /** @param {Blob} slice @returns {Promise<ArrayBuffer>} */
  async read(slice) {
    return this.#isReady ? (await this.#ask({slice}, [])).buffer : slice.arrayBuffer();
  }

  /**
   * Takes the bytes, and gives them back with their Blob.
   * @param {Uint8Array<ArrayBuffer>} bytes @returns {Promise<{blob: Blob, bytes: Uint8Array<ArrayBuffer>}>}
   */
  async makeBlob(bytes) {
    return this.#isReady ? this.#ask({bytes}, [bytes.buffer]) : {blob: new Blob([bytes]), bytes};
  }

  close() {
    this.#worker?.terminate();
  }
}
