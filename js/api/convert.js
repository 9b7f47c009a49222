import {startJob} from '#host';

/** @import {Controls, Input, Report} from '../core/types.js' */

/**
 * @typedef {object} ConvertSettings
 * @property {'json' | 'systrace' | 'ctrace'} [format] `json` by default.
 * @property {'start' | 'end'} [truncate] The end of the trace to keep, if the output would pass `maxSize`.
 * @property {number | string} [maxSize] Bytes, or a size such as `50M`. 140 MiB by default.
 * @property {number | string} [memory] How much of the trace stays in memory before the rest goes to temporary storage.
 *
 * @typedef {ConvertSettings & Controls} ConvertOptions
 *
 * @typedef {object} Conversion
 * @property {ReadableStream<Uint8Array<ArrayBuffer>>} stream The job runs as this is read, and stops if it is cancelled.
 * @property {Promise<Report>} report Settles when the stream has been read to its end, or has failed.
 */

/**
 * Converts a trace. In a browser the work is done in a Worker.
 * @param {Input} input
 * @param {ConvertOptions} [options]
 * @returns {Conversion}
 */
export function convert(input, {format = 'json', onProgress, signal, ...settings} = {}) {
  const stop = new AbortController();
  const job = startJob(input, {...settings, mode: format}, {onProgress, signal: stop.signal});
  /** @type {{resolve: (report: Report) => void, reject: (error: unknown) => void}} */
  let outcome;
  /** @type {Promise<Report>} */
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
