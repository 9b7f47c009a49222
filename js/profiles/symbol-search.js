// What a host adds to a job that searches for symbols (see src/profile/symbols/symbolizer.h).
import {messageOf} from '../core/error.js';
import {finishJob} from '../core/job.js';

/** @import {Hooks, Job, JobOptions, Progress} from '../core/types.js' */

/**
 * The answer of src/profile/symbols/debug_info/answer.h. A failure costs the job only this file's lines.
 * @param {Job} job @param {AbortSignal} [signal]
 */
async function answerOf(job, signal) {
  /** @type {Blob[]} */
  const parts = [];
  try {
    await finishJob(job, ({bytes}) => parts.push(new Blob([bytes])));
  } catch (error) {
    signal?.throwIfAborted();
    return new TextEncoder().encode(`${messageOf(error).replaceAll('\n', ' ')}\n`);
  }
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}

/**
 * Gives hooks that also read debug information, each file's in a job of its own, and whose progress says what the
 * search is doing.
 * @param {Hooks} hooks
 * @param {(options: JobOptions, hooks: Hooks) => Job} startSymbolsJob Runs a job of traceconv_symbols.wasm.
 * @returns {Hooks}
 */
export function withSymbolSearch(hooks, startSymbolsJob) {
  const {ask, onProgress, signal} = hooks;
  /** @type {Progress} */
  let latest = {fraction: 0, inputBytes: 0, outputBytes: 0};
  /** @type {string | undefined} */
  let activity;
  function report(progress = latest) {
    latest = progress;
    const isSearching = activity && !progress.outputBytes && progress.fraction < 1;
    onProgress?.(isSearching ? {...progress, activity} : progress);
  }
  /** @param {any} question */
  function answer({activity: given, ...question}) {
    activity = given;
    // Any other answer may take long.
    if (activity && question.kind !== 'read') report();
    if (question.kind !== 'debugInfo') return ask?.(question) ?? new Uint8Array();
    const options = {...question, kind: undefined, mode: 'debug_info'};
    return answerOf(startSymbolsJob(options, {ask, signal, onProgress: () => report()}), signal);
  }
  return {...hooks, ask: answer, onProgress: report};
}
