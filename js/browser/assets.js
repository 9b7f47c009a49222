// The paths are relative to dist/traceconv.js, into which this file is bundled. Bundlers such as Vite recognise
// exactly these two forms, and ship the files.

export const startWorker = () => new Worker(new URL('./traceconv_bundle.js', import.meta.url));

export const wasmUrl = () => new URL('./traceconv.wasm', import.meta.url).href;
