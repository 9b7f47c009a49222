// Steps a job of the core, and does what each step asks.
import {messageOf, TraceconvError} from './error.js';

/** @import {Instance} from './instance.js' */
/** @import {Hooks, Job, JobOptions, Source, Storage} from './types.js' */

/** How long the core may run before the event loop gets a turn, to hear of a cancel. */
const BREATHE_EVERY_MS = 25;
const PROGRESS_EVERY_MS = 100;

/**
 * @typedef {object} Platform
 * @property {Source} source
 * @property {() => Storage | Promise<Storage>} openStorage
 * @property {() => Promise<unknown>} breathe Lets the event loop run.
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
 * It closes the source and the storage however it ends.
 * @param {Instance} core A fresh instance.
 * @param {JobOptions} options
 * @param {Platform} platform
 * @param {Hooks} hooks
 * @returns {Job}
 */
export async function* runJob(core, options, {source, openStorage, breathe}, {ask, onProgress, signal}) {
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

  try {
    const job = createJob(core, {...options, inputSize: source.size ?? options.inputSize});
    /** @param {number} address @param {number} size */
    const view = (address, size) => core.HEAPU8.subarray(address >>> 0, (address >>> 0) + size);
    const message = () => JSON.parse(core.UTF8ToString(core._job_message(job) >>> 0));
    const totals = {inputBytes: 0, outputBytes: 0};
    let breathedAt = performance.now();
    let reportedAt = breathedAt;
    for (;;) {
      signal?.throwIfAborted();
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
          const bytes = view(core._job_output(job), core._job_output_size(job));
          totals.outputBytes += bytes.length;
          yield {kind: 'output', bytes};
          break;
        }
        case 'file':
          yield {...message(), kind: 'file'};
          break;
        case 'ask': {
          const answer = (await unlessAborted(ask?.(message()), signal)) ?? new Uint8Array();
          const address = core._job_room(job, answer.length);
          if (!address) break;
          view(address, answer.length).set(answer);
          core._job_feed(job, answer.length);
          break;
        }
        case 'failed': {
          const {code, message: text, offset} = message();
          throw storageError ?? new TraceconvError(code, text, {offset});
        }
        case 'done':
          onProgress?.({fraction: 1, ...totals});
          return message();
      }
      const now = performance.now();
      if (now - reportedAt > PROGRESS_EVERY_MS) {
        onProgress?.({fraction: core._job_progress(job), ...totals});
        reportedAt = now;
      }
      if (now - breathedAt > BREATHE_EVERY_MS) {
        await breathe();
        breathedAt = performance.now();
      }
    }
  } finally {
    await Promise.allSettled([storage, source].map(async (resource) => resource?.close?.()));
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
