// Runs jobs in a browser: each in a Worker of its own, through the session of docs/worker.md.
import {TraceconvError} from '../core/error.js';
import {unlessAborted} from '../core/job.js';
import {blobOf, isBlob, isBytes} from '../core/kinds.js';
import {Mailbox} from '../core/mailbox.js';
import {tarOf} from '../core/several-inputs.js';
import {chunksOf} from '../core/sources.js';
import {startWorker, symbolsWasmUrl, toolsWasmUrl, wasmUrl} from './assets.js';

/** @import {Hooks, Input, Job, JobOptions} from '../core/types.js' */

/** How long a cancelled worker may take to delete its scratch file. */
const CLEAN_UP_MS = 30_000;

/** Apart from the job, so that the timer keeps none of the job's data alive. @param {Worker} worker */
const terminate = (worker) => worker.terminate();

/**
 * @param {Input} input
 * @param {JobOptions} options
 * @param {Hooks} [hooks]
 * @returns {Job}
 */
export async function* startJob(input, options, {module, ask, onProgress, signal} = {}) {
  signal?.throwIfAborted();
  const given = isBytes(input) ? blobOf(input) : input;
  const trace = isBlob(given) ? given : undefined;
  const tar = Array.isArray(input) ? tarOf(input) : undefined;
  const chunks = trace ? undefined : chunksOf(tar?.chunks ?? input);
  if (tar) options = {...options, inputSize: tar.size};
  const {port1: port, port2} = new MessageChannel();
  const mailbox = new Mailbox();
  const worker = startWorker();
  let hasEnded = false;
  /** @param {unknown} error */
  const fail = (error) => mailbox.put({kind: 'thrown', error});
  port.onmessage = ({data}) => {
    if (data.kind === 'done' || data.kind === 'failed') worker.terminate();
    if (data.kind !== 'progress') return mailbox.put(data);
    // Progress must not wait behind output that the caller has not asked for yet.
    try {
      if (!hasEnded && !signal?.aborted) onProgress?.(data.progress);
    } catch (error) {
      fail(error);
    }
  };
  worker.onerror = ({message}) =>
    fail(new TraceconvError('IO', message ?? 'cannot load the worker, traceconv_bundle.js'));
  // Outside the session's port the worker posts only what it failed to catch.
  worker.onmessage = ({data: {error}}) => fail(new TraceconvError('IO', error.message ?? error));
  const cancel = () => port.postMessage({kind: 'cancel'});
  signal?.addEventListener('abort', cancel);
  try {
    const url = module === 'traceconv_tools' ? toolsWasmUrl() : wasmUrl();
    const session = {port: port2, options, module, wasmUrl: url, symbolsWasmUrl: symbolsWasmUrl()};
    worker.postMessage({kind: 'ConvertTraceAndDownload', trace, session}, [port2]);
    for (;;) {
      const message = await unlessAborted(mailbox.take(), signal);
      if (message.kind === 'thrown') throw message.error;
      if (message.kind === 'done') return message.report;
      if (message.kind === 'failed') throw new TraceconvError(message.code, message.message, {offset: message.offset});
      if (message.kind === 'read' || message.kind === 'ask') {
        const answer = message.kind === 'read' ? chunks?.next() : ask?.(message.question);
        // A view would be cloned with all of its buffer.
        port.postMessage({kind: 'answer', bytes: (await unlessAborted(answer, signal))?.slice()});
        continue;
      }
      if (message.kind === 'output') port.postMessage({kind: 'taken'});
      yield message;
    }
  } finally {
    signal?.removeEventListener('abort', cancel);
    chunks?.close();
    hasEnded = true;
    // A job that is still running answers with `failed`, once it has cleaned up.
    cancel();
    setTimeout(terminate, CLEAN_UP_MS, worker);
  }
}
