// Runs jobs inside the Worker.
import {messageOf, TraceconvError} from '../core/error.js';
import {Helpers} from '../core/helpers.js';
import {instantiate} from '../core/instance.js';
import {runJob} from '../core/job.js';
import {portableSource} from '../core/sources.js';
import {withSymbolSearch} from '../profiles/symbol-search.js';
import {mountedSource, readEarly} from './blob-source.js';
import {GLUES} from './glues.js';
import {helperStarter} from './helper.js';
import {openBrowserStorage} from './storage.js';

/** @import {Hooks, Job, JobOptions, ModuleName, Source} from '../core/types.js' */

/** By the module's name. @type {Record<string, Promise<WebAssembly.Module>>} */
const compiled = {};

/**
 * Compiles once for all jobs; after a failure the next job tries again.
 * @param {string} [module] @param {string} [url]
 */
export function compileWasm(module = 'traceconv', url = new URL(`${module}.wasm`, self.location.href).href) {
  compiled[module] ??= fetch(url)
    .then((response) => {
      if (!response.ok) throw new Error(`HTTP status ${response.status}`);
      // Only the response itself lets the browser keep the optimised code for the next visit, but it must have the type.
      const headers = {'content-type': 'application/wasm'};
      const hasType = response.headers.get('content-type') === headers['content-type'];
      return WebAssembly.compileStreaming(hasType ? response : new Response(response.body, {headers}));
    })
    .catch((cause) => {
      delete compiled[module];
      throw new TraceconvError('IO', `cannot load ${url}: ${messageOf(cause)}`, {cause});
    });
  return compiled[module];
}

/** @param {ModuleName} name @param {string} [url] */
async function loadCore(name, url) {
  const module = await compileWasm(name, url);
  return {module, core: await instantiate(GLUES[name], module)};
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
 * @param {Hooks & {wasmUrl?: string, symbolsWasmUrl?: string}} hooks
 * @returns {Job}
 */
export async function* startJob(trace, options, {module: name = 'traceconv', wasmUrl, symbolsWasmUrl, ...hooks}) {
  // The input is read while the core compiles.
  const early = trace instanceof Blob ? readEarly(trace, options.threads === 1, name === 'traceconv') : undefined;
  const {module, core} = await loadCore(name, wasmUrl).catch((error) => {
    early?.close?.();
    throw error;
  });
  const source = trace instanceof Blob ? (early ?? mountedSource(core, trace)) : trace;
  const helpers = new Helpers(helperStarter(name), module);
  // One core goes to moving the bytes: in the browser's own process, and in the helpers that read and make Blobs.
  const cores = Math.max(navigator.hardwareConcurrency - 1, 1);
  const platform = {source, openStorage: openBrowserStorage, breathe, helpers, cores};
  /** @param {JobOptions} given @param {Hooks} own */
  const startSymbolsJob = (given, own) =>
    startJob(portableSource(new Uint8Array()), given, {...own, module: 'traceconv_symbols', wasmUrl: symbolsWasmUrl});
  return yield* runJob(core, options, platform, withSymbolSearch(hooks, startSymbolsJob));
}
