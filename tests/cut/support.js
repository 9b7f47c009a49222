// Cuts and splits traces, and looks at the results: as packets, and in our SQL engine.
import assert from 'node:assert/strict';
import {finishJob} from '../../js/core/job.js';
import {startJob} from '../../js/node/host.js';
import {schema} from '../../tools/trace-schema.js';
import {answersIn, load, query, responsesIn, runWasm, stream} from '../engine/support.js';
import {trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';

const Trace = schema.lookupType('perfetto.protos.Trace');

/** Extensions go by their bare names. */
const withBareNames = (packet) =>
  Object.fromEntries(Object.entries(packet).map(([key, value]) => [key.split('.').pop(), value]));

export const packetsIn = (bytes) =>
  Trace.toObject(Trace.decode(bytes), {longs: Number, bytes: Buffer}).packet.map(withBareNames);

/** `[timestamp, payload]` for each packet of a kind. */
export const payloadsIn = (bytes, kind) =>
  packetsIn(bytes).flatMap((packet) => (packet[kind] ? [[packet.timestamp, packet[kind]]] : []));

export const span = (from, to) => ({from: `@${from}`, to: `@${to}`});

/** Cuts these packets, in wasm and natively. */
export async function cut(packets, options) {
  const {output, error} = await runEverywhere(trace(packets), {mode: 'pftrace', ...options});
  assert.equal(error, undefined);
  return output;
}

/** Gives the bytes of each piece, and the report. */
export async function split(input, options) {
  const files = [];
  const report = await finishJob(
    startJob(input, {mode: 'split', ...options}, {module: 'traceconv_tools'}),
    ({kind, bytes}) => {
      if (kind === 'file') files.push([]);
      else files.at(-1).push(Buffer.from(bytes));
    },
  );
  return {pieces: files.map((chunks) => Buffer.concat(chunks)), report};
}

/** The rows of each query. */
export async function ask(bytes, ...queries) {
  const answers = answersIn(
    responsesIn(
      await runWasm(
        stream(
          load(bytes),
          queries.map((sql) => query(sql)),
        ),
      ),
    ),
  );
  for (const answer of answers) assert.ok(Array.isArray(answer), answer);
  return answers;
}

export const SLICES = 'select ts, dur, name, depth from slice order by ts, depth, name';

export const bundle = (cpu, ...event) => ({ftrace_events: {cpu, event}});
export const marker = (timestamp, pid, text) => ({timestamp, pid, print: {buf: `${text}\n`}});
export const change = (timestamp, prev, next, prev_state = 1) => ({
  timestamp,
  pid: prev,
  sched_switch: {
    ...{prev_comm: `task${prev}`, prev_pid: prev, prev_prio: 120, prev_state},
    ...{next_comm: `task${next}`, next_pid: next, next_prio: 120},
  },
});
