// Runs jobs inside the Worker.
import glue from '#glue';
import {messageOf, TraceconvError} from '../core/error.js';
import {instantiate} from '../core/instance.js';
import {runJob} from '../core/job.js';
import {blobSource} from './blob-source.js';
import {openBrowserStorage, sweepLeftovers} from './storage.js';

/** @import {Hooks, Job, JobOptions, Source} from '../core/types.js' */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** Compiles once for all jobs; after a failure the next job tries again. @param {string} [url] */
export function compileWasm(url = new URL('traceconv.wasm', self.location.href).href) {
  compiled ??= fetch(url)
    .then(async (response) => {
      if (!response.ok) throw new Error(`HTTP status ${response.status}`);
      return WebAssembly.compile(await response.arrayBuffer());
    })
    .catch((cause) => {
      compiled = undefined;
      throw new TraceconvError('IO', `cannot load ${url}: ${messageOf(cause)}`, {cause});
    });
  return compiled;
}

const {port1, port2} = new MessageChannel();

/** Unlike a timer, a message is not delayed: it takes 0.035 ms. */
const breathe = () =>
  new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });

/**
 * The bytes of an `output` event last only until the next event.
 * @param {Blob | Source} trace
 * @param {JobOptions} options
 * @param {Hooks & {wasmUrl?: string}} hooks
 * @returns {Job}
 */
export async function* startJob(trace, options, {wasmUrl, ...hooks}) {
  const core = await instantiate(glue, await compileWasm(wasmUrl));
  void sweepLeftovers();
  const source = trace instanceof Blob ? blobSource(core, trace) : trace;
  return yield* runJob(core, options, {source, openStorage: openBrowserStorage, breathe}, hooks);
}
