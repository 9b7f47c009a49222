import {startJob} from '#host';
import {moduleOf} from '../core/modules.js';
import {refuseLoss} from '../core/strict.js';
import {lendBlobs} from '../profiles/blobs.js';

/** @import {Controls, Input, Report} from '../core/types.js' */

/**
 * @typedef {object} ConvertSettings
 * @property {'json' | 'systrace' | 'ctrace' | 'firefox' | 'pftrace'} [format] `json` by default.
 * @property {boolean} [compress] For `pftrace`: compresses the packets.
 * @property {'start' | 'end'} [truncate] The end of the trace to keep, if the output would pass `maxSize`.
 * @property {number | string} [maxSize] Bytes, or a size such as `50M`. 140 MiB by default.
 * @property {'default' | 'portable'} [flavor] For JSON: `portable` turns kernel events into slices and counters.
 * @property {string} [from] The start of a cut, counted from the first event, such as `2s` or `150ms`; or a
 *   timestamp in nanoseconds, such as `@1234567890123`.
 * @property {string} [to] Its end.
 * @property {string} [around] Keeps the span of the longest slice of this name, in place of `from` and `to`.
 * @property {string} [margin] A time to add to both sides of that span.
 * @property {boolean} [clip] Clips slices to the span, and moves earlier counter values to its start.
 * @property {number | number[]} [pid] Keeps only these processes.
 * @property {string | string[]} [process] Keeps only the processes of these names.
 * @property {string | string[]} [category] Keeps only the events of these categories.
 * @property {string | number | (string | number)[]} [excludeProcess] Leaves out the processes of these names or pids.
 * @property {string | string[]} [excludeCategory] Leaves out the events that have one of these categories.
 * @property {string} [minDuration] Leaves out the slices that are shorter than this, such as `50us`.
 * @property {string | string[]} [source] Keeps only these traces of an archive, or of several inputs.
 * @property {string | number | (string | number)[]} [machine] Keeps only the machines of these names or ids.
 * @property {'clock' | 'start'} [align] Places several traces by their clocks, or by their first events.
 * @property {Record<string, string>} [offset] Moves the traces of these names by a time, such as `-2ms`.
 * @property {boolean} [strict] Makes loss or damage an error with the code `DATA_LOSS`, at the end of the stream.
 * @property {boolean} [annotations] For `firefox`, as are `symbolFiles` and `proguardMaps`: see `convertProfiles`.
 * @property {number} [inputSize] The size of a stream, if known, so that it has progress.
 * @property {number | string} [memory] How much of the trace stays in memory before the rest goes to temporary storage.
 * @property {number} [threads] How many Workers do the job. By default that follows the cores and the input's size.
 *
 * @typedef {ConvertSettings & import('../profiles/blobs.js').SymbolSources & Controls} ConvertOptions
 *
 * @typedef {object} ConversionFacts
 * @property {number} spilledBytes How much went to temporary storage.
 * @property {{fromSeconds: number, toSeconds: number, traceSeconds: number}} [kept] The span that a cut or a truncation
 *   kept, counted from the first event.
 *
 * @typedef {Report & ConversionFacts} ConversionReport
 *
 * @typedef {object} Conversion
 * @property {ReadableStream<Uint8Array<ArrayBuffer>>} stream The job runs as this is read, and stops if it is cancelled.
 * @property {Promise<ConversionReport>} report Settles when the stream has been read to its end, or has failed.
 */

/** @type {typeof startJob} */
async function* startFirefoxJob(input, {symbolFiles, proguardMaps, ...settings}, hooks) {
  const {options, ask} = lendBlobs(/** @type {any} */ ({symbolFiles, proguardMaps}));
  return yield* startJob(input, {...settings, ...options}, {...hooks, ask});
}

/**
 * Converts a trace. In a browser the work is done in a Worker.
 * @param {Input} input
 * @param {ConvertOptions} [options]
 * @returns {Conversion}
 */
export function convert(input, {format = 'json', onProgress, signal, strict, ...settings} = {}) {
  const stop = new AbortController();
  const start = format === 'firefox' ? startFirefoxJob : startJob;
  const job = start(input, {...settings, mode: format}, {module: moduleOf(format), onProgress, signal: stop.signal});
  /** @type {{resolve: (report: any) => void, reject: (error: unknown) => void}} */
  let outcome;
  /** @type {Promise<ConversionReport>} */
  const report = new Promise((resolve, reject) => (outcome = {resolve, reject}));
  // The stream carries the same error, so a caller need not await both.
  report.catch(() => {});

  /** @type {ReadableStreamDefaultController<Uint8Array<ArrayBuffer>>} */
  let controller;
  const abort = () => fail(signal?.reason);
  /** @param {unknown} reason */
  async function fail(reason) {
    signal?.removeEventListener('abort', abort);
    stop.abort(reason);
    await job.return(/** @type {any} */ (undefined));
    controller.error(stop.signal.reason);
    outcome.reject(stop.signal.reason);
  }

  async function pull() {
    const next = await job.next();
    if (stop.signal.aborted) return;
    if (!next.done) return controller.enqueue(next.value.bytes.slice());
    refuseLoss(next.value, strict);
    signal?.removeEventListener('abort', abort);
    controller.close();
    outcome.resolve(next.value);
  }

  const stream = new ReadableStream({
    start: (given) => (controller = given),
    pull: () => pull().catch(fail),
    cancel: fail,
  });
  if (signal?.aborted) abort();
  else signal?.addEventListener('abort', abort);
  return {stream, report};
}
