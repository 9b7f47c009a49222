// The paths are relative to dist/traceconv.js, into which this file is bundled. Bundlers such as Vite recognise
// exactly the form in which they are written, and ship the files.
import {assets} from '../core/assets.js';
import {newWorker} from '../core/new-worker.js';

export const startWorker = () => newWorker(assets.worker ?? new URL('./traceconv_bundle.js', import.meta.url));

/** The URL of each `assets.wasm` that was given as bytes. @type {WeakMap<object, string>} */
const blobUrls = new WeakMap();

export function wasmUrl() {
  const {wasm = new URL('./traceconv.wasm', import.meta.url)} = assets;
  if (typeof wasm === 'string' || wasm instanceof URL) return new URL(wasm, location.href).href;
  if (!blobUrls.has(wasm)) blobUrls.set(wasm, URL.createObjectURL(new Blob([wasm], {type: 'application/wasm'})));
  return blobUrls.get(wasm);
}
