// The entry of a helper's worker thread.
import {parentPort, workerData} from 'node:worker_threads';
import {serveTasks} from '../core/helpers.js';

const port = /** @type {import('node:worker_threads').MessagePort} */ (parentPort);
const {default: glue} = await import(workerData.glueUrl);
port.on(
  'message',
  serveTasks(glue, (message, transfer) => port.postMessage(message, transfer)),
);
