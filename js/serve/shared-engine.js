// The one engine that a server's clients share. It is replaced if it crashes.
import {setTimeout} from 'node:timers/promises';
import {METHODS, requestFrame, resultsIn} from '../engine/rpc.js';
import {WorkerLink} from '../engine/worker-link.js';

/** @import {Pipe} from '../engine/worker-link.js' */

/**
 * @typedef {object} EngineSettings
 * @property {(pipe: Pipe) => Promise<unknown>} prepare Gets each new engine first: at the start, and after a crash.
 * @property {(line: string) => void} log
 */

/** How long a request for the status waits for the engine, before it gets the last one known. */
const STATUS_WAIT_MS = 200;

export class SharedEngine {
  #settings;
  /** @type {WorkerLink | undefined} */
  #link;
  /** @type {Promise<unknown> | undefined} */
  #preparing;
  /** All requests to /rpc are pieces of one stream. @type {Pipe | undefined} */
  #sharedPipe;
  #isClosed = false;
  /** Of the clients: the one that runs, and those that wait for their turn. */
  #exchangeCount = 0;
  /** @type {Uint8Array} */
  #status = new Uint8Array();
  /** @type {Promise<unknown> | undefined} */
  #refreshingStatus;

  /** @param {EngineSettings} settings */
  constructor(settings) {
    this.#settings = settings;
  }

  async ready() {
    if (!this.#link || (this.#link.failure && !this.#isClosed)) {
      if (this.#link) this.#settings.log(`${this.#link.failure?.message}; starting a new one`);
      const link = (this.#link = new WorkerLink());
      this.#sharedPipe = undefined;
      this.#preparing = this.#settings.prepare(link.openPipe()).finally(() => this.#refreshStatus(link));
    }
    const link = this.#link;
    // Only the first to wait hears of a failure. Later ones get an engine without a trace.
    await this.#preparing?.finally(() => (this.#preparing = undefined));
    return link;
  }

  /** @param {WorkerLink} link */
  async #refreshStatus(link) {
    const pipe = link.openPipe();
    try {
      for await (this.#status of resultsIn(METHODS.status, pipe.exchange(requestFrame(METHODS.status))));
    } catch {
      // The engine is gone, and the next request replaces it.
    } finally {
      pipe.close();
    }
  }

  /** A StatusResult, even while a query runs. */
  async status() {
    const link = await this.ready();
    const refreshing = this.#exchangeCount ? this.#refreshingStatus : this.#refreshStatus(link);
    await Promise.race([refreshing, setTimeout(STATUS_WAIT_MS, undefined, {ref: false})]);
    return this.#status;
  }

  /** @param {WorkerLink} link @param {AsyncIterable<Uint8Array>} frames */
  async *#watched(link, frames) {
    this.#exchangeCount++;
    try {
      yield* frames;
    } finally {
      this.#exchangeCount--;
      // Any request may have replaced the trace, and a later one may keep the engine for long.
      this.#refreshingStatus = this.#refreshStatus(link);
    }
  }

  /** For the client whose turn it is. */
  areOthersWaiting = () => this.#exchangeCount > 1;

  /** @param {WorkerLink} link @returns {Pipe} */
  #pipeOf(link) {
    const {exchange, close} = link.openPipe();
    return {exchange: (requests, signal) => this.#watched(link, exchange(requests, signal)), close};
  }

  async openPipe() {
    return this.#pipeOf(await this.ready());
  }

  async sharedPipe() {
    const link = await this.ready();
    return (this.#sharedPipe ??= this.#pipeOf(link));
  }

  /** For a stream that is dead or was cut in the middle of a frame, and would spoil the next client's. */
  dropSharedPipe() {
    this.#sharedPipe?.close();
    this.#sharedPipe = undefined;
  }

  close() {
    this.#isClosed = true;
    this.#link?.close();
  }
}
