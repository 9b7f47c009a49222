// Which kernel events are printed, and in which order.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {bundle, kernelEvent, marker, processTree, schedSwitch, us} from './packets.js';
import {toJson, toSystrace} from './support.js';

test('events sort by time across CPUs, and ties keep file order', async () => {
  const {bodies} = await toSystrace([
    bundle(1, [marker(3, 7, 'c'), marker(5, 7, 'e'), marker(1, 7, 'a')]),
    bundle(0, [marker(2, 7, 'b'), marker(3, 7, 'd'), marker(5, 7, 'f')]),
    bundle(1, marker(5, 7, 'g')),
  ]);
  assert.deepEqual(bodies, [...'abcdefg']);
});

test('events without their parts are dropped and counted, but the hypervisor needs no pid', async () => {
  const print = {buf: 'lost'};
  const {bodies, emitters} = await toSystrace(
    [
      bundle(undefined, marker(1, 7, 'no cpu')),
      bundle(0, marker(1, 7, 'unknown clock'), {ftrace_clock: 'FTRACE_CLOCK_UNKNOWN'}),
      bundle(0, [
        {pid: 7, print},
        {timestamp: 1, print},
        {timestamp: 1, pid: 7},
        {timestamp: 1, pid: 7, $60000: 'x'},
        {timestamp: 1, hyp_enter: {}},
      ]),
    ],
    {counters: {bad_ftrace_bundle: 2, bad_ftrace_event: 3, unknown_ftrace_event: 1}},
  );
  assert.deepEqual([emitters, bodies], [['<idle>-0 (-----)'], ['hyp_enter:']]);
});

test('events from before the start are dropped, unless the buffer was preserved', async () => {
  const packets = [
    bundle(0, [marker(9, 7, 'early'), marker(10, 7, 'on time')]),
    {timestamp: us(10), service_event: {tracing_started: true}},
  ];
  assert.deepEqual((await toSystrace(packets, {counters: {ftrace_before_start: 1}})).bodies, ['on time']);
  assert.deepEqual((await toSystrace([packets, {ftrace_stats: {preserve_ftrace_buffer: true}}])).bodies, [
    'early',
    'on time',
  ]);
});

for (const field of ['previous_bundle_end_timestamp', 'last_read_event_timestamp']) {
  test(`before every CPU's ${field}, switches are dropped and other events have no effect`, async () => {
    const rename = kernelEvent(3, 7, {task_rename: {pid: 7, newcomm: 'ignored'}});
    const {emitters, times} = await toSystrace(
      [
        bundle(0, [schedSwitch(2, 7, 8), rename, marker(4, 7, 'B|70|a'), schedSwitch(10, 8, 0)], {[field]: us(1)}),
        bundle(1, [], {[field]: us(10)}),
        bundle(1, [], {[field]: us(99)}),
      ],
      {counters: {ftrace_before_start: 1}},
    );
    assert.deepEqual(times, [3, 4, 10]);
    assert.equal(emitters[0], '<unknown>-7 (-----)');
  });
}

test("the kernel's losses are counted", async () => {
  const stats = (phase, overrun, dropped_events) => ({
    ftrace_stats: {phase, cpu_stats: {cpu: 1, overrun, dropped_events}},
  });
  const {report} = await toSystrace(
    [stats('START_OF_TRACE', 5, 0), bundle(1, marker(1, 7, 'a'), {lost_events: true}), stats('END_OF_TRACE', 45, 2)],
    {counters: {ftrace_lost_events: 1, ftrace_overrun: 42}},
  );
  assert.match(report.warnings.join('\n'), /overwrote.*42/);
});

const SWITCHES = {
  intern_table: ['a', 'b'],
  switch_timestamp: [us(10), us(10), us(10)],
  switch_prev_state: [0, 1, 2],
  switch_next_pid: [7, 8, 7],
  switch_next_prio: [120, 98, 110],
  switch_next_comm_index: [0, 1, 0],
};

test('compact events come from the running thread, which the first switch only sets', async () => {
  const wakings = {
    waking_timestamp: [us(5), us(15)],
    waking_pid: [8, 7],
    waking_target_cpu: [0, 3],
    waking_prio: [1, 120],
    waking_comm_index: [1, 1],
    waking_common_flags: [1, 1],
  };
  const {emitters, times, bodies} = await toSystrace(
    [bundle(0, marker(20, 8, 'after both'), {compact_sched: {...wakings, ...SWITCHES}})],
    {counters: {sched_before_first_switch: 2}},
  );
  assert.deepEqual(times, [20, 20, 20, 30]);
  assert.deepEqual(emitters, ['a-7 (-----)', 'b-8 (-----)', 'b-8 (-----)', 'b-8 (-----)']);
  assert.deepEqual(bodies, [
    'sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=b next_pid=8 next_prio=98',
    'sched_waking: comm=b pid=7 prio=120 target_cpu=3',
    'after both',
    'sched_switch: prev_comm=b prev_pid=8 prev_prio=98 prev_state=D ==> next_comm=a next_pid=7 next_prio=110',
  ]);
});

test('a compact switch follows a normal one, and prev_comm is the name at that moment', async () => {
  const {bodies} = await toSystrace([
    bundle(0, [], {compact_sched: SWITCHES}),
    bundle(0, schedSwitch(1, 0, 5, {next_comm: 'short', next_prio: 77})),
    processTree(2, [], {tid: 5, tgid: 5, name: 'the long name from the tree'}),
  ]);
  assert.match(bodies[1], /prev_comm=the long name from the tree prev_pid=5 prev_prio=77 prev_state=R ==> next_comm=a/);
});

test('a short column or a bad comm index ends the compact switches', async () => {
  for (const damage of [
    {switch_next_pid: [7, 8]},
    {switch_next_comm_index: [0, 1, 2]},
    {switch_timestamp: [us(10), us(10)]},
  ]) {
    const counters = {bad_compact_sched: 1, sched_before_first_switch: 1};
    assert.deepEqual(
      (await toSystrace([bundle(0, [], {compact_sched: {...SWITCHES, ...damage}})], {counters})).times,
      [20],
    );
  }
});

test('JSON counts dropped kernel events, even if no other is left', async () => {
  const packets = [bundle(0, marker(9, 7, 'early')), {timestamp: us(10), service_event: {tracing_started: true}}];
  for (const flavor of [undefined, 'portable']) {
    assert.deepEqual((await toJson(packets, {flavor, counters: {ftrace_before_start: 1}})).events, []);
  }
});
