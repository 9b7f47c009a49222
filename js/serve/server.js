// The HTTP and WebSocket endpoints of `traceconv serve`, in front of one engine.
import {once} from 'node:events';
import http from 'node:http';
import {createRequire} from 'node:module';
import {messageOf, TraceconvError} from '../core/error.js';
import {Message} from '../engine/protobuf.js';
import {fatalErrorIn, MAX_REQUEST_BYTES, METHODS, requestFrame, resultsIn} from '../engine/rpc.js';
import {WorkerLink} from '../engine/worker-link.js';
import {refusalOf} from './access.js';

/** @import {Method} from '../engine/rpc.js' */
/** @import {Pipe} from '../engine/worker-link.js' */

/**
 * @typedef {object} ServerSettings
 * @property {number} port
 * @property {{origins: string[], hosts: string[]}} allowed
 * @property {(pipe: Pipe) => Promise<unknown>} prepare Gets each new engine first: at the start, and after a crash.
 * @property {(line: string) => void} log
 */

/** @type {typeof import('ws')} */
const {WebSocketServer} = createRequire(import.meta.url)('../../dist/websocket.cjs');

/** The paths whose body is a method's argument, and whose answer is its result. @type {Record<string, Method>} */
const METHOD_PATHS = {
  '/status': METHODS.status,
  '/notify_eof': METHODS.finalize,
  '/restore_initial_tables': METHODS.restore,
  '/query': METHODS.query,
  '/compute_metric': METHODS.metric,
};
const APPEND_ERROR_FIELD = 2;
const PIECE_BYTES = 1 << 20;

/** A body in pieces of a useful size, each with a buffer of its own. There is at least one. @param {AsyncIterable<Buffer>} body */
async function* piecesOf(body, pieceBytes = PIECE_BYTES) {
  /** @type {Buffer[]} */
  let chunks = [];
  let size = 0;
  for await (const chunk of body) {
    if (size >= pieceBytes) {
      yield new Uint8Array(Buffer.concat(chunks));
      [chunks, size] = [[], 0];
    }
    chunks.push(chunk);
    size += chunk.length;
  }
  yield new Uint8Array(Buffer.concat(chunks));
}

/** @param {http.IncomingMessage} request */
const pathOf = ({url = ''}) => url.split('?')[0];

/** Holds the engine, and replaces it if it has crashed. */
class Engines {
  #settings;
  /** @type {WorkerLink | undefined} */
  #link;
  /** @type {Promise<unknown> | undefined} */
  #preparing;
  /** All requests to /rpc are pieces of one stream. @type {Pipe | undefined} */
  #sharedPipe;
  #isClosed = false;

  /** @param {ServerSettings} settings */
  constructor(settings) {
    this.#settings = settings;
  }

  async ready() {
    if (!this.#link || (this.#link.failure && !this.#isClosed)) {
      if (this.#link) this.#settings.log(`${this.#link.failure?.message}; starting a new one`);
      this.#link = new WorkerLink();
      this.#sharedPipe = undefined;
      this.#preparing = this.#settings.prepare(this.#link.openPipe());
    }
    const link = this.#link;
    // Only the first to wait hears of a failure. Later ones get an engine without a trace.
    await this.#preparing?.finally(() => (this.#preparing = undefined));
    return link;
  }

  async sharedPipe() {
    const link = await this.ready();
    return (this.#sharedPipe ??= link.openPipe());
  }

  /** For a stream that is dead or was cut in the middle of a frame, and would spoil the next client's. */
  dropSharedPipe() {
    this.#sharedPipe?.close();
    this.#sharedPipe = undefined;
  }

  close() {
    this.#isClosed = true;
    this.#link?.close();
  }
}

/** @param {Engines} engines @param {http.IncomingMessage} request @param {AbortSignal} signal */
async function* answerRpc(engines, request, signal) {
  const pipe = await engines.sharedPipe();
  let [hasEnded, isDead] = [false, false];
  try {
    for await (const piece of piecesOf(request)) {
      for await (const frame of pipe.exchange(piece, signal)) {
        const fatalError = fatalErrorIn(frame);
        isDead ||= fatalError !== '' && !fatalError.endsWith('(ERR:rpc_seq)');
        yield frame;
      }
    }
    hasEnded = true;
  } finally {
    if (isDead || !hasEnded) engines.dropSharedPipe();
  }
}

/** @param {Pipe} pipe @param {http.IncomingMessage} request @param {AbortSignal} signal */
async function* answerParse(pipe, request, signal) {
  /** @type {Uint8Array} */
  let result = new Uint8Array();
  for await (const piece of piecesOf(request)) {
    if (new Message(result).text(APPEND_ERROR_FIELD)) continue;
    for await (result of resultsIn(METHODS.append, pipe.exchange(requestFrame(METHODS.append, piece), signal)));
  }
  yield result;
}

/** @param {Method} method @param {Pipe} pipe @param {http.IncomingMessage} request @param {AbortSignal} signal */
async function* answerMethod(method, pipe, request, signal) {
  // If there is a second piece, the first is already too much for a request.
  for await (const body of piecesOf(request, MAX_REQUEST_BYTES)) {
    yield* resultsIn(method, pipe.exchange(requestFrame(method, method.args ? body : undefined), signal));
  }
}

/** @param {Engines} engines @param {http.IncomingMessage} request @param {AbortSignal} signal */
async function* answer(engines, request, signal) {
  const path = pathOf(request);
  if (path === '/rpc') return yield* answerRpc(engines, request, signal);
  const pipe = (await engines.ready()).openPipe();
  try {
    yield* path === '/parse'
      ? answerParse(pipe, request, signal)
      : answerMethod(METHOD_PATHS[path], pipe, request, signal);
  } finally {
    pipe.close();
  }
}

/** @param {http.ServerResponse} response @param {number} status @param {string} text */
const sendText = (response, status, text) =>
  response
    .writeHead(status, {'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff'})
    .end(`${text}\n`);

/** @param {Engines} engines @param {ServerSettings} settings @param {http.IncomingMessage} request @param {http.ServerResponse} response */
async function serveRequest(engines, {allowed, log}, request, response) {
  const refusal = refusalOf(request.headers, allowed);
  if (refusal) {
    log(`refused: ${refusal}`);
    return sendText(response, 403, refusal);
  }
  response.setHeader('vary', 'origin').setHeader('cache-control', 'no-store');
  if (request.headers.origin) response.setHeader('access-control-allow-origin', request.headers.origin);
  if (request.method === 'OPTIONS' && request.headers['access-control-request-method']) {
    const allowance = {
      'access-control-allow-headers': '*',
      'access-control-allow-methods': '*',
      'access-control-allow-private-network': 'true',
    };
    return response.writeHead(204, allowance).end();
  }
  const paths = ['/rpc', '/parse', ...Object.keys(METHOD_PATHS)];
  if (!paths.includes(pathOf(request))) {
    return sendText(
      response,
      pathOf(request) === '/' ? 200 : 404,
      `traceconv's SQL engine answers at /websocket, ${paths.join(', ')}`,
    );
  }
  const hangUp = new AbortController();
  response.on('close', () => hangUp.abort());
  response.setHeader('content-type', 'application/x-protobuf');
  try {
    for await (const bytes of answer(engines, request, hangUp.signal)) {
      if (!response.write(bytes)) await once(response, 'drain', {signal: hangUp.signal});
    }
    response.end();
  } catch (error) {
    if (response.headersSent || hangUp.signal.aborted) return response.destroy();
    const isTooBig = error instanceof TraceconvError && error.code === 'OVER_LIMIT';
    const isUnreadable = messageOf(error) === 'RPC framing error';
    sendText(response, isTooBig ? 413 : isUnreadable ? 400 : 500, messageOf(error));
  }
}

/** Each socket is a pipe of its own. @param {Engines} engines @param {import('ws').WebSocket} socket */
function serveSocket(engines, socket) {
  const hangUp = new AbortController();
  const opening = engines.ready().then((link) => link.openPipe());
  const fail = () => socket.close(1011, 'the engine has failed');
  /** @type {Promise<unknown>} */
  let queue = opening.catch(fail);
  let queuedBytes = 0;

  /** @param {Uint8Array<ArrayBuffer>} requests */
  async function exchange(requests) {
    const {length} = requests;
    for await (const frame of (await opening).exchange(requests, hangUp.signal)) {
      await new Promise((resolve, reject) =>
        socket.send(frame, (error) => (error ? reject(error) : resolve(undefined))),
      );
    }
    queuedBytes -= length;
    if (queuedBytes <= MAX_REQUEST_BYTES) socket.resume();
  }

  socket.on('message', (data, isBinary) => {
    if (!isBinary) return socket.close(1003, 'the pipe takes binary messages');
    const requests = new Uint8Array(/** @type {Buffer} */ (data));
    queuedBytes += requests.length;
    if (queuedBytes > MAX_REQUEST_BYTES) socket.pause();
    queue = queue.then(() => exchange(requests)).catch(fail);
  });
  // The library closes the socket after an error.
  socket.on('error', () => {});
  socket.on('close', () => {
    hangUp.abort();
    opening.then((pipe) => pipe.close(), fail);
  });
}

/** Gives the server once it listens and its engine is prepared. @param {ServerSettings} settings */
export async function startServer(settings) {
  const engines = new Engines(settings);
  const sockets = new WebSocketServer({noServer: true, maxPayload: 2 * MAX_REQUEST_BYTES});
  // An upload lasts as long as the engine takes to read it.
  const server = http.createServer({requestTimeout: 0}, (request, response) =>
    serveRequest(engines, settings, request, response),
  );
  server.on('upgrade', (request, stream, head) => {
    const refusal = refusalOf(request.headers, settings.allowed);
    if (!refusal && pathOf(request) === '/websocket') {
      return sockets.handleUpgrade(request, stream, head, (socket) => serveSocket(engines, socket));
    }
    if (refusal) settings.log(`refused: ${refusal}`);
    stream.on('error', () => {});
    stream.end(`HTTP/1.1 ${refusal ? '403 Forbidden' : '404 Not Found'}\r\nconnection: close\r\n\r\n`, () =>
      stream.destroy(),
    );
  });
  function close() {
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
    engines.close();
  }
  try {
    await once(server.listen(settings.port, '127.0.0.1'), 'listening').catch((cause) => {
      const reason = cause.code === 'EADDRINUSE' ? 'it is in use' : messageOf(cause);
      throw new TraceconvError('IO', `cannot listen on port ${settings.port}: ${reason}`, {cause});
    });
    await engines.ready();
  } catch (error) {
    close();
    throw error;
  }
  return {port: /** @type {import('node:net').AddressInfo} */ (server.address()).port, close};
}
