// The entry of the engine's worker thread.
import {parentPort, workerData} from 'node:worker_threads';
import {loadInstance} from '../node/host.js';
import {serveClient} from './inside.js';

await serveClient(loadInstance('engine'), /** @type {any} */ (parentPort), workerData.stopFlag);
