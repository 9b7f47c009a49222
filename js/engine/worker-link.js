// The outside of an engine's worker. Its pipes take turns.
import {startEngineWorker} from '#engine-host';
import {TraceconvError} from '../core/error.js';
import {Mailbox} from '../core/mailbox.js';

/**
 * @typedef {object} EngineWorker
 * @property {(order: import('./inside.js').Order, transfer?: ArrayBuffer[]) => void} post
 * @property {() => void} terminate
 * @property {(isNeeded: boolean) => void} [keepAlive] Whether the worker keeps the program from ending.
 * @property {(shouldStop: boolean) => void} [stopQueries] Only where memory can be shared.
 *
 * @typedef {object} Pipe
 * @property {(requests: Uint8Array<ArrayBuffer>, signal?: AbortSignal) => AsyncIterable<Uint8Array>} exchange
 *   Takes the buffer over, and gives the responses to the requests that it completes.
 * @property {() => void} close
 */

export class WorkerLink {
  #mailbox = new Mailbox();
  #worker = startEngineWorker((message) => this.#mailbox.put(message));
  /** Settles when the last exchange that was asked for has ended. @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #pipeCount = 0;
  /** Why the engine is gone, if it is. @type {Error | undefined} */
  failure;

  /** An exchange's signal stops its queries and leaves the trace loaded, where the platform can. @returns {Pipe} */
  openPipe() {
    const pipe = this.#pipeCount++;
    return {
      exchange: (bytes, signal) => this.#exchange(pipe, bytes, signal),
      close: () => void this.#turn.then(() => this.failure ?? this.#worker.post({pipe})),
    };
  }

  close(reason = new TraceconvError('ENGINE', 'the engine has been stopped')) {
    this.failure ??= reason;
    this.#worker.terminate();
    this.#mailbox.put(null);
  }

  /** `null` at the end of an exchange. @returns {Promise<Uint8Array | null>} */
  async #nextFrame() {
    const message = this.failure ?? (await this.#mailbox.take());
    if (message?.error) this.close(new TraceconvError('ENGINE', `the engine has failed: ${message.error}`));
    if (this.failure) throw this.failure;
    if (message) this.#worker.post('taken');
    return message;
  }

  /** @param {number} pipe @param {Uint8Array<ArrayBuffer>} bytes @param {AbortSignal} [signal] */
  async *#exchange(pipe, bytes, signal) {
    const earlier = this.#turn;
    let endTurn = () => {};
    this.#turn = new Promise((resolve) => (endTurn = () => resolve(undefined)));
    await earlier;
    const stop = () => this.#worker.stopQueries?.(true);
    /** @type {Uint8Array | null} */
    let frame = null;
    try {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', stop);
      this.#worker.keepAlive?.(true);
      this.#worker.post({pipe, bytes}, [bytes.buffer]);
      while ((frame = await this.#nextFrame())) yield frame;
    } finally {
      // The next exchange must not get what is left of this one.
      if (frame) stop();
      while (frame) frame = await this.#nextFrame().catch(() => null);
      signal?.removeEventListener('abort', stop);
      this.#worker.stopQueries?.(false);
      this.#worker.keepAlive?.(false);
      endTurn();
    }
  }
}
