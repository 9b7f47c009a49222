// Short ways to write the packets of small traces. Times are in microseconds, as in the outputs.

export const us = (time) => Math.round(time * 1000);

// ---- Kernel events

export const kernelEvent = (time, pid, payload) => ({timestamp: us(time), pid, ...payload});
export const marker = (time, tid, text) => kernelEvent(time, tid, {print: {buf: `${text}\n`}});
export const bundle = (cpu, event, more) => ({ftrace_events: {cpu, event, ...more}});
export const processTree = (time, processes, threads) => ({timestamp: us(time), process_tree: {processes, threads}});
export const schedSwitch = (time, prev_pid, next_pid, more) =>
  kernelEvent(time, prev_pid, {sched_switch: {prev_pid, next_pid, ...more}});

// ---- Track events

export const BOOTTIME = 6;
export const MONOTONIC = 3;
export const REALTIME = 1;

export const onSequence = (packet, sequence = 1) => ({trusted_packet_sequence_id: sequence, ...packet});
export const cleared = (packet, sequence) => onSequence({sequence_flags: 1, ...packet}, sequence);
export const snapshot = (...clocks) =>
  onSequence({
    clock_snapshot: {clocks: clocks.map(([clock_id, time, more]) => ({clock_id, timestamp: us(time), ...more}))},
  });

/** A descriptor, on a sequence of its own so that it gives no events a thread. */
export const track = (uuid, more) => onSequence({track_descriptor: {uuid, ...more}}, 99);
export const threadTrack = (uuid, pid, tid, more) => track(uuid, {thread: {pid, tid, ...more}});
export const processTrack = (uuid, pid, more) => track(uuid, {process: {pid, ...more}});

/** Starts sequence 1 as that of thread 10/11. */
export const ON_THREAD = cleared({track_descriptor: {uuid: 1, thread: {pid: 10, tid: 11}}});

export const event = (time, track_event, more) => onSequence({timestamp: us(time), track_event, ...more});
const ofType = (type) => (time, name, more) => event(time, {type, name, ...more});
export const begin = ofType('TYPE_SLICE_BEGIN');
export const end = ofType('TYPE_SLICE_END');
export const instant = ofType('TYPE_INSTANT');
export const counter = (time, track_uuid, counter_value) =>
  event(time, {type: 'TYPE_COUNTER', track_uuid, counter_value});
export const legacy = (time, phase, name, legacyFields, more) =>
  event(time, {name, legacy_event: {phase: phase.charCodeAt(0), ...legacyFields}, ...more});

/** The tables of `interned_data`, on sequence 1. */
export const interned = (interned_data) => onSequence({interned_data});
/** Entries with the iids 1, 2 and so on. */
export const table = (key, ...values) => values.map((value, index) => ({iid: index + 1, [key]: value}));

function annotationValue(value) {
  if (Array.isArray(value)) return {array_values: value.map(annotationValue)};
  if (typeof value === 'object') return {dict_entries: annotationsOf(value)};
  return {[{string: 'string_value', number: 'int_value', boolean: 'bool_value'}[typeof value]]: value};
}
const annotationsOf = (object) => Object.entries(object).map(([name, value]) => ({name, ...annotationValue(value)}));

/** The fields of an event that give it these args. */
export const withArgs = (object) => ({debug_annotations: annotationsOf(object)});
