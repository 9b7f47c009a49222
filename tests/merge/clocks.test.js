// How sources and machines are put on one timeline.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from '../convert/packets.js';
import {failure, toSystrace} from '../convert/support.js';
import {check} from '../engine/support.js';
import {trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';
import {tar} from '../unwrap/archives.js';
import {A, B, clocks, complete, GUESS, jsonOf, manifestOf, merged, sliceOn} from './support.js';

const {BOOTTIME, MONOTONIC, REALTIME} = p;
const SECOND = 1e6;
const first = (readings) => ['a', trace(clocks(readings), sliceOn('a', 1000, 1004))];
const slicesOf = async (entries, options) => (await merged(tar(entries), options)).slices;

test('traces of one boot share their processes, and are placed by their snapshots', async () => {
  const readings = {[BOOTTIME]: 900, [MONOTONIC]: 100};
  const second = trace(clocks(readings, MONOTONIC), sliceOn('b', 202, 209));
  const {slices, events} = await merged(tar([first(readings), ['b', second]]));
  assert.deepEqual(slices, ['a @1000+4 in app', 'b @1002+7 in app']);
  assert.deepEqual(
    events.map(({pid, tid}) => [pid, tid]),
    [
      [10, 10],
      [10, 10],
    ],
  );
});

test('other machines meet by REALTIME, and so does the base time of PyTorch', async () => {
  const second = trace(
    clocks({[BOOTTIME]: 5 * SECOND, [REALTIME]: 70 * SECOND}),
    sliceOn('b', 5 * SECOND, 5 * SECOND + 7),
  );
  const third = jsonOf([complete('c', 30, 1)], {baseTimeNanoseconds: p.us(70 * SECOND)});
  assert.deepEqual(await slicesOf([first({[BOOTTIME]: 2000, [REALTIME]: 70 * SECOND}), ['b', second], ['c', third]]), [
    'a @1000+4 in app [a]',
    'b @2000+7 in app [b]',
    'c @2030+1 in c',
  ]);
});

test('a trace that shares no clock keeps its times, with a warning that says what to do', async () => {
  const second = trace(clocks({[MONOTONIC]: 1}, MONOTONIC), sliceOn('b', 2, 9));
  const {slices, report} = await merged(
    tar([
      ['a', A],
      ['b', second],
    ]),
    {counters: {not_placed: 1}},
  );
  assert.deepEqual(slices, ['a @1+4 in app [a]', 'b @2+7 in app [b]']);
  assert.match(report.warnings[0], /"b" shares no clock .* --offset/);
});

test('a manifest names machines and ties clocks, wherever it is', async () => {
  const manifest = manifestOf(
    [
      {path: 'a', machine: {name: 'phone'}},
      {path: 'b', machine: {name: 'phone'}},
      {path: 'c', clocks: {sync_to: {file: 'a', clock: 'BOOTTIME'}, offset_ns: 2_000_000}},
    ],
    {trace_time: {clock: 'MONOTONIC'}},
  );
  const entries = [
    first({[BOOTTIME]: 900, [MONOTONIC]: 100}),
    ['b', trace(sliceOn('b', 1500, 1507))],
    ['c', jsonOf([complete('c', 3, 1)])],
  ];
  for (const at of [0, 3]) {
    assert.deepEqual(await slicesOf(entries.toSpliced(at, 0, manifest)), [
      'a @200+4 in app [phone]',
      'b @700+7 in app [phone]',
      'c @1203+1 in c',
    ]);
  }
});

test('a manifest that is wrong is refused with its reason', async () => {
  const tied = (path, file) => ({path, clocks: {sync_to: {file}}});
  for (const [manifest, reason] of [
    [manifestOf([], {version: 2}), /version must be 1/],
    [manifestOf([{}]), /needs a path/],
    [manifestOf([{path: 'a', machine: {name: ''}}]), /is empty/],
    [manifestOf([{path: 'a', machine: {name: 'x'}, machines: []}]), /both machine and machines/],
    [manifestOf([{path: 'a', clocks: {}}]), /needs a sync_to/],
    [manifestOf([], {trace_time: {clock: 'SUNDIAL'}}), /a clock must be/],
    [manifestOf([tied('b', 'missing')]), /not in the archive/],
    [manifestOf([tied('b', 'c'), tied('c', 'b')]), /in a circle/],
    [['m.json', '{"perfetto_manifest": {'], /not valid JSON/],
    [['m.json', `{"perfetto_manifest": ${' '.repeat(4 << 20)}{}}`], /bigger than the limit/],
  ]) {
    assert.match((await failure(tar([['a', A], ['b', B], ['c', B], manifest]), {mode: 'json'})).message, reason);
  }
});

test('align and offset move sources, and never below 0', async () => {
  const entries = [
    ['a', A],
    ['runs/b', B],
  ];
  assert.deepEqual(await slicesOf(entries, {align: 'start', offset: {b: '10us'}}), [
    'a @1+4 in app [a]',
    'b @11+7 in app [runs/b]',
  ]);
  assert.deepEqual(await slicesOf(entries, {offset: {b: '-5us'}, counters: {...GUESS, timeline_moved: 1}}), [
    'a @4+4 in app [a]',
    'b @0+7 in app [runs/b]',
  ]);
  assert.match(
    (await failure(tar(entries), {mode: 'json', offset: {c: '1s'}})).message,
    /"c", which is none of the inputs/,
  );
  assert.deepEqual(await slicesOf(entries, {source: 'b', counters: GUESS}), ['b @2+7 in app [runs/b]']);
});

test('the lines of a text that has moved have their new times', async () => {
  const line = (text) => `# tracer: nop\n app-5 (    5) [000] .... 1.000000: tracing_mark_write: ${text}\n`;
  const entries = [
    ['a', line('first')],
    ['b', line('second')],
    manifestOf([...'ab'].map((path) => ({path, machine: {name: 'pc'}}))),
  ];
  const {times, bodies} = await toSystrace(tar(entries), {offset: {a: '2ms'}, counters: GUESS});
  assert.deepEqual(
    [times, bodies],
    [
      [SECOND, SECOND + 2000],
      ['second', 'first'],
    ],
  );
});

// The guest's clock is 500 s ahead. Each message takes 10 us, and the sync comes last, as a recorder writes it.
const GUEST = 500 * SECOND;
const reading = (time) => ({clocks: {clock_id: BOOTTIME, timestamp: p.us(time)}});
const onGuest = (packet) => ({...packet, machine_id: 77});
const TWO_MACHINES = trace(
  p.onSequence({timestamp: 1, service_event: {tracing_started: true}}),
  sliceOn('host', 1, 5),
  sliceOn('guest', GUEST + 2, GUEST + 9, {machine_id: 77}),
  p.bundle(0, [p.schedSwitch(3, 0, 10), p.schedSwitch(8, 10, 0)]),
  onGuest(
    p.bundle(0, [p.schedSwitch(GUEST + 4, 0, 10), p.marker(GUEST + 5, 10, 'guest'), p.schedSwitch(GUEST + 6, 10, 0)]),
  ),
  onGuest({
    remote_clock_sync: {
      synced_clocks: [100, 120].map((time) => ({
        client_clocks: reading(GUEST + time),
        host_clocks: reading(time + 10),
      })),
    },
  }),
);
const RUNS =
  'select ts, dur, raw_id from sched join thread using (utid) join machine m on m.id = machine_id where tid = 10';

test('each machine has its own pids, CPUs and clock', async () => {
  const {slices} = await merged(TWO_MACHINES, {counters: {other_machines: 3}});
  assert.deepEqual(slices, ['guest @2+7 in app [machine 77]', 'host @1+4 in app']);
  await check(TWO_MACHINES, [
    RUNS,
    [
      [3000, 5000, 0],
      [4000, 2000, 77],
    ],
  ]);
  const {all} = await merged(TWO_MACHINES, {flavor: 'portable', counters: {not_portable: 1}});
  assert.equal(new Set(all.filter(({ph, cat}) => ph === 'B' && cat === 'sched').map(({pid}) => pid)).size, 2);
});

test('systrace has one kernel, and tells of the others', async () => {
  const counters = {not_systrace: 4};
  assert.deepEqual((await toSystrace(TWO_MACHINES, {counters: {...counters, other_machines: 3}})).times, [3, 8]);
  assert.deepEqual((await toSystrace(TWO_MACHINES, {machine: 77, counters})).times, [4, 5, 6]);
  assert.match(
    (await failure(TWO_MACHINES, {mode: 'systrace', machine: 'watch'})).message,
    /no machine is called "watch"/,
  );
});

test('protobuf keeps the kernel of each machine', async () => {
  const {output} = await runEverywhere(tar([['both', TWO_MACHINES]]), {mode: 'pftrace'});
  await check(output, [
    RUNS,
    [
      [3000, 5000, 0],
      [4000, 2000, 2],
    ],
  ]);
});

test('info lists sources and machines, with their spans and how they were placed', async () => {
  const {report} = await runEverywhere(
    tar([
      ['both', TWO_MACHINES],
      ['c', jsonOf([complete('c', 20, 1)])],
    ]),
    {mode: 'info'},
  );
  const {sources, machines, startNs, durationNs, activity, eventCount} = report.info;
  assert.deepEqual(sources.map(Object.values), [
    ['both', '1000', 7000, 'both', 'timeline'],
    ['both', '2000', 7000, 'both, machine 77', 'remote sync'],
    ['c', '20000', 1000, 'c', 'guess'],
  ]);
  assert.deepEqual(
    machines.map(({name}) => name),
    ['both', 'both, machine 77', 'c'],
  );
  assert.deepEqual([startNs, durationNs, activity.counts.reduce((a, b) => a + b)], ['1000', 20000, eventCount]);
});
