// A pipe to the engine of a server, through its path /rpc.
import {messageOf, TraceconvError} from '../core/error.js';
import {chunksOf} from '../core/sources.js';

/** @param {string | URL} server @returns {import('./worker-link.js').Pipe} */
export function httpPipe(server) {
  const url = new URL('rpc', server);
  const hangUp = new AbortController();
  return {
    async *exchange(body) {
      /** @type {ReturnType<typeof chunksOf> | undefined} */
      let chunks;
      try {
        const headers = {'content-type': 'application/x-protobuf'};
        const response = await fetch(url, {method: 'POST', headers, body, signal: hangUp.signal});
        if (!response.ok || !response.body) throw new Error(`HTTP status ${response.status}`);
        chunks = chunksOf(response.body);
        for (let chunk; (chunk = await chunks.next());) yield chunk;
      } catch (cause) {
        const reason = messageOf(/** @type {Error} */ (cause).cause ?? cause);
        throw new TraceconvError('IO', `cannot talk to ${url}: ${reason}`, {cause});
      } finally {
        chunks?.close();
      }
    },
    close: () => hangUp.abort(),
  };
}
