// Small sources for the tests of merging. Times are in microseconds.
import * as p from '../convert/packets.js';
import {toJson} from '../convert/support.js';
import {trace} from '../support/encode.js';

/** One slice on the thread of process `pid`. Every such trace has the same uuids, sequence and flow id. */
export const sliceOn = (name, start, end, {pid = 10, machine_id} = {}) =>
  [
    p.cleared({track_descriptor: {uuid: 2, process: {pid, process_name: 'app'}}}),
    p.onSequence({track_descriptor: {uuid: 1, thread: {pid, tid: pid}}}),
    p.onSequence({timestamp: p.us(start), track_event: {type: 1, track_uuid: 1, name, flow_ids: 7}}),
    p.onSequence({timestamp: p.us(end), track_event: {type: 2, track_uuid: 1}}),
  ].map((packet) => ({...packet, machine_id}));

/** `readings` are by clock id. */
export const clocks = (readings, primary_trace_clock) =>
  p.onSequence({
    clock_snapshot: {
      primary_trace_clock,
      clocks: Object.entries(readings).map(([id, time]) => ({clock_id: Number(id), timestamp: p.us(time)})),
    },
  });

export const A = trace(sliceOn('a', 1, 5));
export const B = trace(sliceOn('b', 2, 9));

export const jsonOf = (traceEvents, more) => JSON.stringify({traceEvents, ...more});
export const complete = (name, ts, dur, more) => ({
  ph: 'X',
  name,
  cat: '',
  pid: 10,
  tid: 10,
  ts,
  dur,
  args: {},
  ...more,
});
export const manifestOf = (files, more) => [
  'm.json',
  JSON.stringify({perfetto_manifest: {version: 1, files, ...more}}),
];

/** Converts to JSON. `slices` are such as `a @1+4 in app [a.pftrace]`. */
export async function merged(input, options) {
  const result = await toJson(input, options);
  const all = result.document.traceEvents;
  const nameOf = (pid) => all.find((event) => event.name === 'process_name' && event.pid === pid)?.args.name;
  const slices = all
    .filter(({ph}) => ph === 'X')
    .map(({name, ts, dur, pid}) => `${name} @${ts}+${dur} in ${nameOf(pid)}`);
  return {...result, all, slices: slices.sort()};
}

export const GUESS = {placed_by_guess: 1};
