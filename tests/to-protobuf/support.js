// Reads what the protobuf writer wrote as the format's rules say, without our own reader.
import assert from 'node:assert/strict';
import {schema} from '../../tools/trace-schema.js';
import {runEverywhere} from '../support/run.js';

const Trace = schema.lookupType('perfetto.protos.Trace');
const [BEGIN, END, INSTANT, COUNTER] = [1, 2, 3, 4];

export const packetsOf = (bytes) => Trace.toObject(Trace.decode(bytes), {longs: String}).packet;

function valueOf(annotation, strings) {
  const {dict_entries, array_values, string_value_iid, legacy_json_value, int_value} = annotation;
  if (dict_entries) return argsOf(dict_entries, strings);
  if (array_values) return array_values.map((item) => valueOf(item, strings));
  if (string_value_iid) return strings.debug_annotation_string_values.get(string_value_iid);
  if (legacy_json_value) return {json: legacy_json_value};
  if (int_value) return Number.isSafeInteger(Number(int_value)) ? Number(int_value) : BigInt(int_value);
  return annotation.string_value ?? annotation.double_value ?? annotation.bool_value;
}

const argsOf = (annotations = [], strings) =>
  Object.fromEntries(
    annotations.map((item) => [item.name ?? strings.debug_annotation_names.get(item.name_iid), valueOf(item, strings)]),
  );

/** Each track event with its time as a bigint, its texts, and its track's descriptor. */
function* eventsOf(packets, tracks) {
  let strings, now;
  for (const packet of packets) {
    if (packet.track_descriptor) tracks.set(packet.track_descriptor.uuid, packet.track_descriptor);
    if (packet.clock_snapshot) [strings, now] = [{}, BigInt(packet.clock_snapshot.clocks[0].timestamp)];
    const event = packet.track_event;
    if (!event) continue;
    for (const [table, entries] of Object.entries(packet.interned_data ?? {})) {
      for (const {iid, name, str} of entries) (strings[table] ??= new Map()).set(iid, name ?? String(str));
    }
    assert.equal(packet.timestamp_clock_id, undefined, 'events are in time order');
    now += BigInt(packet.timestamp);
    assert.ok(tracks.has(event.track_uuid), 'a track is described before it is used');
    yield {
      ...event,
      ts: now,
      name: event.name_iid && strings.event_names.get(event.name_iid),
      category: event.category_iids && strings.event_categories.get(event.category_iids[0]),
      args: argsOf(event.debug_annotations, strings),
      track: tracks.get(event.track_uuid),
    };
  }
}

/** `slices` has the instants too, with no `dur`. An unfinished slice has the `dur` -1. */
export function readTrace(bytes) {
  const packets = packetsOf(bytes);
  const tracks = new Map();
  const stacks = new Map();
  const [slices, samples, others] = [[], [], []];
  for (const event of eventsOf(packets, tracks)) {
    if (!stacks.has(event.track)) stacks.set(event.track, []);
    const stack = stacks.get(event.track);
    if (event.type === BEGIN || event.type === INSTANT) {
      slices.push(Object.assign(event, {depth: stack.length}, event.type === BEGIN && {dur: -1n}));
      if (event.type === BEGIN) stack.push(event);
    } else if (event.type === END) {
      const slice = stack.pop();
      Object.assign(slice, {dur: event.ts - slice.ts, end: event});
    } else {
      (event.type === COUNTER ? samples : others).push(event);
    }
  }
  /** Such as `1/2`, `1` or `1/2 > name`. */
  function pathOf({thread, process, name, parent_uuid}) {
    if (thread || process) return thread ? `${thread.pid}/${thread.tid}` : `${process.pid}`;
    return parent_uuid ? `${pathOf(tracks.get(parent_uuid))} > ${name}` : name;
  }
  const show = ({name, ts, dur, depth, track}) =>
    `${'.'.repeat(depth)}${name} @${ts}${dur === undefined ? '' : `+${dur}`} on ${pathOf(track)}`;
  return {packets, tracks: [...tracks.values()], slices, samples, others, pathOf, shown: slices.map(show)};
}

/** `input` is text, or what JSON makes it. `counters` is all that the report may count. */
export async function toProtobuf(input, {counters = {}, ...options} = {}) {
  const bytes = Buffer.from(typeof input === 'string' ? input : JSON.stringify(input));
  const {output, report, error} = await runEverywhere(bytes, {mode: 'pftrace', ...options});
  assert.equal(error, undefined);
  assert.deepEqual(report.counters, counters);
  return {output, report, ...readTrace(output)};
}

/** A JSON event of thread 1/2, at a time in nanoseconds. */
export const event = (ph, ns, name, more) => ({ph, ts: ns / 1000, name, pid: 1, tid: 2, ...more});
export const whole = (start, end, name, more) => event('X', start, name, {dur: (end - start) / 1000, ...more});
