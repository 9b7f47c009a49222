// The engine's side of a worker: it moves bytes between a port and the wasm module.
import {messageOf} from '../core/error.js';
import {field, joined} from './protobuf.js';

/** @import {Instance} from '../core/instance.js' */

/**
 * What a MessagePort is in a browser and in Node.
 * @typedef {{postMessage: (message: any, transfer?: any) => void, onmessage: ((event: any) => void) | null}} Port
 *
 * What our own client posts: requests for a pipe, that it has done with a pipe, or that it has taken a frame. It gets
 * the frames, and then `null`; or, in place of either, `{error}`, after which the engine is of no more use.
 * @typedef {{pipe: number, bytes?: Uint8Array} | 'taken'} Order
 */

/** How far the engine may run ahead of a client that reads slowly. */
const MAX_UNTAKEN_FRAMES = 8;

/** @param {Instance} core @param {() => boolean} shouldStop */
function createEngine(core, shouldStop) {
  core.shouldStop = shouldStop;
  return core._engine_create(...crypto.getRandomValues(new Uint32Array(2)));
}

/** @param {Instance} core @param {number} engine */
function createPipe(core, engine) {
  const pipe = core._pipe_create(engine);
  if (!pipe) throw new Error('Cannot enlarge memory: the engine has none spare');
  return pipe;
}

/** Each frame has a buffer of its own. @param {Instance} core @param {number} pipe @param {Uint8Array} requests */
function* responsesTo(core, pipe, requests) {
  const room = core._pipe_room(pipe, requests.length) >>> 0;
  if (room) {
    core.HEAPU8.set(requests, room);
    core._pipe_feed(pipe, requests.length);
  }
  while (core._pipe_next(pipe)) {
    const start = core._pipe_output(pipe) >>> 0;
    yield core.HEAPU8.slice(start, start + core._pipe_output_size(pipe));
  }
}

/** A Perfetto UI page: bytes each way, and nothing else. @param {Promise<Instance>} loading @param {Port} port */
export async function servePage(loading, port) {
  /** @param {unknown} error */
  function die(error) {
    port.onmessage = null;
    port.postMessage(joined(field(1, [field(5, messageOf(error))])));
  }
  try {
    const core = await loading;
    const engine = createEngine(core, () => false);
    const pipe = createPipe(core, engine);
    port.onmessage = ({data}) => {
      try {
        if (!(data instanceof Uint8Array)) throw new Error('RPC framing error: the message is not a Uint8Array');
        for (const frame of responsesTo(core, pipe, data)) port.postMessage(frame, [frame.buffer]);
      } catch (error) {
        die(error);
      }
    };
  } catch (error) {
    die(error);
  }
}

/**
 * Our own client, which sends no more requests until it has had the `null` for the last.
 * @param {Promise<Instance>} loading
 * @param {Port} port
 * @param {Int32Array} [stopFlag] In shared memory. While it is not 0, queries fail.
 */
export async function serveClient(loading, port, stopFlag) {
  /** @param {unknown} error */
  const die = (error) => void port.postMessage({error: messageOf(error)});
  const core = await loading.catch(die);
  if (!core) return;
  const engine = createEngine(core, () => stopFlag !== undefined && Atomics.load(stopFlag, 0) !== 0);
  /** @type {Map<number, number>} */
  const pipes = new Map();
  /** @type {Iterator<Uint8Array<ArrayBuffer>> | undefined} */
  let responses;
  let untakenFrames = 0;

  /** @param {Instance} core @param {Order} order */
  function obey(core, order) {
    if (order === 'taken') {
      untakenFrames--;
    } else if (order.bytes) {
      const pipe = pipes.get(order.pipe) ?? createPipe(core, engine);
      pipes.set(order.pipe, pipe);
      responses = responsesTo(core, pipe, order.bytes);
    } else if (pipes.has(order.pipe)) {
      core._pipe_destroy(pipes.get(order.pipe));
      pipes.delete(order.pipe);
    }
    while (responses && untakenFrames < MAX_UNTAKEN_FRAMES) {
      const {done, value} = responses.next();
      if (done) responses = undefined;
      else untakenFrames++;
      port.postMessage(done ? null : value, done ? [] : [value.buffer]);
    }
  }

  port.onmessage = ({data}) => {
    try {
      obey(core, data);
    } catch (error) {
      die(error);
    }
  };
}
