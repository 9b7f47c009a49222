import assert from 'node:assert/strict';
import test from 'node:test';
import {trace} from '../support/encode.js';
import {ask} from './support.js';

const kernel = (cpu, ...event) => ({ftrace_events: {cpu, event}});
const marker = (timestamp, pid, buf) => ({timestamp, pid, print: {buf}});
const packet = (timestamp, content) => ({timestamp, trusted_packet_sequence_id: 1, ...content});
const track = (track_descriptor) => packet(0, {track_descriptor});
const event = (timestamp, type, track_uuid, rest) =>
  packet(timestamp, {track_event: {type: `TYPE_${type}`, track_uuid, ...rest}});
const THREAD = track({uuid: 1, thread: {pid: 5, tid: 6, thread_name: 'worker'}});

/** Takes pairs of a query and its rows. */
async function check(input, ...pairs) {
  const answers = await ask(input, ...pairs.map(([sql]) => sql));
  pairs.forEach(([sql, rows], index) => assert.deepEqual(answers[index], rows, sql));
}

test('a trace without events has the idle thread, and bounds of 0', () =>
  check(
    trace(packet(9, {service_event: {tracing_disabled: true}})),
    ['select * from trace_bounds', [[0, 0]]],
    ['select upid, id, pid, name from process', [[0, 0, 0, null]]],
    ['select utid, id, tid, name, upid from thread', [[0, 0, 0, 'swapper', 0]]],
    ["select name, int_value from metadata where name glob '*_ns'", [['tracing_disabled_ns', 9]]],
    ["select count(*) > 20, max(value) from stats where source = 'analysis'", [[1, 0]]],
  ));

test('sched runs from one switch of a CPU to the next', () => {
  const change = (timestamp, prev_pid, prev_state, next_pid) => ({
    timestamp,
    pid: prev_pid,
    sched_switch: {
      prev_comm: `t${prev_pid}`,
      prev_pid,
      prev_prio: 120,
      prev_state,
      next_comm: `t${next_pid}`,
      next_pid,
      next_prio: 100 + next_pid,
    },
  });
  const compact_sched = {
    intern_table: ['c'],
    switch_timestamp: [15, 10],
    switch_prev_state: [0, 2],
    switch_next_pid: [9, 0],
    switch_next_prio: [99, 120],
    switch_next_comm_index: [0, 0],
    waking_timestamp: [17],
    waking_pid: [8],
    waking_target_cpu: [2],
    waking_prio: [-1],
    waking_comm_index: [0],
  };
  return check(
    trace(kernel(0, change(10, 0, 0, 7), change(20, 7, 0x82, 8), change(40, 8, 0x800, 7)), {
      ftrace_events: {cpu: 3, compact_sched},
    }),
    [
      'select ts, dur, cpu, tid, end_state, priority from sched join thread using (utid) order by sched.id',
      [
        [10, 10, 0, 7, 'DK', 107],
        [20, 20, 0, 8, 'R+', 108],
        [25, -1, 3, 0, null, 120],
        [40, -1, 0, 7, null, 107],
      ],
    ],
    [
      "select e.name, tid, group_concat(key || '=' || display_value, ' ') from ftrace_event e join thread using (utid) join args using (arg_set_id) where cpu = 3 group by e.id",
      [
        ['sched_waking', 9, 'comm=c pid=8 prio=-1 target_cpu=2'],
        ['sched_switch', 9, 'prev_comm=c prev_pid=9 prev_prio=99 prev_state=2 next_comm=c next_pid=0 next_prio=120'],
      ],
    ],
    ['select * from trace_bounds', [[10, 40]]],
  );
});

test('processes and threads have their lives and families', () =>
  check(
    trace(
      packet(1, {
        process_tree: {
          processes: {pid: 5, ppid: 1, uid: 1000, cmdline: ['app', '-x']},
          threads: {tid: 6, tgid: 5, name: 'worker'},
        },
      }),
      kernel(
        0,
        {timestamp: 10, pid: 5, task_newtask: {pid: 8, comm: 'child', clone_flags: 0}},
        {timestamp: 20, pid: 5, sched_process_free: {pid: 8}},
      ),
    ),
    [
      'select p.pid, p.name, p.start_ts, p.end_ts, parent.pid, p.uid, p.cmdline from process p join process parent on p.parent_upid = parent.upid where p.pid = 5',
      [[5, 'app', null, null, 1, 1000, 'app -x']],
    ],
    [
      'select tid, pid, thread.start_ts, thread.end_ts, is_main_thread from thread join process using (upid) where tid > 5 order by tid',
      [
        [6, 5, null, null, 0],
        [8, 8, 10, 20, 1],
      ],
    ],
  ));

test('markers and track events share one table, in time order, with their parents and flows', () =>
  check(
    trace(
      THREAD,
      event(10, 'SLICE_BEGIN', 1, {name: 'outer', categories: ['a', 'b'], thread_time_absolute_us: 1}),
      event(30, 'INSTANT', 1, {name: 'tick', flow_ids: [4]}),
      event(50, 'SLICE_END', 1, {thread_time_absolute_us: 3}),
      event(60, 'SLICE_BEGIN', 1, {name: 'open', terminating_flow_ids: [4]}),
      kernel(0, marker(20, 7, 'B|5|marked'), marker(25, 7, 'B|5|inner'), marker(35, 7, 'E|5'), marker(70, 7, 'E|5')),
    ),
    [
      'select s.id, ts, dur, tid, category, s.name, depth, s.parent_id, thread_ts, thread_dur, t.name from slice s join thread_track t on track_id = t.id join thread using (utid) order by s.id',
      [
        [0, 10, 40, 6, 'a,b', 'outer', 0, null, 1000, 2000, null],
        [1, 20, 50, 7, null, 'marked', 0, null, null, null, null],
        [2, 25, 10, 7, null, 'inner', 1, 1, null, null, null],
        [3, 30, 0, 6, null, 'tick', 1, 0, null, null, null],
        [4, 60, -1, 6, null, 'open', 0, null, null, null, null],
      ],
    ],
    ['select slice_out, slice_in from flow', [[3, 4]]],
    ['select * from trace_bounds', [[10, 70]]],
  ));

test('tracks belong to threads, processes or nothing, and states are not slices', () =>
  check(
    trace(
      THREAD,
      track({uuid: 2, process: {pid: 5}}),
      track({uuid: 3, parent_uuid: 2, name: 'queue'}),
      track({uuid: 4, parent_uuid: 3, name: 'lane'}),
      track({uuid: 5, parent_uuid: 1, name: 'aside'}),
      track({uuid: 6, name: 'mode', state: {}}),
      track({uuid: 7, name: 'unused'}),
      [4, 5, 2, 0].map((uuid) => event(10 + uuid, 'INSTANT', uuid, {name: `on ${uuid}`})),
      event(20, 'STATE', 6, {name: 'asleep'}),
      packet(30, {
        track_event: {
          name: 'legacy',
          categories: 'c',
          track_uuid: 1,
          legacy_event: {phase: 'b'.charCodeAt(0), local_id: 1},
        },
      }),
      kernel(0, marker(40, 6, 'S|5|async|1')),
    ),
    [
      'select s.name, t.name, tid, pid from slice s join track t on t.id = track_id left join thread_track tt on tt.id = t.id left join thread using (utid) left join process_track pt on pt.id = t.id left join process on process.upid = pt.upid order by ts',
      [
        ['on 0', null, null, null],
        ['on 2', null, null, 5],
        ['on 4', 'lane', null, 5],
        ['on 5', 'aside', 6, null],
        ['legacy', 'legacy', null, 5],
        ['async', 'async', null, 5],
      ],
    ],
    [
      "select t.name, t.type, parent.name from track t left join track parent on parent.id = t.parent_id where t.name in ('lane', 'mode', 'unused') order by 1",
      [
        ['lane', 'slice', 'queue'],
        ['mode', 'state', null],
        ['unused', 'slice', null],
      ],
    ],
  ));

test('counters of CPUs, GPUs, processes and threads', () =>
  check(
    trace(
      THREAD,
      track({uuid: 2, parent_uuid: 1, name: 'load', description: 'how busy', counter: {unit_name: 'percent'}}),
      event(5, 'COUNTER', 2, {double_counter_value: -1.5}),
      packet(50, {sys_stats: {cpufreq_khz: [600, 700], gpufreq_mhz: [2]}}),
      kernel(
        0,
        {timestamp: 10, pid: 0, cpu_frequency: {state: 300, cpu_id: 1}},
        {timestamp: 20, pid: 0, cpu_idle: {state: 2 ** 32 - 1, cpu_id: 0}},
        {timestamp: 30, pid: 0, gpu_frequency: {gpu_id: 0, state: 900}},
        marker(40, 6, 'C|5|heap|12'),
      ),
    ),
    [
      'select ts, name, value from counter c join counter_track t on t.id = track_id order by c.id',
      [
        [5, 'load', -1.5],
        [10, 'cpufreq', 300],
        [20, 'cpuidle', 2 ** 32 - 1],
        [30, 'gpufreq', 900],
        [40, 'heap', 12],
        [50, 'cpufreq', 600],
        [50, 'cpufreq', 700],
        [50, 'gpufreq', 2000],
      ],
    ],
    [
      'select name, cpu from cpu_counter_track order by 1, 2',
      [
        ['cpufreq', 0],
        ['cpufreq', 1],
        ['cpuidle', 0],
      ],
    ],
    ['select name, gpu_id from gpu_counter_track', [['gpufreq', 0]]],
    ['select t.name, pid from process_counter_track t join process using (upid)', [['heap', 5]]],
    [
      'select t.name, unit, description, tid from thread_counter_track t join thread using (utid)',
      [['load', 'percent', 'how busy', 6]],
    ],
  ));

test('args are typed leaves, and those of an end merge in', () => {
  const debug_annotations = [
    {name: 'a', array_values: [{dict_entries: {name: 'b', int_value: -3}}, {uint_value: 2n ** 64n - 1n}]},
    {name: 'flag', bool_value: true},
    {name: 'at', pointer_value: 255},
    {name: 'ratio', double_value: 2},
    {name: 'low', double_value: -Infinity},
    {name: 'text', string_value: 'é"\\\n\x01'},
    {name: 'json', legacy_json_value: '{"none":null,"empty":[],"half":0.5}'},
  ];
  return check(
    trace(
      THREAD,
      event(1, 'SLICE_BEGIN', 1, {debug_annotations}),
      event(2, 'SLICE_END', 1, {debug_annotations: {name: 'flag', bool_value: false}}),
      event(3, 'SLICE_BEGIN', 1),
      event(4, 'SLICE_END', 1, {debug_annotations: {name: 'late', int_value: 1}}),
      event(5, 'INSTANT', 1),
    ),
    [
      'select key, flat_key, value_type, int_value, string_value, real_value, display_value from slice join args using (arg_set_id) where ts = 1 order by key',
      [
        ['debug.a[0].b', 'debug.a.b', 'int', -3, null, null, '-3'],
        ['debug.a[1]', 'debug.a', 'uint', -1, null, null, '18446744073709551615'],
        ['debug.at', 'debug.at', 'pointer', 255, null, null, '0xff'],
        ['debug.flag', 'debug.flag', 'bool', 0, null, null, 'false'],
        ['debug.json.empty', 'debug.json.empty', 'json', null, '[]', null, '[]'],
        ['debug.json.half', 'debug.json.half', 'real', null, null, 0.5, '0.5'],
        ['debug.json.none', 'debug.json.none', 'null', null, null, null, null],
        ['debug.low', 'debug.low', 'real', null, null, -Infinity, '-Infinity'],
        ['debug.ratio', 'debug.ratio', 'real', null, null, 2, '2'],
        ['debug.text', 'debug.text', 'string', null, 'é"\\\n\x01', null, 'é"\\\n\x01'],
      ],
    ],
    [
      "select extract_arg(arg_set_id, 'debug.a[0].b'), extract_arg(arg_set_id, 'debug.late'), arg_set_id is null from slice",
      [
        [-3, null, 0],
        [null, 1, 0],
        [null, null, 1],
      ],
    ],
    [
      "select extract_arg(99, 'a'), extract_arg(-1, 'a'), extract_arg(0.5, 'debug.at'), extract_arg(0, null), count(*) from args where arg_set_id = 99",
      [[null, null, null, null, 0]],
    ],
    ["select count(*) from args where key = 'debug.late' or arg_set_id = 0", [[11]]],
  );
});

test("a kernel event's fields are its args", () =>
  check(
    trace({
      trusted_packet_sequence_id: 1,
      sequence_flags: 1,
      interned_data: {kernel_symbols: {iid: 3, str: 'io_schedule'}},
      ...kernel(
        2,
        {timestamp: 1, pid: 4, sched_blocked_reason: {pid: 4, caller: 3}},
        {timestamp: 2, pid: 4, sys_enter: {id: -1, args: [5, 6]}},
        {
          timestamp: 3,
          pid: 4,
          generic: {
            event_name: 'mine',
            field: [
              {name: 's', str_value: 'x'},
              {name: 'i', int_value: -2},
              {name: 'u', uint_value: 2},
            ],
          },
        },
      ),
    }),
    [
      'select name, key, value_type, display_value from ftrace_event join args using (arg_set_id)',
      [
        ['sched_blocked_reason', 'pid', 'int', '4'],
        ['sched_blocked_reason', 'caller', 'string', 'io_schedule'],
        ['sys_enter', 'id', 'int', '-1'],
        ['sys_enter', 'args[0]', 'uint', '5'],
        ['sys_enter', 'args[1]', 'uint', '6'],
        ['mine', 's', 'string', 'x'],
        ['mine', 'i', 'int', '-2'],
        ['mine', 'u', 'uint', '2'],
      ],
    ],
  ));

test('heap dumps are changes since the last one', () => {
  const interned_data = {
    mappings: {iid: 1},
    function_names: {iid: 1, str: 'f'},
    frames: {iid: 1, function_name_id: 1, mapping_id: 1},
    callstacks: {iid: 1, frame_ids: [1]},
  };
  const dump = (index, timestamp, totals) =>
    packet(timestamp, {
      profile_packet: {
        index,
        process_dumps: {pid: 5, heap_name: 'libc.malloc', timestamp, samples: {callstack_id: 1, ...totals}},
      },
    });
  return check(
    trace(
      packet(0, {
        sequence_flags: 1,
        interned_data,
        clock_snapshot: {
          clocks: [
            {clock_id: 6, timestamp: 1000},
            {clock_id: 4, timestamp: 0},
          ],
        },
      }),
      dump(0, 10, {alloc_count: 2, self_allocated: 64}),
      dump(1, 20, {alloc_count: 3, self_allocated: 96, free_count: 1, self_freed: 16}),
    ),
    [
      'select ts, pid, heap_name, callsite_id, count, size from heap_profile_allocation join process using (upid)',
      [
        [1010, 5, 'libc.malloc', 0, 2, 64],
        [1020, 5, 'libc.malloc', 0, 1, 32],
        [1020, 5, 'libc.malloc', 0, -1, -16],
      ],
    ],
    ['select * from trace_bounds', [[1010, 1020]]],
  );
});

test('stats hold what the recorder says, and the damage that the import met', () => {
  const whole = trace(
    {ftrace_stats: {phase: 'END_OF_TRACE', cpu_stats: {cpu: 2, entries: 8}}},
    kernel(0, marker(5, 1, 'I|1|x'), {pid: 1, print: {buf: 'no time'}}),
    kernel(0, marker(6, 1, 'cut off')),
  );
  return check(
    whole.subarray(0, -3),
    [
      'select name, idx, severity, source, value from stats where value > 0',
      [
        ['ftrace_cpu_entries_end', 2, 'info', 'trace', 8],
        ['cut_short', null, 'error', 'analysis', 1],
        ['bad_ftrace_event', null, 'error', 'analysis', 1],
        ['import_warning', 0, 'error', 'analysis', 1],
      ],
    ],
    ['select * from trace_bounds', [[5, 6]]],
  );
});

test('JSON fills the same tables', () => {
  const on = {pid: 5, tid: 6, cat: 'c'};
  const traceEvents = [
    {...on, ph: 'M', name: 'thread_name', args: {name: 'worker'}},
    {...on, ph: 'X', name: 'outer', ts: 1, dur: 9, args: {list: [1, 2.5], text: 'x'}},
    {...on, ph: 'B', name: 'inner', ts: 2},
    {...on, ph: 'E', ts: 3.5, args: {late: true}},
    {...on, ph: 'b', name: 'async', ts: 4, id2: {local: '0x1'}},
    {...on, ph: 'C', name: 'memory', ts: 5, args: {used: 7}},
  ];
  return check(
    Buffer.from(`\ufeff${JSON.stringify({traceEvents})}\r\n`),
    [
      'select s.name, ts, dur, depth, thread.name from slice s left join thread_track t on t.id = track_id left join thread using (utid) order by ts',
      [
        ['outer', 1000, 9000, 0, 'worker'],
        ['inner', 2000, 1500, 1, 'worker'],
        ['async', 4000, -1, 0, null],
      ],
    ],
    [
      'select key, value_type, display_value from slice join args using (arg_set_id) order by key',
      [
        ['args.late', 'bool', 'true'],
        ['args.list[0]', 'int', '1'],
        ['args.list[1]', 'real', '2.5'],
        ['args.text', 'string', 'x'],
      ],
    ],
    [
      'select t.name, pid, value from counter join process_counter_track t on t.id = track_id join process using (upid)',
      [['memory used', 5, 7]],
    ],
  );
});

test('so does systrace text', () => {
  const line = (time, text) => `  app-7 (  5) [001] .... 1.00000${time}: ${text}\r\n`;
  const change = (state, next) =>
    `sched_switch: prev_comm=app prev_pid=7 prev_prio=120 prev_state=${state} ==> next_comm=app next_pid=${next} next_prio=110`;
  const lines = [
    line(1, change('S', 7)),
    line(2, 'tracing_mark_write: B|5|work'),
    line(3, 'cpu_frequency: state=300 cpu_id=1'),
    line(4, 'unheard_of: a=1'),
    line(5, change('R+', 0)),
  ];
  return check(
    Buffer.from(`# tracer: nop\r\n${lines.join('')}`),
    [
      'select ts, dur, cpu, tid, end_state from sched join thread using (utid) order by ts',
      [
        [1000001000, 4000, 1, 7, 'R+'],
        [1000005000, -1, 1, 0, null],
      ],
    ],
    ['select name, dur from slice', [['work', -1]]],
    ['select cpu, value from counter join cpu_counter_track t on t.id = track_id', [[1, 300]]],
    [
      'select name from ftrace_event',
      [['sched_switch'], ['tracing_mark_write'], ['cpu_frequency'], ['unheard_of'], ['sched_switch']],
    ],
  );
});

test('a run whose closing switch was lost has no end, and an empty name is not a missing one', () => {
  const change = (timestamp, prev_pid, next_pid) => ({
    timestamp,
    pid: prev_pid,
    sched_switch: {prev_pid, next_pid, next_comm: ''},
  });
  return check(
    trace(kernel(0, change(10, 0, 7), change(20, 8, 9), change(30, 9, 0), marker(40, 5, 'unnamed'))),
    [
      'select tid, dur from sched join thread using (utid) order by ts',
      [
        [7, -1],
        [9, 10],
        [0, -1],
      ],
    ],
    [
      'select tid, name from thread where tid in (5, 7) order by tid',
      [
        [5, null],
        [7, ''],
      ],
    ],
    ["select value, severity from stats where name = 'sched_switch_missed'", [[1, 'data_loss']]],
  );
});
