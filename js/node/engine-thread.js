// The entry of the engine's worker thread.
import {parentPort, workerData} from 'node:worker_threads';
import {setAssets} from '../core/assets.js';
import {serveClient} from '../engine/inside.js';
import {loadInstance} from './host.js';

setAssets({engineWasm: workerData.engineWasm});
await serveClient(loadInstance('engine'), /** @type {any} */ (parentPort), workerData.stopFlag);
