// Steps a job of the core, and does what each step asks.
import {messageOf, TraceconvError} from './error.js';
import {OutputQueue} from './output-queue.js';

/** @import {Bytes, Helpers} from './helpers.js' */
/** @import {Instance} from './instance.js' */
/** @import {Hooks, Job, JobOptions, Source, Storage} from './types.js' */

/** How long the core may run before the event loop gets a turn, to hear of a cancel. */
const BREATHE_EVERY_MS = 25;
const PROGRESS_EVERY_MS = 100;
/** Besides its own tasks, the core may write this far ahead of a helper. */
const MAX_QUEUED_CHUNKS_PER_HELPER = 6;
/** What a conversion is likely to need, up to its usual budget. */
const MEMORY_PER_INPUT_BYTE = 2;
const MAX_FORESEEN_MEMORY_BYTES = 240 << 20;

/**
 * @typedef {object} Platform
 * @property {Source} source
 * @property {() => Storage | Promise<Storage>} openStorage
 * @property {() => Promise<unknown>} breathe Lets the event loop run.
 * @property {Helpers} helpers
 * @property {number} cores How many Workers can run at once.
 */

/** @param {Instance} core @param {JobOptions} options @returns {number} */
function createJob(core, options) {
  const json = JSON.stringify(options, (_, value) => (typeof value === 'bigint' ? String(value) : value));
  const text = new TextEncoder().encode(json);
  const address = core._text_room(text.length) >>> 0;
  core.HEAPU8.set(text, address);
  return core._job_create(address, ...crypto.getRandomValues(new Uint32Array(2)));
}

/**
 * Waits for `work`, but no longer than until an abort.
 * @template T @param {T | Promise<T>} work @param {AbortSignal} [signal] @returns {T | Promise<T>}
 */
export function unlessAborted(work, signal) {
  if (!signal || !(work instanceof Promise)) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/**
 * The bytes of an `output` event are a view of wasm memory: use or copy them before asking for the next event.
 * It closes the source, the storage and the helpers however it ends.
 * @param {Instance} core A fresh instance.
 * @param {JobOptions} options
 * @param {Platform} platform
 * @param {Hooks} hooks
 * @returns {Job}
 */
export async function* runJob(
  core,
  options,
  {source, openStorage, breathe, helpers, cores},
  {ask, onProgress, signal},
) {
  /** @type {Storage | undefined} */
  let storage;
  /** @type {TraceconvError | undefined} */
  let storageError;
  /** @param {unknown} cause */
  const storageFailure = (cause) =>
    new TraceconvError('STORAGE', `temporary storage failed, perhaps for lack of space: ${messageOf(cause)}`, {cause});
  // An exception must not unwind through the core, so it waits here until the core has given up.
  /** @param {() => void} call */
  const succeeds = (call) => {
    try {
      call();
    } catch (cause) {
      storageError ??= storageFailure(cause);
    }
    return !storageError;
  };
  core.storageAppend = (/** @type {any} */ bytes) => succeeds(() => storage?.append(bytes));
  core.storageRead = (/** @type {number} */ offset, /** @type {any} */ room) =>
    succeeds(() => storage?.read(offset, room));

  const queue = new OutputQueue(helpers);
  /** The results that the core will ask for, oldest first. @type {Promise<Bytes>[]} */
  const results = [];

  try {
    const inputSize = source.size ?? options.inputSize;
    core._grow_memory(Math.min(Number(inputSize ?? 0) * MEMORY_PER_INPUT_BYTE, MAX_FORESEEN_MEMORY_BYTES));
    const job = createJob(core, {...options, inputSize, cores});
    /** @param {number} address @param {number} size */
    const view = (address, size) => core.HEAPU8.subarray(address >>> 0, (address >>> 0) + size);
    const output = () => view(core._job_output(job), core._job_output_size(job));
    const message = () => JSON.parse(core.UTF8ToString(core._job_message(job) >>> 0));
    /** @param {Uint8Array} answer */
    const feed = (answer) => {
      const address = core._job_room(job, answer.length);
      if (!address) return;
      view(address, answer.length).set(answer);
      core._job_feed(job, answer.length);
    };
    const totals = {inputBytes: 0, outputBytes: 0};

    /** Passes on the chunks that are ready, and waits for more until only so many are left. @param {number} left */
    async function* drain(left) {
      while (queue.hasNext || queue.length > left) {
        const bytes = await unlessAborted(queue.take(), signal);
        totals.outputBytes += bytes.length;
        yield /** @type {const} */ ({kind: 'output', bytes});
        helpers.release(bytes);
      }
    }

    let breathedAt = performance.now();
    let reportedAt = breathedAt;
    for (;;) {
      signal?.throwIfAborted();
      if (core._job_wanted_helpers(job) > helpers.count) {
        const started = helpers.growTo(core._job_wanted_helpers(job));
        // A caller who names a number of threads gets them. Others need not wait.
        if (options.threads) await unlessAborted(started, signal);
      }
      core._job_offer_helper(job, helpers.hasIdle);
      switch (core.UTF8ToString(core._job_step(job))) {
        case 'needInput': {
          const address = core._job_room(job, source.chunkBytes);
          if (!address) break;
          const size = await unlessAborted(source.read(view(address, source.chunkBytes)), signal);
          core._job_feed(job, size);
          totals.inputBytes += size;
          break;
        }
        case 'needStorage':
          try {
            storage = await openStorage();
          } catch (cause) {
            throw storageFailure(cause);
          }
          break;
        case 'output': {
          const bytes = output();
          if (queue.length) {
            queue.addText(bytes);
            break;
          }
          totals.outputBytes += bytes.length;
          yield {kind: 'output', bytes};
          break;
        }
        case 'task': {
          const result = helpers.run(core._job_task_kind(job), output());
          if (core._job_task_is_output(job)) queue.addResult(result);
          else results.push(result);
          break;
        }
        case 'needResult': {
          const result = await unlessAborted(results.splice(0, 1)[0], signal);
          feed(result);
          helpers.release(result);
          break;
        }
        case 'file':
          yield* drain(0);
          yield {...message(), kind: 'file'};
          break;
        case 'ask':
          feed((await unlessAborted(ask?.(message()), signal)) ?? new Uint8Array());
          break;
        case 'failed': {
          const {code, message: text, offset} = message();
          throw storageError ?? new TraceconvError(code, text, {offset});
        }
        case 'done':
          yield* drain(0);
          onProgress?.({fraction: 1, ...totals});
          return {...message(), outputBytes: totals.outputBytes};
      }
      if (queue.length) yield* drain(MAX_QUEUED_CHUNKS_PER_HELPER * helpers.count);
      const now = performance.now();
      if (now - reportedAt > PROGRESS_EVERY_MS) {
        onProgress?.({fraction: core._job_progress(job), ...totals});
        reportedAt = now;
      }
      // The answers of helpers arrive through the event loop too.
      if (now - breathedAt > BREATHE_EVERY_MS || queue.length || results.length) {
        await breathe();
        breathedAt = performance.now();
      }
    }
  } finally {
    await Promise.allSettled([helpers, storage, source].map(async (resource) => resource?.close?.()));
  }
}

/**
 * Runs a job to its end.
 * @param {Job} job
 * @param {(event: import('./types.js').JobEvent) => unknown} [onEvent] The job waits for a promise that it returns.
 */
export async function finishJob(job, onEvent) {
  try {
    for (;;) {
      const next = await job.next();
      if (next.done) return next.value;
      await onEvent?.(next.value);
    }
  } finally {
    await job.return(/** @type {any} */ (undefined));
  }
}
