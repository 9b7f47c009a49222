// The messages of protos/rpc.proto, from the client's side.
import {TraceconvError} from '../core/error.js';
import {field, joined, malformed, Message, Reader, textOf} from './protobuf.js';

/**
 * Integers are bigints, so that all 64 bits are exact; only REAL values are numbers.
 * @typedef {null | bigint | number | string | Uint8Array} Cell
 * @typedef {{number: number, args: number, result: number}} Method With the fields of its argument and result, or 0.
 */

/** @satisfies {Record<string, Method>} */
export const METHODS = {
  append: {number: 1, args: 101, result: 201},
  finalize: {number: 2, args: 0, result: 212},
  finalizeAndReport: {number: 2, args: 1000, result: 212},
  query: {number: 3, args: 103, result: 203},
  metric: {number: 5, args: 105, result: 205},
  restore: {number: 7, args: 0, result: 0},
  status: {number: 10, args: 0, result: 210},
  reset: {number: 11, args: 107, result: 0},
};

export const MAX_REQUEST_BYTES = 64 << 20;

const FRAME_TAG = 0x0a;
const RPC = {request: 2, response: 3, invalidRequest: 4, fatalError: 5};
const BATCH = {types: 1, varints: 2, doubles: 3, blobs: 4, strings: 5};
const CELL = {null: 1, varint: 2, double: 3, string: 4, blob: 5, textInBlob: 100};

/**
 * Its `seq` is 0, which an engine always accepts. We wait for each answer, so there is no order to check.
 * @param {Method} method @param {Uint8Array | Uint8Array[][]} [args]
 */
export function requestFrame(method, args) {
  const frame = joined(field(1, [field(RPC.request, method.number), args ? field(method.args, args) : []]));
  if (frame.length > MAX_REQUEST_BYTES) throw new TraceconvError('OVER_LIMIT', 'the request is over 64 MiB');
  return frame;
}

/** Where the first frame's message lies, if its length has arrived. @param {Uint8Array} bytes */
function placeOfMessage(bytes) {
  if (bytes.length && bytes[0] !== FRAME_TAG) throw malformed();
  if (!bytes.subarray(1).some((byte) => byte < 0x80)) return undefined;
  const reader = new Reader(bytes);
  reader.take(1);
  const size = reader.number();
  return {start: reader.at, end: reader.at + size};
}

/** The messages of a response stream that is cut anywhere. @param {AsyncIterable<Uint8Array>} chunks */
async function* messagesIn(chunks) {
  /** @type {Uint8Array[]} */
  let held = [];
  let heldBytes = 0;
  let neededBytes = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes < neededBytes) continue;
    let rest = held.length > 1 ? joined(held) : chunk;
    let place;
    for (; (place = placeOfMessage(rest)) && place.end <= rest.length; rest = rest.subarray(place.end)) {
      yield new Message(rest.subarray(place.start, place.end));
    }
    held = rest.length ? [rest] : [];
    heldBytes = rest.length;
    neededBytes = place?.end ?? 0;
  }
  if (heldBytes) throw malformed();
}

/** @param {Uint8Array} frame A whole one. */
export const fatalErrorIn = (frame) => new Message(frame).message(1).text(RPC.fatalError);

/**
 * The result in each response to one request, as bytes.
 * @param {Method} method @param {AsyncIterable<Uint8Array>} chunks
 */
export async function* resultsIn(method, chunks) {
  let hasAnswer = false;
  for await (const response of messagesIn(chunks)) {
    const fatalError = response.text(RPC.fatalError);
    if (fatalError) throw new TraceconvError('ENGINE', fatalError);
    if (response.number(RPC.response) !== method.number || response.number(RPC.invalidRequest)) throw malformed();
    hasAnswer = true;
    yield response.bytes(method.result);
  }
  if (!hasAnswer) throw malformed();
}

/** @param {Message} batch A CellsBatch. @param {number} columnCount @returns {Cell[][]} */
export function rowsOf(batch, columnCount) {
  const types = batch.bytes(BATCH.types);
  if (types.length && (!columnCount || types.length % columnCount)) throw malformed();
  const varints = new Reader(batch.bytes(BATCH.varints));
  const {buffer, byteOffset, length} = batch.bytes(BATCH.doubles);
  const doubles = new DataView(buffer, byteOffset, length);
  const strings = textOf(batch.bytes(BATCH.strings)).split('\0');
  const blobs = batch.all(BATCH.blobs);
  let [doubleCount, stringCount, blobCount] = [0, 0, 0];

  /** @param {number} type */
  function cellOf(type) {
    if (type === CELL.varint) return varints.int64();
    if (type === CELL.string) return strings[stringCount++];
    if (type === CELL.double) return doubles.getFloat64(8 * doubleCount++, true);
    if (type === CELL.blob) return new Uint8Array(blobs[blobCount++]);
    if (type === CELL.textInBlob) return textOf(blobs[blobCount++].subarray(0, -1));
    if (type === CELL.null) return null;
    throw malformed();
  }

  const rows = [];
  for (let at = 0; at < types.length;) {
    const row = new Array(columnCount);
    for (let column = 0; column < columnCount; column++) row[column] = cellOf(types[at++]);
    rows.push(row);
  }
  return rows;
}
