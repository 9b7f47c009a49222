// Clocks, and the state of sequences.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from './packets.js';
import {toJson, toSystrace} from './support.js';

const {BOOTTIME, MONOTONIC, REALTIME, bundle, cleared, instant, marker, onSequence, snapshot, us} = p;
const MONOTONIC_RAW = 5;
const on = (clock, time, name) => ({...instant(time, name), timestamp_clock_id: clock});
const untimed = (name, fields) => onSequence({track_event: {type: 'TYPE_INSTANT', name, ...fields}});

async function timesOf(packets, counters) {
  return Object.fromEntries((await toJson(packets, {counters})).events.map(({name, ts}) => [name, ts]));
}

test('a time takes the offset of the last snapshot that is not after it, or else of the first', async () => {
  const snapshots = [1, 2, 3].map((index) => snapshot([MONOTONIC, index * 100], [BOOTTIME, index * 1100]));
  const events = Object.entries({a: 50, b: 199, c: 200, d: 301}).map(([name, time]) => on(MONOTONIC, time, name));
  assert.deepEqual(await timesOf([snapshots, events]), {a: 1050, b: 1199, c: 2200, d: 3301});
});

test('routes chain, and a direct one wins', async () => {
  const chain = [
    snapshot([200, 0], [REALTIME, 10]),
    snapshot([REALTIME, 0], [MONOTONIC, 200]),
    snapshot([MONOTONIC, 0], [BOOTTIME, 3000]),
  ];
  const times = await timesOf([
    chain,
    on(200, 1, 'chained'),
    snapshot([200, 0], [BOOTTIME, 7000]),
    on(200, 1, 'direct'),
  ]);
  assert.deepEqual(times, {chained: 3211, direct: 7001});
});

test('the primary trace clock is that of the output', async () => {
  const primary = snapshot([MONOTONIC, 100], [BOOTTIME, 1000]);
  primary.clock_snapshot.primary_trace_clock = MONOTONIC;
  assert.deepEqual(await timesOf([primary, instant(5, 'own'), on(BOOTTIME, 1001, 'boot')]), {own: 5, boot: 101});
  assert.deepEqual((await toSystrace([primary, bundle(0, marker(1002, 7, 'a'))])).times, [102]);
});

test('a private clock belongs to its sequence, and may be scaled and incremental', async () => {
  const clock = {timestamp: 10, unit_multiplier_ns: 1000, is_incremental: true};
  const step = (timestamp, name, sequence) =>
    onSequence({timestamp, track_event: {type: 'TYPE_INSTANT', name}}, sequence);
  const start = (sequence, bootTime) => ({
    ...snapshot([64, 0, clock], [BOOTTIME, bootTime]),
    ...cleared({trace_packet_defaults: {timestamp_clock_id: 64}}, sequence),
  });
  const times = await timesOf([
    start(1, 100),
    start(2, 500),
    step(1, 'a', 1),
    step(2, 'b', 2),
    step(3, 'c', 1),
    on(BOOTTIME, 7, 'd'),
  ]);
  assert.deepEqual(times, {a: 101, b: 502, c: 104, d: 7});
});

test('a time waits for a later snapshot, and is dropped without one or if negative', async () => {
  const times = await timesOf(
    [
      on(MONOTONIC, 150, 'late'),
      on(MONOTONIC, 1, 'negative'),
      on(REALTIME, 1, 'unlinked'),
      {...instant(0, 'too big'), timestamp: 2n ** 63n},
      snapshot([MONOTONIC, 100], [BOOTTIME, 10]),
    ],
    {unknown_clock: 1, time_out_of_range: 2},
  );
  assert.deepEqual(times, {late: 60});
});

test("a bundle's own clock is linked to the boot clock by its two timestamps", async () => {
  const linked = (ftrace_clock, boot) =>
    bundle(0, marker(105, 7, 'a'), {ftrace_clock, ftrace_timestamp: us(100), boot_timestamp: us(boot)});
  const {times} = await toSystrace([
    bundle(0, marker(101, 7, 'waits'), {ftrace_clock: 'FTRACE_CLOCK_MONO_RAW'}),
    onSequence(linked('FTRACE_CLOCK_GLOBAL', 1000), 1),
    onSequence(linked('FTRACE_CLOCK_LOCAL', 2000), 2),
    snapshot([MONOTONIC_RAW, 100], [BOOTTIME, 3000]),
  ]);
  assert.deepEqual(times, [1005, 2005, 3001]);
});

test('a packet without a timestamp takes the greatest so far', async () => {
  const named = (name) => ({process_tree: {threads: {tid: 7, tgid: 7, name}}});
  const {emitters} = await toSystrace([
    {timestamp: us(9), ...named('first')},
    named('last'),
    {timestamp: us(5), ...named('early')},
    bundle(0, marker(1, 7, 'a')),
  ]);
  assert.deepEqual(emitters, ['last-7 (7)']);
});

const REFERENCES = cleared({
  thread_descriptor: {
    pid: 10,
    tid: 11,
    reference_timestamp_us: 100,
    reference_thread_time_us: 20,
    reference_thread_instruction_count: 300,
  },
});

test('deltas add to the running values, and absolute values leave them alone', async () => {
  const deltas = {timestamp_delta_us: 5, thread_time_delta_us: 1, thread_instruction_count_delta: 7};
  const absolutes = {timestamp_absolute_us: 107, thread_time_absolute_us: 50, thread_instruction_count_absolute: 9};
  const {shown} = await toJson([
    snapshot([MONOTONIC, 0], [BOOTTIME, 1000]),
    REFERENCES,
    untimed('a', deltas),
    untimed('b', absolutes),
    untimed('c', deltas),
  ]);
  assert.deepEqual(shown, [
    'I a 10/11 @1105 s=t ticount=307 tts=21',
    'I b 10/11 @1107 s=t ticount=9 tts=50',
    'I c 10/11 @1110 s=t ticount=314 tts=22',
  ]);
});

test('a clear or a loss unsets the running time, and an event without a time is dropped', async () => {
  const step = (name) => untimed(name, {timestamp_delta_us: 1});
  const times = await timesOf(
    [
      REFERENCES,
      step('a'),
      cleared({}),
      step('lost'),
      REFERENCES,
      onSequence({previous_packet_dropped: true}),
      step('lost'),
      untimed('lost'),
    ],
    {event_without_time: 3, packet_loss: 1},
  );
  assert.deepEqual(times, {a: 101});
});

test('interned names belong to a sequence until it is cleared, and the first for an iid stays', async () => {
  const names = (name) => ({interned_data: {event_names: {iid: 1, name}}});
  const use = (time, more) => p.event(time, {type: 'TYPE_INSTANT', name_iid: 1}, {sequence_flags: 2, ...more});
  const {events} = await toJson(
    [
      use(1, names('before any clear')),
      use(2, {sequence_flags: 3, ...names('a')}),
      cleared(names('other sequence'), 2),
      use(3, names('second')),
      use(4, {previous_packet_dropped: true}),
      use(5, {incremental_state_cleared: true}),
      use(6, names('b')),
    ],
    {counters: {packet_without_state: 2, packet_loss: 1, missing_interned_name: 1}},
  );
  assert.deepEqual(
    events.map(({name, ts}) => [ts, name]),
    [
      [2, 'a'],
      [3, 'a'],
      [5, ''],
      [6, 'b'],
    ],
  );
});

test('new defaults replace the old ones whole, and a clear removes them', async () => {
  const defaults = (trace_packet_defaults) => onSequence({trace_packet_defaults});
  const onTrack = defaults({track_event_defaults: {track_uuid: 5}});
  const {events} = await toJson([
    p.threadTrack(5, 10, 11),
    cleared({}),
    onTrack,
    instant(1),
    defaults({}),
    instant(2),
    onTrack,
    instant(3),
    cleared({}),
    instant(4),
  ]);
  assert.deepEqual(
    events.map(({tid}) => tid),
    [11, 0, 11, 0],
  );
});

test('the start of tracing is on BOOTTIME, whatever the primary clock is', async () => {
  const clocks = [
    {clock_id: p.BOOTTIME, timestamp: p.us(900)},
    {clock_id: p.MONOTONIC, timestamp: p.us(100)},
  ];
  const {times} = await toSystrace(
    [
      p.onSequence({clock_snapshot: {primary_trace_clock: p.MONOTONIC, clocks}}),
      p.onSequence({timestamp: p.us(905), service_event: {tracing_started: true}}),
      p.bundle(0, [p.marker(904, 5, 'early'), p.marker(906, 5, 'kept')]),
    ],
    {counters: {ftrace_before_start: 1}},
  );
  assert.deepEqual(times, [106]);
});
