// What the engine's client needs from Node.
import {fileURLToPath} from 'node:url';
import {Worker} from 'node:worker_threads';
import {assets} from '../core/assets.js';
import {messageOf} from '../core/error.js';

export {sourceOf} from './source.js';

/** @param {(message: any) => void} onMessage @returns {import('../engine/worker-link.js').EngineWorker} */
export function startEngineWorker(onMessage) {
  const stopFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  // A URL cannot be sent to a thread.
  const engineWasm = assets.engineWasm instanceof URL ? fileURLToPath(assets.engineWasm) : assets.engineWasm;
  const workerData = {stopFlag, engineWasm};
  // Some of the caller's flags, such as --input-type, would stop a thread from starting.
  const worker = new Worker(new URL('./engine-thread.js', import.meta.url), {workerData, execArgv: []});
  worker.on('message', onMessage);
  worker.on('error', (error) => onMessage({error: messageOf(error)}));
  return {
    post: (order, transfer) => worker.postMessage(order, transfer),
    terminate: () => void worker.terminate(),
    keepAlive: (isNeeded) => (isNeeded ? worker.ref() : worker.unref()),
    stopQueries: (shouldStop) => void Atomics.store(stopFlag, 0, Number(shouldStop)),
  };
}
