import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {encode, trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';
import {bundle, cleared, kernelEvent, marker, processTree, schedSwitch, table} from './packets.js';
import {eventLines, toJson, toSystrace} from './support.js';

/** Each case is a payload and its line, from the event's name on. */
async function assertLines(cases, before = [], more = {}) {
  const events = cases.map(([payload], index) => kernelEvent(index + 1, 7, payload));
  const {lines} = await toSystrace([before, {trusted_packet_sequence_id: 1, ...bundle(0, events, more)}]);
  assert.deepEqual(
    lines.map((line) => line.replace(/^.*? 0\.\d{6}: /, '')),
    cases.map(([, line]) => line),
  );
}

test('a line has the final name and tgid of its emitter, padded, and a truncated time', async () => {
  const idle = {cpu_idle: {state: 1, cpu_id: 5}};
  const {output, lines} = await toSystrace([
    bundle(
      5,
      [0, 8, 9, 1234567].map((pid) => ({timestamp: 18753_404079_999, pid, ...idle})),
    ),
    bundle(1000, {timestamp: 18754_000000_000, pid: 8, ...idle}),
    processTree(
      2e10,
      [],
      [
        {tid: 8, tgid: 949, name: 'é-b'},
        {tid: 1234567, tgid: 1234567, name: 'a name of over sixteen bytes'},
      ],
    ),
  ]);
  assert.match(String(output), /^# tracer: nop\n/);
  assert.deepEqual(lines, [
    '          <idle>-0     (-----) [005] .... 18753.404079: cpu_idle: state=1 cpu_id=5',
    '            é_b-8     (  949) [005] .... 18753.404079: cpu_idle: state=1 cpu_id=5',
    '       <unknown>-9     (-----) [005] .... 18753.404079: cpu_idle: state=1 cpu_id=5',
    'a name of over sixteen bytes-1234567 (1234567) [005] .... 18753.404079: cpu_idle: state=1 cpu_id=5',
    '            é_b-8     (  949) [1000] .... 18754.000000: cpu_idle: state=1 cpu_id=5',
  ]);
});

test('fields print in wire order, by their type', () =>
  assertLines([
    [{cpu_idle: {cpu_id: 0, state: 4294967295, $40: 1}}, 'cpu_idle: cpu_id=0 state=4294967295'],
    [{cpu_idle: {}}, 'cpu_idle:'],
    [{sched_waking: {comm: '', pid: 3, prio: -5, target_cpu: 1}}, 'sched_waking: comm= pid=3 prio=-5 target_cpu=1'],
    [{sched_wakeup_new: {prio: 4294967291}}, 'sched_wakeup_new: prio=4294967291'],
    [{sys_enter: {args: [1, 2, 2n ** 64n - 1n], id: -1}}, 'sys_enter: args=18446744073709551615 id=-1'],
  ]));

test('text cannot forge a line, and ends at a NUL', () =>
  assertLines([
    [{print: {buf: 'a\nb\n\n'}}, 'tracing_mark_write: a b '],
    [{print: {buf: 'a\0b'}}, 'tracing_mark_write: a'],
    [{sched_waking: {comm: 'a\nb', pid: 3}}, 'sched_waking: comm=a b pid=3'],
    [{sched_waking: {comm: 'a\0b', pid: 3}}, 'sched_waking: comm=a'],
  ]));

test('a field that comes again prints once, in its first place, with its last value', () => {
  const parts = [{comm: 'a\0b', pid: 3}, {comm: 'last'}].map((part) => encode('SchedWakingFtraceEvent', part));
  return assertLines([[{sched_waking: Buffer.concat(parts)}, 'sched_waking: comm=last pid=3']]);
});

test('scheduling, clock, binder and memory events have their own formats', () =>
  assertLines([
    [
      {sched_switch: {}},
      'sched_switch: prev_comm= prev_pid=0 prev_prio=0 prev_state=R ==> next_comm= next_pid=0 next_prio=0',
    ],
    [
      {
        sched_switch: {
          next_prio: -1,
          next_pid: 8,
          next_comm: 'b',
          prev_state: 1,
          prev_prio: 120,
          prev_pid: 7,
          prev_comm: 'a',
        },
      },
      'sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=b next_pid=8 next_prio=-1',
    ],
    [
      {sched_wakeup: {comm: 'a', pid: 2, prio: 3, success: 1, target_cpu: 4}},
      'sched_wakeup: comm=a pid=2 prio=3 target_cpu=004',
    ],
    [{sched_wakeup: {pid: 2}}, 'sched_wakeup: pid=2'],
    [{sched_blocked_reason: {pid: 2, caller: 255, io_wait: 1}}, 'sched_blocked_reason: pid=2 iowait=1 caller=ff'],
    ...['clock_set_rate', 'clock_enable', 'clock_disable'].map((name) => [
      {[name]: {name: 'gpu', state: 5, cpu_id: 1}},
      `${name}: gpu state=5 cpu_id=1`,
    ]),
    [{clk_set_rate: {name: 'bus', rate: 19200000}}, 'clk_set_rate: bus 19200000'],
    [
      {binder_transaction: {debug_id: -2, target_node: -3, to_proc: 4, to_thread: 5, reply: 1, code: 26, flags: 17}},
      'binder_transaction: transaction=4294967294 dest_node=4294967293 dest_proc=4 dest_thread=5 reply=1 flags=0x11 code=0x1a',
    ],
    [
      {binder_transaction: {}},
      'binder_transaction: transaction= dest_node= dest_proc= dest_thread= reply= flags=0x code=0x',
    ],
    [{binder_transaction_received: {debug_id: -1}}, 'binder_transaction_received: transaction=4294967295'],
    [
      {binder_transaction_alloc_buf: {data_size: 8, debug_id: 9, offsets_size: 0, extra_buffers_size: 1}},
      'binder_transaction_alloc_buf: transaction=9 data_size=8 offsets_size=0',
    ],
    [
      {mm_filemap_add_to_page_cache: {pfn: 77, i_ino: 171, index: 3, s_dev: (254 << 20) + 6, page: 1}},
      'mm_filemap_add_to_page_cache: dev 254:6 ino ab page=0000000000000000 pfn=77 ofs=12288',
    ],
  ]));

test('workqueue, interrupt, cgroup and i2c events have their own formats', () => {
  const message = {adapter_nr: 1, msg_nr: 2, addr: 0x2a, flags: 1, len: 3};
  const actions = 'HI TIMER NET_TX NET_RX BLOCK BLOCK_IOPOLL TASKLET SCHED HRTIMER RCU 10'.split(' ');
  return assertLines([
    [{workqueue_activate_work: {work: 0xab}}, 'workqueue_activate_work: work struct ab'],
    [{workqueue_execute_end: {work: 0xab, function: 1}}, 'workqueue_execute_end: work struct ab'],
    [{workqueue_execute_start: {work: 0xab, function: 0xcd}}, 'workqueue_execute_start: work struct ab: function cd'],
    [
      {workqueue_queue_work: {work: 0xab, function: 0xcd, req_cpu: 8, cpu: 1}},
      'workqueue_queue_work: work struct=ab function=cd req_cpu=8 cpu=1',
    ],
    [{workqueue_queue_work: {work: 1, workqueue: 'events'}}, 'workqueue_queue_work: work struct=1 workqueue=events'],
    [{hrtimer_expire_entry: {hrtimer: 16, now: 5, function: 17}}, 'hrtimer_expire_entry: hrtimer=10 function=11 now=5'],
    [{irq_handler_entry: {irq: 4, name: 'uart', handler: 9}}, 'irq_handler_entry: irq=4 name=uart'],
    [{irq_handler_exit: {irq: 4, ret: 1}}, 'irq_handler_exit: irq=4 ret=handled'],
    [{irq_handler_exit: {irq: 4, ret: 0}}, 'irq_handler_exit: irq=4 ret=unhandled'],
    ...actions.map((action, vec) => [{softirq_entry: {vec}}, `softirq_entry: vec=${vec} [action=${action}]`]),
    [{softirq_exit: {vec: 1}}, 'softirq_exit: vec=1 [action=TIMER]'],
    [
      {cgroup_attach_task: {dst_root: 1, dst_id: 2, pid: 3, comm: 'c', cname: 'n', dst_level: 4, dst_path: '/p'}},
      'cgroup_attach_task: dst_root=1 dst_id=2 cgroup=n dst_level=4 dst_path=/p pid=3 comm=c',
    ],
    [{i2c_read: message}, 'i2c_read: i2c-1 #2 a=02a f=0001 l=3'],
    [{i2c_write: {...message, buf: Buffer.from([10, 255, 1])}}, 'i2c_write: i2c-1 #2 a=02a f=0001 l=3 [0a-ff-01]'],
    [{i2c_reply: {adapter_nr: 1, msg_nr: 0, buf: Buffer.alloc(65)}}, `i2c_reply: i2c-1 #0 [${'00-'.repeat(63)}00]`],
    [{i2c_result: {adapter_nr: 1, nr_msgs: 2, ret: -6}}, 'i2c_result: i2c-1 n=2 ret=-6'],
  ]);
});

test("vendors' markers print as markers", () => {
  const fields = {pid: 7, name: 'n', type: 'C'.charCodeAt(0), value: 3};
  const generic = Object.entries(fields).map(([name, value]) => ({
    name,
    [name === 'name' ? 'str_value' : 'int_value']: value,
  }));
  return assertLines([
    [{tracing_mark_write: {pid: 7, trace_name: 'n', trace_begin: 1}}, 'tracing_mark_write: B|7|n'],
    [{tracing_mark_write: {pid: 7, trace_name: 'n'}}, 'tracing_mark_write: E|7|n'],
    [{dpu_tracing_mark_write: fields}, 'tracing_mark_write: C|7|n|3'],
    [{g2d_tracing_mark_write: fields}, 'tracing_mark_write: C|7|n|3'],
    [{panel_write_generic: fields}, '0: C|7|n|3'],
    [{samsung_tracing_mark_write: {pid: 7, trace_name: 'n', trace_type: 66, value: 0}}, '0: B|7|n'],
    [{sde_tracing_mark_write: {pid: 7, trace_name: 'n', trace_type: 69}}, '0: E|7'],
    [{sde_tracing_mark_write: {pid: 7, trace_name: 'two\nlines', trace_begin: 1}}, '0: B|7|two lines'],
    [{zero: {pid: 7, name: 'n', flag: 4, value: -3}}, '0: C|7|n|-3'],
    [{lwis_tracing_mark_write: {pid: 7, lwis_name: 'l', func_name: 'f', type: 66}}, '0: B|7|f'],
    [{mali_tracing_mark_write: fields}, '0: C|7|n|3'],
    [{mali_tracing_mark_write: {...fields, type: 1}}, 'mali_tracing_mark_write: pid=7 name=n type=1 value=3'],
    [{generic: {event_name: 'tracing_mark_write', field: generic}}, '0: C|7|n|3'],
  ]);
});

test('line ends and escapes in a text become spaces', () =>
  assertLines([[{print: {buf: 'a\rb\x1b[2Jc\nd\n'}}, 'tracing_mark_write: a b [2Jc d']]));

test('the flags column shows common_flags', async () => {
  const columns = {0: '....', 1: 'd...', 0x09: 'd.h.', 0x14: '.ns.', 0x18: '..H.', 0x20: '.p..', 0x25: 'dN..'};
  const events = Object.keys(columns).flatMap((flags, index) => [
    {...marker(index + 1, 7, 'text'), common_flags: Number(flags)},
    {...schedSwitch(index + 1, 7, 8), common_flags: Number(flags)},
  ]);
  const {output} = await runEverywhere(trace(bundle(0, events)), {mode: 'systrace'});
  assert.deepEqual(
    eventLines(String(output)).map((line) => line.match(/\] (\S+)/)[1]),
    Object.values(columns).flatMap((column) => [column, column]),
  );
});

test('gfp_flags are named', () =>
  assertLines(
    [
      [0, 'GFP_NOWAIT'],
      [0x24000c0, 'GFP_KERNEL'],
      [0x24200ca + 0x8000, 'GFP_HIGHUSER_MOVABLE|GFP_ZERO'],
      [0x221, 'GFP_HIGH|GFP_NOWARN|0x1'],
      [4, '0x4'],
    ].map(([gfp_flags, text]) => [{mm_page_alloc: {gfp_flags}}, `mm_page_alloc: gfp_flags=${text}`]),
  ));

test('kernel symbols replace their ids', () =>
  assertLines(
    [
      [{sched_blocked_reason: {pid: 2, caller: 1}}, 'sched_blocked_reason: pid=2 caller=do_wait'],
      [{workqueue_execute_start: {work: 1, function: 2}}, 'workqueue_execute_start: work struct 1: function flush'],
      [{workqueue_queue_work: {work: 1, function: 2}}, 'workqueue_queue_work: work struct=1 function=flush'],
      [{hrtimer_expire_entry: {function: 2}}, 'hrtimer_expire_entry: function=flush'],
      [{funcgraph_entry: {depth: 1, func: 1}}, 'funcgraph_entry: depth=1 func=do_wait'],
      [{funcgraph_exit: {func: 30}}, 'funcgraph_exit: func=30'],
      [{mm_shrink_slab_start: {shrink: 2}}, 'mm_shrink_slab_start: shrink=flush'],
    ],
    cleared({interned_data: {kernel_symbols: table('str', 'do_wait', 'flush')}}),
  ));

test('generic and described events print their own names and fields', () => {
  const field = [
    {name: 's', str_value: 'x'},
    {name: 'none'},
    {name: 'i', int_value: -1},
    {name: 'u', uint_value: 2n ** 64n - 2n},
  ];
  const described = (name) => ({
    field_id: 65536,
    event_descriptor: encode('DescriptorProto', {
      name,
      field: [
        {name: 'text', number: 1, type: 'TYPE_STRING'},
        {name: 'signed', number: 2, type: 'TYPE_INT64'},
        {name: 'unsigned', number: 3, type: 'TYPE_UINT64'},
      ],
    }),
  });
  return assertLines(
    [
      [{generic: {event_name: 'mine', field}}, 'mine: s=x i=-1 u=-2'],
      [
        {$65536: encode('FtraceEvent', {$3: -1, $2: -1, $1: 'x'})},
        'first: unsigned=18446744073709551615 signed=-1 text=x',
      ],
    ],
    [],
    {generic_event_descriptors: [described('first'), described('second')]},
  );
});

const OLD_STATES = {
  0: 'R',
  1: 'S',
  2: 'D',
  4: 'T',
  8: 't',
  16: 'X',
  32: 'Z',
  7: 'S|D',
  0x40: 'x',
  0x82: 'D|K',
  0x100: 'W',
  0x200: 'P',
  0x400: 'N',
  0x402: 'I',
  0x10001: 'S',
};
for (const [sysname, release, states] of [
  ['Linux', '4.7.1', {...OLD_STATES, 0x800: 'R+'}],
  ['Fuchsia', '6.1', {...OLD_STATES, 0x800: 'R+'}],
  ['Linux', '4.8-rc1', {...OLD_STATES, 0x1000: 'R+'}],
  ['Linux', '4.13.0', {0x80: 'K', 0x1000: 'R+'}],
  ['Linux', '4.14.0', {0: 'R', 2: 'D', 0x40: 'P', 0x80: 'I', 0x100: 'R+', 0x201: '?'}],
  ['Linux', '6.1.25-android14', {0x80: 'I', 0x100: 'R+'}],
]) {
  test(`task states are those of ${sysname} ${release}`, async () => {
    const events = Object.keys(states).map((prev_state) => schedSwitch(1, 7, 7, {prev_state}));
    const {bodies} = await toSystrace([bundle(0, events), {system_info: {utsname: {sysname, release}}}]);
    assert.deepEqual(
      bodies.map((body) => body.match(/prev_state=(\S+)/)[1]),
      Object.values(states),
    );
  });
}

test('ctrace is a line and then the systrace as one zlib stream', async () => {
  const packets = [
    bundle(
      0,
      Array.from({length: 15_000}, (_, index) => marker(index, 7, `C|7|count|${index ** 2}`)),
    ),
  ];
  const {output} = await runEverywhere(trace(packets), {mode: 'ctrace'});
  assert.equal(String(output.subarray(0, 7)), 'TRACE:\n');
  const {buffer, engine} = zlib.inflateSync(output.subarray(7), {info: true});
  assert.equal(engine.bytesWritten, output.length - 7);
  assert.ok(buffer.equals((await toSystrace(packets)).output));
});

test('JSON holds the lines, a clock sync and a process dump, whatever bytes they have', async () => {
  const buf = Buffer.concat([Buffer.from('B|7|"q" \\ \t 😀 '), Buffer.from([0xff])]);
  const {document, events} = await toJson([
    processTree(0, {pid: 7, ppid: 1, cmdline: ['my "app"', '-x']}, {tid: 7, tgid: 7, name: 'a"b'}),
    bundle(0, kernelEvent(1, 7, {print: {buf}})),
  ]);
  assert.deepEqual(events, []);
  assert.deepEqual(
    eventLines(document.systemTraceEvents).map((line) => line.trim()),
    [
      'a"b-7     (    7) [000] .... 0.000001: tracing_mark_write: B|7|"q" \\ \t 😀 \ufffd',
      '<...>-12345 (-----) [000] ...1 0.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=0',
    ],
  );
  const [title, heading, ...rows] = document.androidProcessDump.trimEnd().split('\n');
  assert.deepEqual([title, heading], ['PROCESS DUMP', 'USER PID PPID VSZ RSS WCHAN PC S NAME COMM']);
  assert.deepEqual(
    rows.map((row) => row.split(' ')).map((words) => [words[1], words[8]]),
    [['7', 'my_"app"']],
  );
});

test('a systrace of track events is a header, and says what it left out', async () => {
  const packet = {trusted_packet_sequence_id: 1, timestamp: 1, track_event: {type: 'TYPE_INSTANT'}};
  const {lines, report} = await toSystrace([packet, packet], {counters: {no_kernel_events: 1, not_systrace: 2}});
  assert.deepEqual(lines, []);
  assert.match(report.warnings.join('\n'), /no kernel events/);
});
