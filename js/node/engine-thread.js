// The entry of the engine's worker thread.
import {parentPort, workerData} from 'node:worker_threads';
import {serveClient} from '../engine/inside.js';
import {loadInstance} from './host.js';

await serveClient(loadInstance('engine'), /** @type {any} */ (parentPort), workerData.stopFlag);
