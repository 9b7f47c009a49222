// What the engine's client needs from a browser.
import {newWorker} from '../core/new-worker.js';

export {portableSource as sourceOf} from '../core/sources.js';

/** @param {(message: any) => void} onMessage @returns {import('../engine/worker-link.js').EngineWorker} */
export function startEngineWorker(onMessage) {
  // The paths are relative to dist/traceconv.js. Bundlers recognise exactly this form, and ship the files.
  const worker = newWorker(new URL('./engine_bundle.js', import.meta.url));
  const wasmUrl = new URL('./engine.wasm', import.meta.url).href;
  const {port1: port, port2: clientPort} = new MessageChannel();
  port.onmessage = ({data}) => onMessage(data);
  worker.onerror = ({message}) => onMessage({error: message ?? 'cannot load the worker, engine_bundle.js'});
  worker.postMessage({clientPort, wasmUrl}, [clientPort]);
  return {
    post: (order, transfer = []) => port.postMessage(order, transfer),
    terminate() {
      port.close();
      worker.terminate();
    },
  };
}
