// Whole traces for the tests of the hosts, which care about a trace's size more than its content.
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import {bareName, schema} from '../../tools/trace-schema.js';
import {bytesField, encode, trace, varint} from './encode.js';
import {ROOT, tempFile} from './run.js';

export const SAMPLE_PATH = path.join(ROOT, 'samples/gallery.pftrace');
export const SAMPLE = fs.readFileSync(SAMPLE_PATH);

// Timestamps from here on are varints of one length, in which three bytes number the bundles.
const START_NS = 2 ** 42;
const BUNDLE_NS = 2 ** 21;
const EVENTS_PER_BUNDLE = 1000;

/** At least `bytes` of atrace slices in time order. Encoding one bundle and patching its times makes that quick. */
export function longTrace(bytes, sliceName = 'a slice of a long trace') {
  const times = Array.from({length: EVENTS_PER_BUNDLE}, (_, index) => START_NS + index * 2000);
  const event = times.map((timestamp, index) =>
    encode('FtraceEvent', {timestamp, pid: 7, print: {buf: index % 2 ? 'E|7\n' : `B|7|${sliceName}\n`}}),
  );
  const template = trace({ftrace_events: {cpu: 0, event}});
  let offset = 0;
  const offsets = times.map((time) => (offset = template.indexOf(varint(time), offset)));
  const bundles = Array.from({length: Math.ceil(bytes / template.length)}, (_, index) => {
    const bundle = Buffer.from(template);
    const number = varint(START_NS + index * BUNDLE_NS).readUIntLE(3, 3);
    for (const offset of offsets) bundle.writeUIntLE(number, offset + 3, 3);
    return bundle;
  });
  return Buffer.concat([trace({process_tree: {processes: {pid: 7, ppid: 1, cmdline: 'long'}}}), ...bundles]);
}

const PROFILE_KINDS = ['perf_sample', 'profile_packet', 'heap_graph'];

function withoutProfiles(bytes) {
  const type = schema.lookupType('TracePacket');
  const profiles = type.fieldsArray.filter((field) => PROFILE_KINDS.includes(bareName(field)));
  const kept = [];
  for (const reader = protobuf.Reader.create(bytes); reader.pos < bytes.length;) {
    reader.uint32();
    const packet = reader.bytes();
    const decoded = type.decode(packet);
    if (!profiles.some(({name}) => decoded[name])) kept.push(bytesField(1, packet));
  }
  return Buffer.concat(kept);
}

/** The sample without its profiles, which JSON and SQL do not hold in full, and so warn of. */
export const TIMELINE = withoutProfiles(SAMPLE);
export const TIMELINE_PATH = tempFile(TIMELINE);

/** The same, after the end of a slice that began before the recording. */
export const WITH_STRAY_END = Buffer.concat([
  trace({timestamp: 5, trusted_packet_sequence_id: 999, track_event: {type: 'TYPE_SLICE_END'}}),
  TIMELINE,
]);
