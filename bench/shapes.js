// Traces of shapes that recorded ones lack, each of which could make some table or search grow faster than the input.
import fs from 'node:fs';
import {numbersOf, WireWriter} from './wire-writer.js';

const [Trace, Packet, Event, Type, Track, Thread] = [
  'Trace',
  'TracePacket',
  'TrackEvent',
  'TrackEvent.Type',
  'TrackDescriptor',
  'ThreadDescriptor',
].map(numbersOf);
const FLUSH_BYTES = 1 << 20;
const STACK_DEPTH = 512;
const THREADS_PER_PROCESS = 100;

/** @param {WireWriter} out @param {number} time */
const openPacket = (out, time) =>
  out
    .open(Trace.packet)
    .uint(Packet.trusted_packet_sequence_id, 1)
    .uint(Packet.timestamp, 1e12 + time * 1000);

/** @param {WireWriter} out @param {number} tid Also the uuid of its track. */
function thread(out, tid) {
  openPacket(out, 0).open(Packet.track_descriptor).uint(Track.uuid, tid).open(Track.thread);
  out.uint(Thread.pid, tid - ((tid - 1) % THREADS_PER_PROCESS)).uint(Thread.tid, tid);
  out.string(Thread.thread_name, `thread ${tid}`).close().close().close();
}

/** @param {WireWriter} out @param {number} time @param {{type?: number, tid?: number, name?: string, flow?: number}} fields */
function event(out, time, {type = Type.TYPE_INSTANT, tid = 1, name = 'event', flow}) {
  openPacket(out, time)
    .open(Packet.track_event)
    .uint(Event.type, type)
    .uint(Event.track_uuid, tid)
    .string(Event.name, name);
  if (flow) out.fixed64(Event.flow_ids, flow);
  out.close().close();
}

/**
 * @typedef {object} Shape
 * @property {string} name
 * @property {string} title What `count` counts.
 * @property {number} count
 * @property {(out: WireWriter, index: number, count: number) => void} write Writes one item.
 */

/** @type {Shape[]} */
export const SHAPES = [
  {
    name: 'threads',
    title: 'named threads',
    count: 100_000,
    write(out, index) {
      thread(out, index + 1);
      event(out, index, {tid: index + 1});
    },
  },
  {
    name: 'names',
    title: 'distinct names',
    count: 1e6,
    write: (out, index) => event(out, index, {name: `name ${index}`}),
  },
  {
    name: 'stacks',
    title: `events in stacks ${STACK_DEPTH} deep`,
    count: 1e6,
    write(out, index) {
      const isRising = index % (2 * STACK_DEPTH) < STACK_DEPTH;
      event(out, index, {type: isRising ? Type.TYPE_SLICE_BEGIN : Type.TYPE_SLICE_END});
    },
  },
  {
    name: 'flows',
    title: 'open flows',
    count: 1e6,
    write: (out, index) => event(out, index, {flow: 1 + ((index * 7919) % 2 ** 31)}),
  },
  {
    name: 'reversed',
    title: 'events in reverse time order',
    count: 1e6,
    write: (out, index, count) => event(out, count - index, {}),
  },
];

/** @param {string} file @param {Shape} shape @param {number} count */
export function writeShape(file, shape, count) {
  const out = new WireWriter(2 * FLUSH_BYTES);
  fs.writeFileSync(file, '');
  thread(out, 1);
  for (let index = 0; index < count; index++) {
    shape.write(out, index, count);
    if (out.size >= FLUSH_BYTES || index === count - 1) fs.appendFileSync(file, out.take());
  }
}
