// What is on its way to one client. The engine serves one client at a time, so it must not wait for one that has
// stopped reading.
import {setTimeout} from 'node:timers/promises';

/** How far the engine may run ahead of a client. */
const MAX_UNSENT_BYTES = 32 << 20;
/** How long a client that is that far behind may take nothing, while others wait. */
const STALL_MS = 3000;
const CHECK_EVERY_MS = 20;

export class Outbox {
  #send;
  #areOthersWaiting;
  #signal;
  #unsentBytes = 0;
  #lastTakenAt = 0;
  /** One frame at a time, since a socket would report a whole backlog as one write. @type {Promise<unknown>} */
  #sending = Promise.resolve();

  /**
   * @param {(bytes: Uint8Array, onSent: () => void) => void} send
   * @param {() => boolean} areOthersWaiting
   * @param {AbortSignal} signal Aborts when the client hangs up.
   */
  constructor(send, areOthersWaiting, signal) {
    this.#send = send;
    this.#areOthersWaiting = areOthersWaiting;
    this.#signal = signal;
  }

  /** Waits while the client is too far behind, and throws if it has stalled. @param {Uint8Array} bytes */
  async put(bytes) {
    this.#unsentBytes += bytes.length;
    this.#sending = this.#sending.then(async () => {
      await new Promise((resolve) => this.#send(bytes, () => resolve(undefined)));
      this.#unsentBytes -= bytes.length;
      this.#lastTakenAt = performance.now();
    });
    const waitingSince = performance.now();
    while (this.#unsentBytes > MAX_UNSENT_BYTES) {
      const idleMs = performance.now() - Math.max(waitingSince, this.#lastTakenAt);
      if (idleMs > STALL_MS && this.#areOthersWaiting()) throw new StallError();
      await setTimeout(CHECK_EVERY_MS, undefined, {signal: this.#signal});
    }
  }

  /** Settles when the client has been given all. It never does if the client has hung up. */
  flushed() {
    return this.#sending;
  }
}

export class StallError extends Error {
  message = 'dropped a client that had stopped reading while others waited';
}
