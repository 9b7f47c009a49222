// The paths are relative to dist/traceconv.js, into which this file is bundled. Bundlers such as Vite recognise
// exactly the form in which they are written, and ship the files.
import {assets} from '../core/assets.js';
import {blobOf, isBytes} from '../core/kinds.js';
import {newWorker} from '../core/new-worker.js';

/** The URL of each wasm module that was given as bytes. @type {WeakMap<object, string>} */
const blobUrls = new WeakMap();

/** @param {string | URL | ArrayBuffer | Uint8Array} wasm */
function urlOf(wasm) {
  if (!isBytes(wasm)) return new URL(wasm, location.href).href;
  if (!blobUrls.has(wasm)) blobUrls.set(wasm, URL.createObjectURL(blobOf(wasm, {type: 'application/wasm'})));
  return blobUrls.get(wasm);
}

export const startWorker = () => newWorker(assets.worker ?? new URL('./traceconv_bundle.js', import.meta.url));
export const wasmUrl = () => urlOf(assets.wasm ?? new URL('./traceconv.wasm', import.meta.url));

export const newEngineWorker = () => newWorker(assets.engineWorker ?? new URL('./engine_bundle.js', import.meta.url));
export const engineWasmUrl = () => urlOf(assets.engineWasm ?? new URL('./engine.wasm', import.meta.url));

/** Undefined in a bundle that does not know its own URL. The worker then looks beside itself. */
export function symbolsWasmUrl() {
  if (assets.symbolsWasm) return urlOf(assets.symbolsWasm);
  return import.meta.url ? new URL('./traceconv_symbols.wasm', import.meta.url).href : undefined;
}

/** The same for the module of the modes that a viewer does not need. */
export function toolsWasmUrl() {
  if (assets.toolsWasm) return urlOf(assets.toolsWasm);
  return import.meta.url ? new URL('./traceconv_tools.wasm', import.meta.url).href : undefined;
}
