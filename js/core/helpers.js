// Helper Workers, which run the tasks that a job hands out (src/job/tasks.h). Each has its own instance of the core.
import {messageOf, TraceconvError} from './error.js';
import {instantiate} from './instance.js';

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 *
 * @typedef {object} HelperWorker
 * @property {(message: object, transfer: ArrayBuffer[]) => void} post
 * @property {() => unknown} terminate
 *
 * @typedef {(onMessage: (message: any) => void, onError: (cause: unknown) => void) => HelperWorker} StartHelper
 *   It may throw, where no further Worker is allowed.
 *
 * @typedef {object} Helper
 * @property {HelperWorker} worker
 * @property {boolean} isReady
 * @property {{resolve: (result: Bytes) => void, reject: (error: unknown) => void}[]} tasks Oldest first.
 */

/** With a second task waiting, a helper never stands idle while its last result is on its way. */
const TASKS_PER_HELPER = 2;
/** Holds a task's input and then its result, as a rule. Its pages cost nothing until they are written. */
const BUFFER_BYTES = 6 << 20;

export class Helpers {
  /** @type {Helper[]} */
  #helpers = [];
  #startedCount = 0;
  /** Fresh pages cost more than the copy that fills them, so buffers are used again. @type {ArrayBuffer[]} */
  #spareBuffers = [];
  #startHelper;
  #compiled;

  /** @param {StartHelper} startHelper @param {WebAssembly.Module} compiled */
  constructor(startHelper, compiled) {
    this.#startHelper = startHelper;
    this.#compiled = compiled;
  }

  /** How many helpers have been asked for. One that cannot start is simply never idle. */
  get count() {
    return this.#startedCount;
  }

  /** Settles once each new helper is ready, or has failed to start. @param {number} count */
  growTo(count) {
    const starting = Array.from({length: count - this.#startedCount}, () => this.#startOne());
    this.#startedCount = count;
    return Promise.allSettled(starting);
  }

  #startOne() {
    return new Promise((settle) => {
      /** @param {unknown} cause */
      const fail = (cause) => {
        helper.isReady = false;
        const error = new TraceconvError('IO', `a helper Worker failed: ${messageOf(cause)}`, {cause});
        for (const task of helper.tasks.splice(0)) task.reject(error);
        settle(undefined);
      };
      /** @param {{result?: Bytes, error?: string}} message */
      const receive = ({result, error}) => {
        if (error !== undefined) return fail(error);
        if (result) return helper.tasks.shift()?.resolve(result);
        helper.isReady = true;
        settle(undefined);
      };
      /** @type {Helper} */
      const helper = {worker: this.#startHelper(receive, fail), isReady: false, tasks: []};
      this.#helpers.push(helper);
      helper.worker.post({compiled: this.#compiled}, []);
    });
  }

  #leastBusy() {
    const idle = this.#helpers.filter(({isReady, tasks}) => isReady && tasks.length < TASKS_PER_HELPER);
    return idle.sort((a, b) => a.tasks.length - b.tasks.length)[0];
  }

  get hasIdle() {
    return Boolean(this.#leastBusy());
  }

  /** A copy, which should be given to `release` afterwards. @param {Bytes} bytes */
  copyOf(bytes) {
    const spare = bytes.length <= BUFFER_BYTES ? this.#spareBuffers.pop() : undefined;
    const copy = new Uint8Array(spare ?? new ArrayBuffer(Math.max(bytes.length, BUFFER_BYTES)), 0, bytes.length);
    copy.set(bytes);
    return copy;
  }

  /** Takes back a copy or a result. @param {Bytes} bytes */
  release({buffer}) {
    if (buffer.byteLength === BUFFER_BYTES) this.#spareBuffers.push(buffer);
  }

  /** Only while it `hasIdle`. @param {number} kind @param {Bytes} input @returns {Promise<Bytes>} */
  run(kind, input) {
    const {worker, tasks} = this.#leastBusy();
    const copy = this.copyOf(input);
    worker.post({kind, input: copy}, [copy.buffer]);
    const result = new Promise((resolve, reject) => tasks.push({resolve, reject}));
    // A job that ends early never awaits it.
    result.catch(() => {});
    return result;
  }

  close() {
    return Promise.all(this.#helpers.splice(0).map(({worker}) => worker.terminate()));
  }
}

/**
 * A helper's whole work. Gives the handler of its messages.
 * @param {(settings: object) => Promise<any>} glue @param {HelperWorker['post']} post
 */
export function serveTasks(glue, post) {
  /** @type {import('./instance.js').Instance} */
  let core;
  let helper = 0;

  /** @param {WebAssembly.Module} compiled */
  async function start(compiled) {
    core = await instantiate(glue, compiled);
    helper = core._helper_create(...crypto.getRandomValues(new Uint32Array(2)));
    post({}, []);
  }

  /** @param {number} kind @param {Bytes} input */
  function run(kind, input) {
    const room = core._helper_room(helper, input.length) >>> 0;
    if (room) core.HEAPU8.set(input, room);
    if (!room || !core._helper_run(helper, kind, input.length)) throw new Error('it ran out of memory');
    const start = core._helper_result(helper) >>> 0;
    const size = core._helper_result_size(helper);
    const result = size <= input.buffer.byteLength ? new Uint8Array(input.buffer, 0, size) : new Uint8Array(size);
    result.set(core.HEAPU8.subarray(start, start + size));
    post({result}, [result.buffer]);
  }

  /** @param {{compiled?: WebAssembly.Module, kind: number, input: Bytes}} message */
  return async ({compiled, kind, input}) => {
    try {
      await (compiled ? start(compiled) : run(kind, input));
    } catch (error) {
      post({error: messageOf(error)}, []);
    }
  };
}
