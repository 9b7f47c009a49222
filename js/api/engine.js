import {Engine} from '../engine/client.js';
import {httpPipe} from '../engine/http-pipe.js';
import {WorkerLink} from '../engine/worker-link.js';

/**
 * @typedef {import('../engine/client.js').EngineOptions} EngineOptions
 * @typedef {import('../engine/query-result.js').Batch} Batch
 * @typedef {import('../engine/query-result.js').Cell} Cell
 * @typedef {import('../engine/query-result.js').QueryResult} QueryResult
 */

export {Engine};

/**
 * A SQL engine of your own, in a Worker or a worker thread that starts with the first call.
 * @param {EngineOptions} [options]
 */
export function openEngine(options) {
  return new Engine(() => {
    const link = new WorkerLink();
    return {...link.openPipe(), close: () => link.close()};
  }, options);
}

/**
 * The engine of `traceconv serve`.
 * @param {string | URL} [url]
 * @param {EngineOptions} [options]
 */
export const connectEngine = (url = 'http://127.0.0.1:9001', options) => new Engine(() => httpPipe(url), options);
