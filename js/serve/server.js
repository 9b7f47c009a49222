// The HTTP and WebSocket endpoints of `traceconv serve`, in front of one engine.
import {once} from 'node:events';
import http from 'node:http';
import {createRequire} from 'node:module';
import {finished} from 'node:stream/promises';
import {messageOf, TraceconvError} from '../core/error.js';
import {Message} from '../engine/protobuf.js';
import {fatalErrorIn, MAX_REQUEST_BYTES, METHODS, requestFrame, resultsIn} from '../engine/rpc.js';
import {refusalOf} from './access.js';
import {Outbox, StallError} from './outbox.js';
import {SharedEngine} from './shared-engine.js';

/** @import {Method} from '../engine/rpc.js' */
/** @import {Pipe} from '../engine/worker-link.js' */

/**
 * @typedef {{port: number, allowed: {origins: string[], hosts: string[]}}} Address
 * @typedef {Address & import('./shared-engine.js').EngineSettings} ServerSettings
 */

/** @type {typeof import('ws')} */
const {WebSocketServer} = createRequire(import.meta.url)('../../dist/websocket.cjs');

/** The paths whose body is a method's argument, and whose answer is its result. @type {Record<string, Method>} */
const METHOD_PATHS = {
  '/notify_eof': METHODS.finalize,
  '/restore_initial_tables': METHODS.restore,
  '/query': METHODS.query,
  '/compute_metric': METHODS.metric,
};
const PATHS = ['/rpc', '/parse', '/status', ...Object.keys(METHOD_PATHS)];
const APPEND_ERROR_FIELD = 2;
const PIECE_BYTES = 1 << 20;

/** A body in pieces of a useful size, each with a buffer of its own. There is at least one. @param {http.IncomingMessage} request */
async function* piecesOf(request, pieceBytes = PIECE_BYTES) {
  /** @type {Buffer[]} */
  let chunks = [];
  let size = 0;
  // Leaving the loop early must not close the connection, which has yet to carry the answer.
  for await (const chunk of request.iterator({destroyOnReturn: false})) {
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

/** @param {SharedEngine} engine @param {http.IncomingMessage} request @param {AbortSignal} signal */
async function* answerRpc(engine, request, signal) {
  const pipe = await engine.sharedPipe();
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
    if (isDead || !hasEnded) engine.dropSharedPipe();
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

/** @param {SharedEngine} engine @param {http.IncomingMessage} request @param {AbortSignal} signal */
async function* answer(engine, request, signal) {
  const path = pathOf(request);
  if (path === '/rpc') return yield* answerRpc(engine, request, signal);
  if (path === '/status') return yield* [await engine.status()];
  const pipe = await engine.openPipe();
  try {
    yield* path === '/parse'
      ? answerParse(pipe, request, signal)
      : answerMethod(METHOD_PATHS[path], pipe, request, signal);
  } finally {
    pipe.close();
  }
}

/** A connection that closes with some of the request unread is reset, and the client never sees the answer. @param {http.IncomingMessage} request */
const skipRestOf = (request) => finished(request.resume()).catch(() => {});

/** @param {http.ServerResponse} response @param {number} status @param {string} text */
async function sendText(response, status, text) {
  await skipRestOf(response.req);
  response
    .writeHead(status, {'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff'})
    .end(`${text}\n`);
}

/** @param {SharedEngine} engine @param {ServerSettings} settings @param {http.IncomingMessage} request @param {http.ServerResponse} response */
async function serveRequest(engine, {allowed, log}, request, response) {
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
  if (!PATHS.includes(pathOf(request))) {
    return sendText(
      response,
      pathOf(request) === '/' ? 200 : 404,
      `traceconv's SQL engine answers at /websocket, ${PATHS.join(', ')}`,
    );
  }
  const hangUp = new AbortController();
  response.on('close', () => hangUp.abort());
  response.setHeader('content-type', 'application/x-protobuf');
  const outbox = new Outbox((bytes, onSent) => response.write(bytes, onSent), engine.areOthersWaiting, hangUp.signal);
  let hasAnswered = false;
  try {
    for await (const bytes of answer(engine, request, hangUp.signal)) {
      hasAnswered = true;
      await outbox.put(bytes);
    }
    await Promise.all([skipRestOf(request), outbox.flushed()]);
    response.end();
  } catch (error) {
    if (error instanceof StallError) log(error.message);
    if (hasAnswered || hangUp.signal.aborted) return response.destroy();
    const isTooBig = error instanceof TraceconvError && error.code === 'OVER_LIMIT';
    const isUnreadable = messageOf(error) === 'RPC framing error';
    await sendText(response, isTooBig ? 413 : isUnreadable ? 400 : 500, messageOf(error));
  }
}

/** Each socket is a pipe of its own. @param {SharedEngine} engine @param {ServerSettings} settings @param {import('ws').WebSocket} socket */
function serveSocket(engine, {log}, socket) {
  const hangUp = new AbortController();
  const opening = engine.openPipe();
  const outbox = new Outbox((frame, onSent) => socket.send(frame, onSent), engine.areOthersWaiting, hangUp.signal);
  /** @param {unknown} error */
  function fail(error) {
    if (error instanceof StallError) {
      log(error.message);
      socket.terminate();
    } else {
      void outbox.flushed().then(() => socket.close(1011, 'the engine has failed'));
    }
  }
  /** @type {Promise<unknown>} */
  let queue = opening.catch(fail);
  let queuedBytes = 0;

  /** @param {Uint8Array<ArrayBuffer>} requests */
  async function exchange(requests) {
    const {length} = requests;
    for await (const frame of (await opening).exchange(requests, hangUp.signal)) await outbox.put(frame);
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
  const engine = new SharedEngine(settings);
  const sockets = new WebSocketServer({noServer: true, maxPayload: 2 * MAX_REQUEST_BYTES});
  // An upload lasts as long as the engine takes to read it.
  const server = http.createServer({requestTimeout: 0}, (request, response) =>
    serveRequest(engine, settings, request, response),
  );
  server.on('upgrade', (request, stream, head) => {
    const refusal = refusalOf(request.headers, settings.allowed);
    if (!refusal && pathOf(request) === '/websocket') {
      return sockets.handleUpgrade(request, stream, head, (socket) => serveSocket(engine, settings, socket));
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
    engine.close();
  }
  try {
    await once(server.listen(settings.port, '127.0.0.1'), 'listening').catch((cause) => {
      const reason = cause.code === 'EADDRINUSE' ? 'it is in use' : messageOf(cause);
      throw new TraceconvError('IO', `cannot listen on port ${settings.port}: ${reason}`, {cause});
    });
    await engine.ready();
  } catch (error) {
    close();
    throw error;
  }
  return {port: /** @type {import('node:net').AddressInfo} */ (server.address()).port, close};
}
