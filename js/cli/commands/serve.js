import {once} from 'node:events';
import {printable} from '../../core/printable.js';
import {Engine} from '../../engine/client.js';
import {UsageError} from '../command.js';
import {loadNamed} from '../engine-load.js';

/** @param {string} text */
function portOf(text) {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new UsageError('--port must be a number from 0 to 65535');
  return Number(text);
}

/** @param {string} text */
function originOf(text) {
  const origin = URL.canParse(text) ? new URL(text).origin : 'null';
  if (origin === 'null') throw new UsageError(`--allow-origin must be like http://localhost:8000, not '${text}'`);
  return origin;
}

/** @type {import('../command.js').Command} */
export const command = {
  summary: "Serve the SQL engine on loopback, with the HTTP and WebSocket endpoints of Perfetto's trace processor",
  operands: '[IN]',
  flags: {
    port: {short: 'p', value: 'PORT', help: 'the port to listen on; 0 picks a free one (default 9001)'},
    'allow-origin': {value: 'ORIGIN', multiple: true, help: 'also answer pages of this origin'},
    'allow-host': {value: 'NAME', multiple: true, help: 'also answer requests for this host name, as from a proxy'},
  },
  async run([inputName], {port = '9001', allowOrigin = [], allowHost = []}, signal) {
    // Only here, so that --help does not need the WebSocket library.
    const {startServer} = await import('../../serve/server.js');
    /** @type {string | undefined} */
    let nextInput = inputName;
    const server = await startServer({
      port: portOf(port),
      allowed: {origins: allowOrigin.map(originOf), hosts: allowHost},
      log: (line) => console.error(printable(line)),
      async prepare(pipe) {
        const name = nextInput;
        if (name === '-') nextInput = undefined;
        if (name !== undefined) await loadNamed(new Engine(() => pipe), name, signal);
        pipe.close();
      },
    });
    console.error(`Listening on http://127.0.0.1:${server.port}`);
    if (!signal.aborted) await once(signal, 'abort');
    server.close();
  },
};
