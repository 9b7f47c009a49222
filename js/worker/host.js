// Runs jobs inside the Worker.
import glue from '#glue';
import {messageOf, TraceconvError} from '../core/error.js';
import {Helpers} from '../core/helpers.js';
import {instantiate} from '../core/instance.js';
import {runJob} from '../core/job.js';
import {mountedSource, readEarly} from './blob-source.js';
import {startHelper} from './helper.js';
import {openBrowserStorage, sweepLeftovers} from './storage.js';

/** @import {Hooks, Job, JobOptions, Source} from '../core/types.js' */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** Compiles once for all jobs; after a failure the next job tries again. @param {string} [url] */
export function compileWasm(url = new URL('traceconv.wasm', self.location.href).href) {
  compiled ??= fetch(url)
    .then((response) => {
      if (!response.ok) throw new Error(`HTTP status ${response.status}`);
      // Only the response itself lets the browser keep the optimised code for the next visit, but it must have the type.
      const headers = {'content-type': 'application/wasm'};
      const hasType = response.headers.get('content-type') === headers['content-type'];
      return WebAssembly.compileStreaming(hasType ? response : new Response(response.body, {headers}));
    })
    .catch((cause) => {
      compiled = undefined;
      throw new TraceconvError('IO', `cannot load ${url}: ${messageOf(cause)}`, {cause});
    });
  return compiled;
}

/** @param {string} [url] */
async function loadCore(url) {
  const module = await compileWasm(url);
  return {module, core: await instantiate(glue, module)};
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
  // The input is read while the core compiles.
  const early = trace instanceof Blob ? readEarly(trace, options.threads === 1) : undefined;
  const {module, core} = await loadCore(wasmUrl).catch((error) => {
    early?.close?.();
    throw error;
  });
  void sweepLeftovers();
  const source = trace instanceof Blob ? (early ?? mountedSource(core, trace)) : trace;
  const helpers = new Helpers(startHelper, module);
  // One core goes to moving the bytes: in the browser's own process, and in the helpers that read and make Blobs.
  const cores = Math.max(navigator.hardwareConcurrency - 1, 1);
  const platform = {source, openStorage: openBrowserStorage, breathe, helpers, cores};
  return yield* runJob(core, options, platform, hooks);
}
