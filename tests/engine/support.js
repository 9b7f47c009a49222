// Speaks the engine's RPC for the tests, with protobufjs and not with our own client.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import {servePage} from '../../js/engine/inside.js';
import {loadInstance} from '../../js/node/host.js';
import {bytesField, encode} from '../support/encode.js';
import {ROOT} from '../support/run.js';

const NATIVE = process.env.TRACECONV_ENGINE_NATIVE ?? path.join(ROOT, 'build/sanitized/engine-native');
const {root} = protobuf.parse(fs.readFileSync(path.join(ROOT, 'protos/rpc.proto'), 'utf8'), {keepCase: true});
const {values: METHOD} = root.resolveAll().lookupEnum('Method');

export const ENDLESS = 'with recursive n(i) as (select 1 union all select i + 1 from n)';

export const encodeAs = (type, message) => encode(root.lookupType(type), message);

export function decodeAs(typeName, bytes) {
  const type = root.lookupType(typeName);
  return type.toObject(type.decode(bytes), {longs: BigInt, enums: String});
}

export const frame = (message) => bytesField(1, encodeAs('Message', message));
export const request = (method, args) => ({request: METHOD[method], ...args});
export const append = (bytes) => request('APPEND_TRACE_DATA', {append_trace_data: bytes});
export const FINALIZE = request('FINALIZE_TRACE_DATA');
export const STATUS = request('GET_STATUS');
export const load = (bytes) => [append(bytes), FINALIZE];
export const query = (sql, args) => request('QUERY_STREAMING', {query_args: {sql_query: sql, ...args}});

/** Numbers the requests from 0. */
export const stream = (...requests) => Buffer.concat(requests.flat().map((message, seq) => frame({seq, ...message})));

/** Each frame's bytes, with its message. */
export function framesIn(bytes) {
  const frames = [];
  for (const reader = protobuf.Reader.create(bytes); reader.pos < bytes.length;) {
    const start = reader.pos;
    assert.equal(reader.uint32(), 0x0a);
    const message = decodeAs('Message', reader.bytes());
    frames.push({bytes: bytes.subarray(start, reader.pos), message});
  }
  return frames;
}

/** Without what differs from run to run. */
export const responsesIn = (bytes) =>
  framesIn(bytes).map(({message}) => {
    if (message.query_result) assert.equal(typeof message.query_result.elapsed_time_ms, 'number');
    delete message.query_result?.elapsed_time_ms;
    return message;
  });

export function runNative(bytes, ...args) {
  const {status, stdout, stderr} = spawnSync(NATIVE, args.map(String), {input: bytes, maxBuffer: Infinity});
  assert.deepEqual({status, stderr: String(stderr)}, {status: 0, stderr: ''}, 'the sanitizers have nothing to say');
  return stdout;
}

export async function runWasm(bytes, chunkBytes = bytes.length) {
  const frames = [];
  const port = {postMessage: (frame) => frames.push(frame)};
  await servePage(loadInstance('engine'), port);
  for (let at = 0; at < bytes.length; at += chunkBytes) port.onmessage({data: bytes.subarray(at, at + chunkBytes)});
  return Buffer.concat(frames);
}

/** Replays a stream whole, in odd chunks and byte by byte, in wasm and natively; checks that all agree. */
export async function replay(bytes) {
  const responses = responsesIn(await runWasm(bytes));
  assert.deepEqual(responsesIn(await runWasm(bytes, 1)), responses, 'in wasm, byte by byte');
  assert.deepEqual(responsesIn(runNative(bytes, 37)), responses, 'natively, in odd chunks');
  return responses;
}

/** The rows of QueryResults. Integers become numbers where that is exact. */
export function rowsIn(results) {
  const width = results[0].column_names?.length;
  const cells = results
    .flatMap(({batch}) => batch)
    .flatMap(({cells = [], varint_cells, float64_cells, blob_cells, string_cells = ''}) => {
      const lists = {
        CELL_VARINT: varint_cells?.map((value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value)),
        CELL_FLOAT64: float64_cells,
        CELL_STRING: String(string_cells).split('\0'),
        CELL_BLOB: blob_cells,
      };
      const taken = {CELL_VARINT: 0, CELL_FLOAT64: 0, CELL_STRING: 0, CELL_BLOB: 0};
      assert.equal(cells.length % (width ?? 1), 0, 'a batch holds whole rows');
      return cells.map((type) => (type === 'CELL_NULL' ? null : lists[type][taken[type]++]));
    });
  return Array.from({length: cells.length / width}, (_, row) => cells.slice(row * width, (row + 1) * width));
}

/** For each query among the responses, its rows or its error. */
export function answersIn(responses) {
  const answers = [];
  let results = [];
  for (const {query_result: result} of responses.filter(({query_result}) => query_result)) {
    results.push(result);
    if (!result.batch[0].is_last_batch) continue;
    answers.push(result.error ?? rowsIn(results));
    results = [];
  }
  return answers;
}

/** Loads a trace in wasm and natively, and gives the answer to each query. */
export async function ask(trace, ...queries) {
  const bytes = stream(
    load(trace),
    queries.map((sql) => query(sql)),
  );
  const responses = responsesIn(await runWasm(bytes));
  assert.deepEqual(responsesIn(runNative(bytes, 4099)), responses, 'natively');
  assert.deepEqual(responses[1].finalize_data_result, {});
  return answersIn(responses);
}

/** Takes pairs of a query and its rows or its error. */
export async function check(input, ...pairs) {
  const answers = await ask(input, ...pairs.map(([sql]) => sql));
  pairs.forEach(([sql, rows], index) => assert.deepEqual(answers[index], rows, sql));
}
