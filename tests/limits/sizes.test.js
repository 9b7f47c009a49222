// The limits that take big inputs, and inputs made to exhaust a converter. All run within 1 GB and 10 s.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {numbersOf, WireWriter} from '../../bench/wire-writer.js';
import * as p from '../convert/packets.js';
import {bytesField, encode, trace, varint} from '../support/encode.js';
import {runCapped} from './support.js';

const MIB = 2 ** 20;
const [Packet, Event] = ['TracePacket', 'TrackEvent'].map(numbersOf);
const [FIRST, LAST] = ['first', 'last'].map((name) => trace(p.instant(1, name)));

function assertAccepted({status, stderr}) {
  assert.deepEqual({status, stderr}, {status: 0, stderr: ''});
}

function assertRefused({status, stderr}, message) {
  assert.equal(status, 1, stderr);
  assert.match(stderr, message);
  assert.equal(stderr.trim().split('\n').length, 1);
}

/** The bytes of `count` items, each of at most 32 bytes. */
function repeated(count, write) {
  const out = new WireWriter(count * 32);
  for (let index = 0; index < count; index++) write(out, index);
  return out.take();
}

/** Zeros, as gzip members. */
function zeros(size) {
  return Buffer.concat([
    ...Array(Math.floor(size / MIB)).fill(zlib.gzipSync(Buffer.alloc(MIB))),
    zlib.gzipSync(Buffer.alloc(size % MIB)),
  ]);
}

/** The start of a packet of `size` bytes, which is one unknown field, and the number of zeros that complete it. */
function paddedPacket(size) {
  const padding = size - 6;
  return [Buffer.concat([Buffer.from([0x0a]), varint(size), varint(2000 * 8 + 2), varint(padding)]), padding];
}

const WITH_PADDING = {names: ['first', 'last'], stderr: 'Warning: Not converted: 1 field 2000\n'};

function namesIn(input) {
  const {status, stdout, stderr} = runCapped('json', input, {wantsOutput: true});
  assert.equal(status, 0, stderr);
  return {names: JSON.parse(stdout).traceEvents.map(({name}) => name), stderr};
}

test('a packet may have 128 MiB, and a bigger one ends the good part', () => {
  const around = (size) => {
    const [head, padding] = paddedPacket(size);
    return Buffer.concat([zlib.gzipSync(Buffer.concat([FIRST, head])), zeros(padding), zlib.gzipSync(LAST)]);
  };
  assert.deepEqual(namesIn(around(128 * MIB)), WITH_PADDING);
  const {names, stderr} = namesIn(around(128 * MIB + 1));
  assert.deepEqual(names, ['first']);
  assert.match(stderr, /claims 134217729 bytes, past the limit of 128 MiB/);
});

test('a length of 2^63 ends the good part', () => {
  const {names, stderr} = namesIn(Buffer.concat([FIRST, Buffer.from([0x0a]), varint(2n ** 63n), LAST]));
  assert.deepEqual(names, ['first']);
  assert.match(stderr, /claims 9223372036854775808 bytes/);
  assert.match(stderr, new RegExp(`\\b${FIRST.length}\\b`));
});

test('a compressed packet may inflate to 128 MiB', () => {
  const inflatingTo = (size) => {
    const bytes = Buffer.alloc(size);
    Buffer.concat([LAST, paddedPacket(size - LAST.length - 5)[0]]).copy(bytes);
    return Buffer.concat([FIRST, trace({compressed_packets: zlib.deflateSync(bytes, {level: 1})})]);
  };
  assert.deepEqual(namesIn(inflatingTo(128 * MIB)), WITH_PADDING);
  assertRefused(runCapped('json', inflatingTo(128 * MIB + 1)), /inflates to more than the limit of 128 MiB/);
});

test('a bomb of 1 TB is read no further than its first bad byte', () => {
  const bomb = Buffer.concat(Array(1024).fill(zlib.gzipSync(zeros(1024 * MIB))));
  assertRefused(runCapped('json', zlib.gzipSync(bomb)), /ERR:fmt/);
  const {names, stderr} = namesIn(zlib.gzipSync(Buffer.concat([zlib.gzipSync(zlib.gzipSync(FIRST)), bomb])));
  assert.deepEqual(names, ['first']);
  assert.match(stderr, /damaged/);
});

for (const [what, limit, mode, make] of [
  [
    'sequences',
    2 ** 20,
    'json',
    (count) =>
      repeated(count, (out, index) =>
        out
          .open(1)
          .uint(Packet.trusted_packet_sequence_id, index + 1)
          .close(),
      ),
  ],
  [
    'threads',
    2 ** 21,
    'systrace',
    // The idle thread is always there.
    (count) => {
      const ones = Buffer.alloc(count - 1, 1);
      const tids = Buffer.concat(Array.from({length: count - 1}, (_, index) => varint(index + 1)));
      const columns = {
        switch_timestamp: ones,
        switch_prev_state: ones,
        switch_next_pid: tids,
        switch_next_prio: ones,
        switch_next_comm_index: ones,
      };
      return trace(
        p.bundle(0, {timestamp: 0, pid: 0, sched_switch: {}}, {compact_sched: {intern_table: ['', 'a'], ...columns}}),
      );
    },
  ],
  [
    'tracks',
    2 ** 21,
    'json',
    // So is the default track.
    (count) => {
      const uuids = repeated(count - 1, (out, index) => out.uint(Event.extra_counter_track_uuids, index + 1));
      return trace(p.event(1, Buffer.concat([encode('TrackEvent', {type: 'TYPE_INSTANT'}), uuids])));
    },
  ],
  [
    'slices open at once',
    2 ** 21,
    'json',
    (count) => {
      const layer = trace(Array.from({length: 8192}, (_, index) => p.begin(1, undefined, {track_uuid: index + 1})));
      return Buffer.concat([
        ...Array(Math.floor(count / 8192)).fill(layer),
        trace(Array(count % 8192).fill(p.begin(1))),
      ]);
    },
  ],
]) {
  test(`a trace may have ${limit} ${what}`, () => {
    assertAccepted(runCapped(mode, make(limit)));
    assertRefused(runCapped(mode, make(limit + 1)), new RegExp(`limit of ${limit} ${what}`));
  });
}

test('a long cycle of track parents drops its events, and no others', () => {
  const size = 20_000;
  const cycle = Array.from({length: size}, (_, index) => p.track(index + 1, {parent_uuid: ((index + 1) % size) + 1}));
  const {names, stderr} = namesIn(Buffer.concat([trace(cycle, p.instant(1, 'lost', {track_uuid: 1})), LAST]));
  assert.deepEqual(names, ['last']);
  assert.match(stderr, /loop.*: 1$/m);
});

test('ids that would collide in a hash table are no slower', () => {
  // This undoes tc_map_home with a seed of 0, so all of these ids would share a slot if the seed were not random.
  const wrap = (value) => BigInt.asUintN(64, value);
  const inverse = (odd) => Array.from({length: 6}).reduce((guess) => wrap(guess * (2n - odd * guess)), odd);
  const [first, second] = [0x9e3779b97f4a7c15n, 0xd6e8feb86659fd93n].map(inverse);
  const unmix = (state) => state ^ (state >> 32n);
  const crafted = (index) => wrap(unmix(wrap(unmix(wrap(index * first)) * second)) * first);
  for (const idOf of [crafted, (index) => index << 40n]) {
    const ids = Buffer.concat(Array.from({length: 300_000}, (_, index) => varint(idOf(BigInt(index + 1)))));
    const event = Buffer.concat([
      encode('TrackEvent', {type: 'TYPE_INSTANT', name: 'a'}),
      bytesField(Event.extra_counter_track_uuids, ids),
    ]);
    assert.deepEqual(namesIn(trace(p.event(1, event))), {names: ['a'], stderr: ''});
  }
});

test('an event may have 128 MiB, with the strings that it refers to', () => {
  const category = p.cleared({interned_data: {event_categories: {iid: 1, name: 'x'.repeat(MIB)}}});
  const using = (count) => trace(category, p.instant(1, 'a', {category_iids: Array(count).fill(1)}));
  assertRefused(runCapped('json', using(128)), /one event is bigger than the limit of 128 MiB/);
  assertAccepted(runCapped('json', using(127)));
});

test('big defaults are not read again after each loss of packets', () => {
  const count = 100_000;
  const track_event_defaults = {extra_counter_track_uuids: Buffer.alloc(count, 1)};
  const afterLoss = trace({...p.instant(1, 'a'), previous_packet_dropped: true});
  const input = Buffer.concat([
    trace(p.cleared({trace_packet_defaults: {track_event_defaults}})),
    ...Array(count).fill(afterLoss),
  ]);
  assert.equal(namesIn(input).names.length, count);
});
