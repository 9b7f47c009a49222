// What portable JSON and SQL derive from kernel events.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {
  begin,
  bundle,
  cleared,
  end,
  kernelEvent,
  marker,
  ON_THREAD,
  onSequence,
  processTree,
  schedSwitch,
} from '../convert/packets.js';
import {toJson} from '../convert/support.js';
import {ask} from '../engine/support.js';
import {trace} from '../support/encode.js';
import {binderReceive, binderReply, binderSend} from './packets.js';

const SYMBOLS = cleared({interned_data: {kernel_symbols: {iid: 1, str: 'io_schedule'}}});
const onCpu = (...events) => [SYMBOLS, onSequence(bundle(0, events))];
const portable = (packets, options) => toJson(packets, {flavor: 'portable', ...options});
const rowsOf = async (packets, sql) => (await ask(trace(packets), sql))[0];

const waking = (time, tid, pid) => kernelEvent(time, tid, {sched_waking: {pid}});
const STATES = onCpu(
  schedSwitch(1, 0, 11),
  schedSwitch(3, 11, 12, {prev_state: 2}),
  waking(6, 12, 11),
  kernelEvent(6, 12, {sched_blocked_reason: {pid: 11, caller: 1, io_wait: 1}}),
  waking(7, 12, 11),
  schedSwitch(10, 12, 11),
  kernelEvent(12, 11, {task_newtask: {pid: 13}}),
);

test('a thread runs, is blocked for a reason, is woken once and runs again', async () => {
  const sql = `select t.tid, s.ts, s.dur, s.state, s.cpu, s.io_wait, s.blocked_function, w.tid, r.ts from thread_state s
    join thread t on t.utid = s.utid left join thread w on w.utid = s.waker_utid
    left join thread_state r on r.id = s.waker_id order by s.id`;
  assert.deepEqual(await rowsOf(STATES, sql), [
    [11, 1000, 2000, 'Running', 0, null, null, null, null],
    [11, 3000, 3000, 'D', null, 1, 'io_schedule', null, null],
    [12, 3000, 7000, 'Running', 0, null, null, null, null],
    [11, 6000, 4000, 'R', null, null, null, 12, 3000],
    [12, 10000, -1, 'R', null, null, null, null, null],
    [11, 10000, -1, 'Running', 0, null, null, null, null],
    [13, 12000, -1, 'R', null, null, null, 11, 10000],
  ]);
});

test('a state whose end was lost has no duration', async () => {
  const packets = onCpu(
    schedSwitch(1, 11, 0, {prev_state: 1}),
    schedSwitch(5, 11, 0, {prev_state: 2}),
    waking(7, 0, 11),
  );
  assert.deepEqual((await rowsOf(packets, 'select state, dur from thread_state')).map(String), [
    'S,-1',
    'D,2000',
    'R,-1',
  ]);
});

test('states are async slices in portable JSON, also in a cut, and not in default JSON', async () => {
  const statesOf = async (options) =>
    (await portable(STATES, options)).events
      .filter(({cat, tid}) => cat === 'thread_state' && tid === 11)
      .map(({ph, name, ts, args}) =>
        `${ph} ${name} @${ts} ${Object.entries(args)
          .filter(([key]) => key !== 'track_name')
          .join(' ')}`.trim(),
      );
  const blockedEnd = 'e D @6 io_wait,true blocked_function,io_schedule';
  assert.deepEqual(await statesOf(), [
    'b Running @1 cpu,0',
    'e Running @3',
    'b D @3',
    'b R @6 waker_tid,12',
    blockedEnd,
    'e R @10',
    'b Running @10 cpu,0',
    'e Running @12 end_unknown,true',
  ]);
  assert.deepEqual(await statesOf({from: '3us', to: '4us'}), ['b D @3', blockedEnd]);
  assert.deepEqual((await toJson(STATES)).events, []);
});

const SLICES = `select s.name, tid, ts / 1000, dur / 1000, depth from slice s join thread_track t on t.id = track_id
                join thread using (utid) order by s.id`;
const slicesOf = async (...events) => (await rowsOf(onCpu(...events), SLICES)).map((row) => row.join(' '));

const CALL = [
  marker(1, 11, 'B|10|outer'),
  binderSend(2, 11, 100, {to_proc: 20, target_node: 4, code: 3, flags: 0x10}),
  kernelEvent(2, 11, {binder_transaction_alloc_buf: {debug_id: 100, data_size: 64, offsets_size: 8}}),
  binderReceive(3, 21, 100),
  marker(4, 21, 'B|20|serve'),
  marker(5, 21, 'E|20'),
  binderReply(6, 21, 101, 11),
  binderReceive(7, 11, 101),
  marker(8, 11, 'E|10'),
];

test('a binder call is a slice on the client and one on the server, among their markers, with a flow', async () => {
  assert.deepEqual(await slicesOf(...CALL), [
    'outer 11 1 7 0',
    'binder transaction 11 2 5 1',
    'binder reply 21 3 3 0',
    'serve 21 4 1 1',
  ]);
  const packets = [processTree(0, [], {tid: 21, tgid: 20, name: 'server'}), onCpu(...CALL)];
  const [flows, args, replyArgs] = await ask(
    trace(packets),
    'select slice_out, slice_in from flow',
    'select key, display_value from slice join args using (arg_set_id) where slice.id = 1',
    "select extract_arg(arg_set_id, 'transaction id'), extract_arg(arg_set_id, 'destination thread') from slice where id = 2",
  );
  assert.deepEqual([flows, replyArgs], [[[1, 2]], [[101, 11]]]);
  assert.deepEqual(Object.fromEntries(args), {
    'transaction id': '100',
    'destination node': '4',
    'destination process': '20',
    'reply transaction?': 'false',
    flags: '0x10 allow replies with file descriptors; ',
    code: '0x03 Java Layer Dependent',
    'calling tid': '11',
    'data size': '64',
    'offsets size': '8',
    'destination thread': '21',
    'destination name': 'server',
  });
});

test('a one-way call is two instants', async () => {
  assert.deepEqual(await slicesOf(binderSend(1, 11, 100, {flags: 1}), binderReceive(2, 21, 100)), [
    'binder transaction async 11 1 0 0',
    'binder async rcv 21 2 0 0',
  ]);
});

test('binder never changes the duration of a marker', async () => {
  // The call fails without a word, and the reply is to a call from before the trace.
  const unanswered = [
    marker(1, 11, 'B|10|a'),
    binderReply(2, 11, 99, 5),
    binderSend(3, 11, 100),
    marker(9, 11, 'E|10'),
  ];
  assert.deepEqual(await slicesOf(...unanswered), ['a 11 1 8 0', 'binder transaction 11 3 6 1']);
  // The server replies inside a marker, and before that ends one from before the trace.
  const early = [binderSend(1, 11, 100), binderReceive(2, 21, 100), marker(2.5, 21, 'E|20'), marker(3, 21, 'B|20|a')];
  assert.deepEqual((await slicesOf(...early, binderReply(4, 21, 101, 11), marker(6, 21, 'E|20'))).slice(1), [
    'binder reply 21 2 4 0',
    'a 21 3 3 1',
  ]);
});

test('a call ends when the driver says that it has failed', async () => {
  const failure = kernelEvent(4, 11, {binder_return: {cmd: 0x7205}});
  assert.deepEqual(await slicesOf(binderSend(1, 11, 100), failure), ['binder transaction 11 1 3 0']);
});

test("in portable JSON, binder's flows and those of track events have different ids", async () => {
  const tracked = [ON_THREAD, begin(20, 'a', {flow_ids: [1]}), end(21), begin(22, 'b', {flow_ids: [1]}), end(23)];
  const {events} = await portable([bundle(0, CALL), tracked]);
  assert.deepEqual(
    events.filter(({ph}) => 'sf'.includes(ph)).map(({ph, id, tid, ts}) => `${ph} ${id} ${tid} @${ts}`),
    ['s 1 11 @20', 'f 1 11 @22', 's 2 11 @2', 'f 2 21 @3'],
  );
});

test('interrupts are on tracks of their CPU, and work items and traced functions on their thread', async () => {
  const packets = onCpu(
    kernelEvent(1, 11, {workqueue_execute_start: {function: 1}}),
    kernelEvent(2, 11, {funcgraph_entry: {func: 0xf00}}),
    kernelEvent(3, 11, {softirq_entry: {vec: 3}}),
    kernelEvent(4, 11, {irq_handler_entry: {irq: 9, name: 'timer'}}),
    kernelEvent(5, 11, {irq_handler_exit: {irq: 9, ret: 1}}),
    kernelEvent(6, 11, {softirq_exit: {vec: 3}}),
    kernelEvent(7, 11, {funcgraph_exit: {func: 0xf00}}),
    kernelEvent(8, 11, {workqueue_execute_end: {}}),
    kernelEvent(9, 0, {funcgraph_entry: {func: 1}}),
  );
  const sql = `select s.name, category, dur, t.name, (select cpu from cpu_track c where c.id = t.id), extract_arg(arg_set_id, 'ret')
               from slice s join track t on t.id = track_id order by ts`;
  assert.deepEqual(await rowsOf(packets, sql), [
    ['io_schedule', 'workqueue', 7000, null, null, null],
    ['0xf00', 'funcgraph', 5000, 'Funcgraph', null, null],
    ['NET_RX', 'irq', 3000, 'SoftIrq Cpu 0', 0, null],
    ['IRQ (timer)', 'irq', 1000, 'Irq Cpu 0', 0, 'handled'],
    ['io_schedule', 'funcgraph', -1, 'swapper0-funcgraph', 0, null],
  ]);
  assert.deepEqual(
    (await portable(packets)).events.map(({ph, name}) => `${ph} ${name}`),
    [
      'b NET_RX',
      'b IRQ (timer)',
      'e IRQ (timer)',
      'e NET_RX',
      'X 0xf00',
      'X io_schedule',
      'b io_schedule',
      'e io_schedule',
    ],
  );
});

test('clocks, temperatures and the like are counters', async () => {
  const payloads = [
    {clock_set_rate: {name: 'ddr', state: 5}},
    {clk_set_rate: {name: 'ddr', rate: 6}},
    {clk_enable: {name: 'ufs'}},
    {clock_disable: {name: 'ufs', state: 0}},
    {devfreq_frequency: {dev_name: 'bus', freq: 7}},
    {thermal_temperature: {thermal_zone: 'skin', temp: -2000}},
    {cdev_update: {type: 'fan', target: 1}},
    {cpu_frequency_limits: {cpu_id: 3, min_freq: 8, max_freq: 9}},
    {cpu_idle: {cpu_id: 3, state: 1}},
    {dma_heap_stat: {total_allocated: 10}},
    {ion_stat: {total_allocated: 11}},
    {gpu_mem_total: {pid: 0, size: 12}},
  ];
  const {events} = await portable(onCpu(...payloads.map((payload, index) => kernelEvent(index + 1, 11, payload))));
  assert.deepEqual(
    events.map(({name, args}) => `${name}=${args.value}`),
    [
      ...[
        'ddr Frequency=5',
        'ddr Frequency=6',
        'ufs State=1',
        'ufs State=0',
        'bus Frequency=7',
        'skin Temperature=-2000',
      ],
      ...['fan Cooling Device=1', 'Cpu 3 Max Freq Limit=9', 'Cpu 3 Min Freq Limit=8', 'CPU 3 idle state=1'],
      ...['mem.dma_heap=10', 'mem.ion=11', 'GPU Memory=12'],
    ],
  );
  assert.ok(
    events.every(({id}) => id === undefined),
    'one name is one track',
  );
});

test('rss_stat goes to the process that owns the memory, on one track, though that is known only later', async () => {
  const rss = (time, tid, curr, mm_id, size) => kernelEvent(time, tid, {rss_stat: {member: 1, size, curr, mm_id}});
  const packets = [
    onCpu(
      rss(1, 11, 1, 77, 100),
      rss(2, 30, 0, 77, 200),
      rss(3, 30, 0, 88, 1),
      rss(6, 11, 1, 77, 300),
      kernelEvent(7, 30, {oom_score_adj_update: {pid: 11, oom_score_adj: 65535}}),
      rss(8, 40, 1, 99, 400),
    ),
    processTree(5, [], {tid: 11, tgid: 10}),
  ];
  const [ofProcesses, ofThreads] = await ask(
    trace(packets),
    `select pid, t.name, count(*), sum(value) from counter join process_counter_track t on t.id = track_id
     join process using (upid) group by t.id order by 2`,
    'select tid, value from counter join thread_counter_track t on t.id = track_id join thread using (utid)',
  );
  assert.deepEqual(ofProcesses, [
    [10, 'mem.rss.anon', 3, 600],
    [10, 'oom_score_adj', 1, -1],
  ]);
  assert.deepEqual(ofThreads, [[40, 400]]);
  const {events} = await portable(packets, {counters: {not_portable: 1}});
  assert.deepEqual(
    events.map(({pid}) => pid),
    [10, 10, 10, 10, 0],
  );
});
