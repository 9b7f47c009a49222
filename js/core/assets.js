/**
 * @typedef {object} Assets
 * @property {string | URL | ArrayBuffer | Uint8Array<ArrayBuffer>} [wasm] traceconv.wasm: its URL (in Node, its path)
 *   or its bytes.
 * @property {string | URL | ArrayBuffer | Uint8Array<ArrayBuffer>} [toolsWasm] As `wasm`, for traceconv_tools.wasm.
 * @property {string | URL} [worker] The URL of traceconv_bundle.js, on the page's origin. Node has no use for it.
 * @property {string | URL | ArrayBuffer | Uint8Array<ArrayBuffer>} [engineWasm] As `wasm`, for engine.wasm.
 * @property {string | URL} [engineWorker] As `worker`, for engine_bundle.js.
 * @property {string | URL | ArrayBuffer | Uint8Array<ArrayBuffer>} [symbolsWasm] As `wasm`, for traceconv_symbols.wasm.
 */

/** @type {Assets} */
export let assets = {};

/**
 * Says where the package's files are, for a bundler that does not ship them by itself. It holds for later jobs.
 * @param {Assets} given
 */
export function setAssets(given) {
  assets = {...given};
}
