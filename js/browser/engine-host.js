// What the engine's client needs from a browser.
import {severalSource} from '../core/several-inputs.js';
import {portableSource} from '../core/sources.js';
import {engineWasmUrl, newEngineWorker} from './assets.js';

/** @param {import('../core/types.js').Input} input */
export const sourceOf = (input) => (Array.isArray(input) ? severalSource(input) : portableSource(input));

/** @param {(message: any) => void} onMessage @returns {import('../engine/worker-link.js').EngineWorker} */
export function startEngineWorker(onMessage) {
  const worker = newEngineWorker();
  const {port1: port, port2: clientPort} = new MessageChannel();
  port.onmessage = ({data}) => onMessage(data);
  worker.onerror = ({message}) => onMessage({error: message ?? 'cannot load the worker, engine_bundle.js'});
  worker.postMessage({clientPort, wasmUrl: engineWasmUrl()}, [clientPort]);
  return {
    post: (order, transfer = []) => port.postMessage(order, transfer),
    terminate() {
      port.close();
      worker.terminate();
    },
  };
}
