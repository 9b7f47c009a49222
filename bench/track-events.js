// Makes a TrackEvent trace of any size, shaped like those of Perfetto's SDK: a sequence for each thread, written in
// interleaved chunks, with interned names, state clears, incremental clocks and thread time, args, flows and counters.
// The same size gives the same bytes.
//   node bench/track-events.js MEGABYTES OUT
import fs from 'node:fs';
import {fileURLToPath} from 'node:url';
import {numbersOf, WireWriter} from './wire-writer.js';

const [Trace, Packet, Event, Type, Track, Annotation, Interned, Named, Snapshot, Clock, Counter] = [
  ...['Trace', 'TracePacket', 'TrackEvent', 'TrackEvent.Type', 'TrackDescriptor', 'DebugAnnotation', 'InternedData'],
  ...['EventName', 'ClockSnapshot', 'ClockSnapshot.Clock', 'CounterDescriptor'],
].map(numbersOf);
const [Process, Thread, Defaults, EventDefaults, CounterType, BuiltinClock] = [
  ...['ProcessDescriptor', 'ThreadDescriptor', 'TracePacketDefaults', 'TrackEventDefaults'],
  ...['CounterDescriptor.BuiltinCounterType', 'BuiltinClock'],
].map(numbersOf);

const PROCESSES = ['Browser', 'GPU Process', 'Renderer', 'Network Service'];
const THREADS = ['Main', 'IO', 'Compositor', 'Worker 1', 'Worker 2', 'Worker 3'];
const CATEGORIES = ['toplevel', 'ipc', 'gpu', 'layout', 'net', 'input', 'script', 'storage'];
const CLASSES = ['TaskQueue', 'LayerTree', 'Document', 'Socket', 'Scheduler', 'Heap', 'Decoder', 'Cache', 'Frame'];
const METHODS = ['Run', 'Update', 'Commit', 'Flush', 'Read', 'Write', 'Dispatch', 'Prepare', 'Draw', 'Sweep', 'Notify'];
const NAMES = CLASSES.flatMap((owner) => METHODS.map((method) => `${owner}::${method}`));
const ARG_NAMES = ['id', 'url', 'ratio', 'options', 'is_cached', 'state'];
const STATES = ['idle', 'waiting for "vsync"', 'running', 'préchargé'];

const CLEARS_STATE = 1;
const NEEDS_STATE = 2;
const INCREMENTAL_CLOCK = 64;
const START_NS = 3_600_000_000_000;
/** Each thread in turn writes this much time. */
const CHUNK_NS = 5_000_000;
const CLEAR_EVERY_NS = 100_000_000;
const MAX_DEPTH = 8;
const WRITE_BYTES = 1 << 20;

/** What the threads share. */
class Recording {
  out = new WireWriter(2 * WRITE_BYTES);
  counts = {begins: 0, ends: 0, instants: 0, counters: 0};
  lastFlow = 0;
  /** Flows begun in this round of chunks, and in the round before, which may now end. @type {number[][]} */
  flows = [[], []];
  #state = 0x2545f491;

  /** From 0 to `limit` - 1, by xorshift. @param {number} limit */
  random(limit) {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 1) % limit;
  }
}

class Sequence {
  #ns = START_NS;
  #clearedNs = -Infinity;
  #depth = 0;
  #threadNs = 0;
  #writtenThreadNs = 0;
  /** For each table of InternedData, the iid of each text. @type {Map<string, number>[]} */
  #iids = [];
  /** Entries that the current packet must bring. @type {[number, number, string][]} */
  #newEntries = [];

  /** @param {Recording} recording @param {number} process @param {number} thread */
  constructor(recording, process, thread) {
    this.recording = recording;
    this.out = recording.out;
    this.pid = 1000 * (process + 1);
    this.tid = this.pid + thread;
    this.names = {process: PROCESSES[process], thread: THREADS[thread]};
    const uuid = (/** @type {number} */ id, /** @type {number} */ kind) => (id * 4 + kind) * 0x9e3779b1;
    this.tracks = {
      process: uuid(this.pid, 0),
      thread: uuid(this.tid, 1),
      threadTime: uuid(this.tid, 2),
      counter: uuid(this.tid, 3),
    };
  }

  /** @param {number} flags */
  #openPacket(flags) {
    return this.out
      .open(Trace.packet)
      .uint(Packet.trusted_packet_sequence_id, this.tid)
      .uint(Packet.sequence_flags, flags);
  }

  /** @param {number} uuid @param {number} [parent] */
  #openTrack(uuid, parent) {
    this.#openPacket(0).open(Packet.track_descriptor).uint(Track.uuid, uuid);
    return parent ? this.out.uint(Track.parent_uuid, parent) : this.out;
  }

  #clear() {
    const {out, tracks, pid, tid, names} = this;
    this.#clearedNs = this.#ns;
    this.#iids = [];
    this.#writtenThreadNs = 0;
    this.#openPacket(CLEARS_STATE).open(Packet.trace_packet_defaults);
    out.uint(Defaults.timestamp_clock_id, INCREMENTAL_CLOCK).open(Defaults.track_event_defaults);
    out.uint(EventDefaults.track_uuid, tracks.thread).uint(EventDefaults.extra_counter_track_uuids, tracks.threadTime);
    out.close().close().open(Packet.clock_snapshot);
    out
      .open(Snapshot.clocks)
      .uint(Clock.clock_id, BuiltinClock.BUILTIN_CLOCK_BOOTTIME)
      .uint(Clock.timestamp, this.#ns)
      .close();
    out.open(Snapshot.clocks).uint(Clock.clock_id, INCREMENTAL_CLOCK).uint(Clock.timestamp, this.#ns);
    out.uint(Clock.is_incremental, 1).close().close().close();

    this.#openTrack(tracks.process).open(Track.process).uint(Process.pid, pid);
    out.string(Process.process_name, names.process).close().close().close();
    this.#openTrack(tracks.thread, tracks.process).open(Track.thread).uint(Thread.pid, pid).uint(Thread.tid, tid);
    out.string(Thread.thread_name, names.thread).close().close().close();
    this.#openTrack(tracks.threadTime, tracks.thread).open(Track.counter).uint(Counter.is_incremental, 1);
    out.uint(Counter.type, CounterType.COUNTER_THREAD_TIME_NS).close().close().close();
    this.#openTrack(tracks.counter, tracks.process).string(Track.name, `${names.thread} queue`);
    out.open(Track.counter).close().close().close();
  }

  /** @param {number} table @param {string} text */
  #intern(table, text) {
    const iids = (this.#iids[table] ??= new Map());
    if (!iids.has(text)) {
      iids.set(text, iids.size + 1);
      this.#newEntries.push([table, iids.size, text]);
    }
    return iids.get(text) ?? 0;
  }

  /** @param {string} name */
  #writeArg(name, field = Event.debug_annotations) {
    const {out, recording} = this;
    out.open(field).uint(Annotation.name_iid, this.#intern(Interned.debug_annotation_names, name));
    if (name === 'id') out.uint(Annotation.uint_value, recording.random(1e6));
    if (name === 'url') out.string(Annotation.string_value, `https://example.com/assets/${recording.random(1e9)}.js`);
    if (name === 'ratio') out.double(Annotation.double_value, recording.random(1000) / 1000);
    if (name === 'is_cached') out.uint(Annotation.bool_value, recording.random(2));
    if (name === 'options') for (const key of ['id', 'is_cached']) this.#writeArg(key, Annotation.dict_entries);
    if (name === 'state') {
      const state = STATES[recording.random(STATES.length)];
      out.uint(Annotation.string_value_iid, this.#intern(Interned.debug_annotation_string_values, state));
    }
    out.close();
  }

  #writeNameArgsAndFlow() {
    const {out, recording} = this;
    // The product of two draws makes a few names common and most rare.
    const index = Math.floor((recording.random(NAMES.length) * recording.random(NAMES.length)) / NAMES.length);
    out.uint(Event.category_iids, this.#intern(Interned.event_categories, CATEGORIES[index % CATEGORIES.length]));
    out.uint(Event.name_iid, this.#intern(Interned.event_names, NAMES[index]));
    for (let arg = 0; arg < index % 4; arg++) this.#writeArg(ARG_NAMES[(index + arg) % ARG_NAMES.length]);
    const [begun, mayEnd] = recording.flows;
    const draw = recording.random(20);
    if (draw < 2) {
      out.fixed64(Event.flow_ids, ++recording.lastFlow);
      begun.push(recording.lastFlow);
    } else if (draw === 2 && mayEnd.length) {
      out.fixed64(Event.terminating_flow_ids, mayEnd.pop() ?? 0);
    }
  }

  /** @param {keyof Recording['counts']} kind */
  #writeEvent(kind) {
    const {out, recording} = this;
    const deltaNs = 200 + recording.random(40_000);
    this.#ns += deltaNs;
    this.#threadNs += this.#depth ? deltaNs >> 1 : 0;
    recording.counts[kind]++;
    this.#openPacket(NEEDS_STATE).uint(Packet.timestamp, deltaNs).open(Packet.track_event);
    if (kind === 'counters') {
      out.uint(Event.type, Type.TYPE_COUNTER).uint(Event.track_uuid, this.tracks.counter);
      out.uint(Event.counter_value, recording.random(500));
    } else {
      const type =
        kind === 'begins' ? Type.TYPE_SLICE_BEGIN : kind === 'ends' ? Type.TYPE_SLICE_END : Type.TYPE_INSTANT;
      out.uint(Event.type, type).uint(Event.extra_counter_values, this.#threadNs - this.#writtenThreadNs);
      this.#writtenThreadNs = this.#threadNs;
      this.#depth += Number(kind === 'begins') - Number(kind === 'ends');
      if (kind !== 'ends') this.#writeNameArgsAndFlow();
    }
    out.close();
    if (this.#newEntries.length) {
      out.open(Packet.interned_data);
      for (const [table, iid, text] of this.#newEntries.splice(0))
        out.open(table).uint(Named.iid, iid).string(Named.name, text).close();
      out.close();
    }
    out.close();
  }

  /** @param {number} endNs */
  writeChunk(endNs) {
    if (this.#ns - this.#clearedNs > CLEAR_EVERY_NS) this.#clear();
    while (this.#ns < endNs) {
      const draw = this.recording.random(20);
      if (draw < 2) this.#writeEvent(draw ? 'instants' : 'counters');
      else this.#writeEvent(this.recording.random(MAX_DEPTH) < this.#depth ? 'ends' : 'begins');
    }
  }

  endSlices() {
    while (this.#depth) this.#writeEvent('ends');
  }
}

/**
 * Writes `size` bytes and up to 200 KB more. Returns how many events of each kind that made.
 * @param {string} file @param {number} size
 */
export function writeTrackEvents(file, size) {
  const recording = new Recording();
  const {out} = recording;
  const sequences = PROCESSES.flatMap((_, process) =>
    THREADS.map((_, thread) => new Sequence(recording, process, thread)),
  );
  const fd = fs.openSync(file, 'w');
  try {
    for (let written = 0, endNs = START_NS + CHUNK_NS; written + out.size < size; endNs += CHUNK_NS) {
      for (const sequence of sequences) sequence.writeChunk(endNs);
      recording.flows = [[], recording.flows[0]];
      if (out.size < WRITE_BYTES) continue;
      written += out.size;
      fs.writeFileSync(fd, out.take());
    }
    for (const sequence of sequences) sequence.endSlices();
    fs.writeFileSync(fd, out.take());
  } finally {
    fs.closeSync(fd);
  }
  return recording.counts;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [megabytes, file] = process.argv.slice(2);
  if (file && Number(megabytes) > 0) {
    console.log(writeTrackEvents(file, Number(megabytes) * 1e6));
  } else {
    console.error('usage: node bench/track-events.js MEGABYTES OUT');
    process.exitCode = 1;
  }
}
