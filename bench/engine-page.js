// Runs in the benchmark's page. It talks to either engine as a Perfetto UI page does, so both get the same requests.
import {Mailbox} from '../js/core/mailbox.js';
import {field, Message} from '../js/engine/protobuf.js';
import {METHODS, requestFrame, resultsIn, rowsOf} from '../js/engine/rpc.js';

/** As the UI cuts a file. */
const SLICE_BYTES = 32 << 20;
const REPEATS = 5;

/** @param {string} bundle @param {Record<string, string>} queries */
export async function measure(bundle, queries) {
  const trace = /** @type {File} */ (document.querySelector('input')?.files?.[0]);
  const started = performance.now();
  const {port1: port, port2} = new MessageChannel();
  const mailbox = new Mailbox();
  port.onmessage = ({data}) => mailbox.put(data);
  new Worker(bundle).postMessage(port2, [port2]);

  async function* chunks() {
    for (;;) yield await mailbox.take();
  }

  /** @param {import('../js/engine/rpc.js').Method} method @param {Uint8Array | Uint8Array[][]} [args] */
  async function* call(method, args) {
    const frame = requestFrame(method, args);
    port.postMessage(frame, [frame.buffer]);
    for await (const bytes of resultsIn(method, chunks())) {
      const result = new Message(bytes);
      const error = result.text(method === METHODS.finalize ? 1 : 2);
      if (error) throw new Error(error);
      yield result;
    }
  }

  /** @param {string} sql */
  async function query(sql) {
    const start = performance.now();
    let [columnCount, rowCount] = [0, 0];
    for await (const result of call(METHODS.query, [field(1, sql)])) {
      columnCount ||= result.all(1).length;
      rowCount += rowsOf(result.message(3), columnCount).length;
      if (result.message(3).number(6)) break;
    }
    return {ms: performance.now() - start, rowCount};
  }

  for (let at = 0; at < trace.size; at += SLICE_BYTES) {
    await call(METHODS.append, new Uint8Array(await trace.slice(at, at + SLICE_BYTES).arrayBuffer())).next();
  }
  await call(METHODS.finalize).next();
  await query('select count(*) from trace_bounds');
  const loadMs = performance.now() - started;

  const timings = [];
  for (const [name, sql] of Object.entries(queries)) {
    const first = await query(sql);
    const laterMs = [];
    while (laterMs.length < REPEATS) laterMs.push((await query(sql)).ms);
    timings.push({
      name,
      rowCount: first.rowCount,
      firstMs: first.ms,
      laterMs: laterMs.sort((a, b) => a - b)[REPEATS >> 1],
    });
  }
  return {loadMs, timings};
}
