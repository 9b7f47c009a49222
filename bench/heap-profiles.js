// Makes big heap profiles, shaped like those of heapprofd and of ART. The same arguments give the same bytes.
//   node bench/heap-profiles.js dumps MEGABYTES OUT
//   node bench/heap-profiles.js graph OBJECTS CHAIN_LENGTH OUT
import fs from 'node:fs';
import {fileURLToPath} from 'node:url';
import {schema} from '../tools/trace-schema.js';
import {numbersOf, WireWriter} from './wire-writer.js';

/** @param {string} name @returns {Record<string, number>} */
const artFieldsOf = (name) =>
  Object.fromEntries(schema.lookupType(`com.android.art.tracing.${name}`).fieldsArray.map(({name, id}) => [name, id]));

const [Trace, Packet, Interned, Text, Mapping, Frame, Callstack, Profile, Dump, Sample, Snapshot, Clock, BuiltinClock] =
  [
    ...['Trace', 'TracePacket', 'InternedData', 'InternedString', 'Mapping', 'Frame', 'Callstack', 'ProfilePacket'],
    ...[
      'ProfilePacket.ProcessHeapSamples',
      'ProfilePacket.HeapSample',
      'ClockSnapshot',
      'ClockSnapshot.Clock',
      'BuiltinClock',
    ],
  ].map(numbersOf);
const [Graph, HeapObject, HeapType, Root] = ['HeapGraph', 'HeapGraphObject', 'HeapGraphType', 'HeapGraphRoot'].map(
  artFieldsOf,
);
const HEAP_GRAPH = Packet['.com.android.art.tracing.ArtHeapGraphTracePacket.heap_graph'];

export const PID = 4200;
export const FIRST_DUMP_NS = 1_000_000_000;
const DUMP_EVERY_NS = 1_000_000_000;
const DUMPS = 20;
export const LAST_DUMP_NS = FIRST_DUMP_NS + (DUMPS - 1) * DUMP_EVERY_NS;

/** Both recorders start a new packet at about this size. */
const PACKET_BYTES = 400_000;
const LIBRARIES = ['/system/lib64/libc.so', '/system/lib64/libhwui.so', '/apex/com.android.art/lib64/libart.so'];
const APP_CODE = ['/data/app/com.example.app-1/base.apk', '/data/app/com.example.app-1/oat/arm64/base.odex'];
const FUNCTIONS = 20_000;
const FRAMES = 60_000;
const [MIN_DEPTH, MAX_DEPTH] = [20, 80];
/** What a stack costs: its definition, and its samples in half of the dumps on average. */
const BYTES_PER_STACK = 337;

/** A linear congruential generator of whole numbers below a limit. */
function randomSource() {
  let state = 1;
  return (/** @type {number} */ limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

class TraceFile {
  out = new WireWriter(4 * PACKET_BYTES);
  #fd;

  /** @param {string} file */
  constructor(file) {
    this.#fd = fs.openSync(file, 'w');
  }

  /** @param {() => unknown} writeContent */
  packet(writeContent) {
    this.out.open(Trace.packet).uint(Packet.trusted_packet_sequence_id, 2);
    writeContent();
    fs.writeFileSync(this.#fd, this.out.close().take());
  }

  /**
   * Writes `count` items, in as many packets as they need.
   * @param {number} count @param {(index: number) => unknown} writeItem @param {(writeItems: () => void) => unknown} wrap
   */
  spread(count, writeItem, wrap) {
    for (let index = 0; index < count;) {
      const writeItems = () => {
        while (index < count && this.out.size < PACKET_BYTES) writeItem(index++);
      };
      this.packet(() => wrap(writeItems));
    }
  }

  /** @param {number} field @param {number} iid @param {string} text */
  text(field, iid, text) {
    this.out.open(field).uint(Text.iid, iid).string(Text.str, text).close();
  }

  close() {
    fs.closeSync(this.#fd);
  }
}

/**
 * A process that is dumped twenty times. Each dump has new stacks, which branch off earlier ones, and repeats the old.
 * @param {string} file @param {number} bytes
 */
export function writeHeapDumps(file, bytes) {
  const trace = new TraceFile(file);
  const {out} = trace;
  const random = randomSource();
  /** @param {number} count @param {(index: number) => unknown} writeItem */
  const intern = (count, writeItem) =>
    trace.spread(count, writeItem, (writeItems) => {
      out.open(Packet.interned_data);
      writeItems();
      out.close();
    });

  trace.packet(() => {
    out.uint(Packet.incremental_state_cleared, 1).open(Packet.clock_snapshot);
    for (const clock of [BuiltinClock.BUILTIN_CLOCK_BOOTTIME, BuiltinClock.BUILTIN_CLOCK_MONOTONIC_COARSE])
      out.open(Snapshot.clocks).uint(Clock.clock_id, clock).uint(Clock.timestamp, 1).close();
    out.close();
  });
  const paths = [...LIBRARIES, ...APP_CODE];
  intern(paths.length, (index) => {
    trace.text(Interned.mapping_paths, index + 1, paths[index].slice(1));
    trace.text(Interned.build_ids, index + 1, `build id number ${index}...`);
    out.open(Interned.mappings).uint(Mapping.iid, index + 1);
    out
      .uint(Mapping.build_id, index + 1)
      .uint(Mapping.path_string_ids, index + 1)
      .close();
  });
  intern(FUNCTIONS, (index) => {
    const owner = `Widget${index}`;
    const isNative = index % paths.length < LIBRARIES.length;
    const name = isNative ? `_ZN7example${owner.length}${owner}6updateEPKvm` : `com.example.${owner}.update`;
    trace.text(Interned.function_names, index + 1, name);
  });
  intern(FRAMES, (index) => {
    out
      .open(Interned.frames)
      .uint(Frame.iid, index + 1)
      .uint(Frame.function_name_id, (index % FUNCTIONS) + 1);
    out
      .uint(Frame.mapping_id, (index % paths.length) + 1)
      .uint(Frame.rel_pc, 0x1000 + 24 * index)
      .close();
  });

  const newPerDump = Math.ceil(bytes / BYTES_PER_STACK / DUMPS);
  const stacks = [Array.from({length: 40}, () => 1 + random(FRAMES))];
  const allocations = new Uint32Array(newPerDump * DUMPS);
  let packetIndex = 0;
  for (let dump = 0; dump < DUMPS; dump++) {
    const time = FIRST_DUMP_NS + dump * DUMP_EVERY_NS;
    intern(newPerDump, () => {
      const frames = stacks[random(stacks.length)].slice(0, -1 - random(8)).slice(0, MAX_DEPTH);
      for (let added = random(8); added >= 0 || frames.length < MIN_DEPTH; added--) frames.push(1 + random(FRAMES));
      out.open(Interned.callstacks).uint(Callstack.iid, stacks.push(frames) - 1);
      for (const frame of frames) out.uint(Callstack.frame_ids, frame);
      out.close();
    });
    /** @param {number} index */
    const writeSample = (index) => {
      if (!allocations[index] || random(4) === 0) allocations[index] += 1 + random(8);
      const [count, size] = [allocations[index], 4096 * (1 + (index % 16))];
      out.open(Dump.samples).uint(Sample.callstack_id, index + 1);
      out.uint(Sample.self_allocated, count * size).uint(Sample.self_freed, (count >> 1) * size);
      out
        .uint(Sample.alloc_count, count)
        .uint(Sample.free_count, count >> 1)
        .close();
    };
    /** @param {number} isContinued @returns {(writeItems?: () => void) => void} */
    const wrap = (isContinued) => (writeItems) => {
      out.uint(Packet.timestamp, time).open(Packet.profile_packet);
      out.uint(Profile.index, packetIndex++).uint(Profile.continued, isContinued).open(Profile.process_dumps);
      out.uint(Dump.pid, PID).uint(Dump.timestamp, time).string(Dump.heap_name, 'libc.malloc');
      writeItems?.();
      out.close().close();
    };
    trace.spread(stacks.length - 1, writeSample, wrap(1));
    trace.packet(wrap(0));
  }
  trace.close();
}

const CLASSES = 5000;
const FIELDS = 4;
const ROOTS = 1000;
const ROOT_JNI_GLOBAL = 1;
const KIND_NORMAL = 1;

/**
 * A graph of a linked list, and of objects that form a tree with cross references. All are reachable.
 * @param {string} file @param {number} objects @param {number} chainLength
 */
export function writeHeapGraph(file, objects, chainLength) {
  const trace = new TraceFile(file);
  const {out} = trace;
  const random = randomSource();
  const idOf = (/** @type {number} */ index) => 0x12c00000 + 32 * index;
  const treeSize = objects - chainLength;
  let packetIndex = 0;
  /** @param {number} isContinued @returns {(writeItems: () => void) => void} */
  const wrap = (isContinued) => (writeItems) => {
    out.uint(Packet.timestamp, FIRST_DUMP_NS).open(HEAP_GRAPH).uint(Graph.pid, PID);
    out.uint(Graph.index, packetIndex++).uint(Graph.continued, isContinued);
    writeItems();
    out.close();
  };
  /** @param {number} index */
  const writeObject = (index) => {
    const isLink = index >= treeSize;
    const children = [0, 1, 2].map((child) => ROOTS + 3 * index + child).filter((child) => child < treeSize);
    const targets = isLink ? [index + 1].filter((next) => next < objects) : [...children, random(index + 1)];
    out.open(Graph.objects).uint(index ? HeapObject.id_delta : HeapObject.id, index ? 32 : idOf(0));
    out.uint(HeapObject.type_id, isLink ? 1 : 2 + random(1 + random(CLASSES - 1)));
    for (const target of targets) out.uint(HeapObject.reference_object_id, idOf(target));
    out.close();
  };
  /** @param {number} index */
  const writeType = (index) => {
    out
      .open(Graph.types)
      .uint(HeapType.id, index + 1)
      .uint(HeapType.kind, KIND_NORMAL)
      .uint(HeapType.object_size, 32);
    out.string(HeapType.class_name, index ? `com.example.Model${index}` : 'java.util.LinkedList$Node');
    for (let field = 1; field <= FIELDS; field++) out.uint(HeapType.reference_field_id, field);
    out.close();
  };
  trace.spread(objects, writeObject, wrap(1));
  trace.spread(CLASSES, writeType, wrap(1));
  trace.packet(() =>
    wrap(0)(() => {
      for (let field = 1; field <= FIELDS; field++)
        trace.text(Graph.field_names, field, `com.example.Model.field${field}`);
      out.open(Graph.roots).uint(Root.root_type, ROOT_JNI_GLOBAL).uint(Root.object_ids, idOf(treeSize));
      for (let root = 0; root < ROOTS; root++) out.uint(Root.object_ids, idOf(root));
      out.close();
    }),
  );
  trace.close();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [kind, ...args] = process.argv.slice(2);
  if (kind === 'dumps') writeHeapDumps(args[1], Number(args[0]) * 1e6);
  else writeHeapGraph(args[2], Number(args[0]), Number(args[1]));
}
