// Frames, logs, packages, GPU stages, samples and the scheduling of other kernels.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {BOOTTIME, bundle, cleared, marker, REALTIME, snapshot} from '../convert/packets.js';
import {toJson} from '../convert/support.js';
import {ask} from '../engine/support.js';
import {trace} from '../support/encode.js';
import {at, CLOCKS, frame, frameEnd, log, taskState} from './packets.js';

const rowsOf = async (packets, sql) => (await ask(trace(packets), sql))[0];

const SURFACE = {token: 70, display_frame_token: 71, pid: 10, layer_name: 'window'};
const FRAMES = [
  frame(1, 'expected_surface', {cookie: 1, ...SURFACE}),
  frame(1, 'expected_surface', {cookie: 2, ...SURFACE, layer_name: 'another'}),
  frame(2, 'actual_surface', {
    cookie: 3,
    ...SURFACE,
    present_type: 'PRESENT_LATE',
    jank_type: 64 + 128,
    is_buffer: true,
  }),
  frame(3, 'expected_display', {cookie: 4, token: 71, pid: 20}),
  frame(4, 'actual_display', {cookie: 5, token: 71, pid: 20, jank_type: 1, on_time_finish: true}),
  ...[1, 2, 3, 4, 5].map((cookie) => frameEnd(10 + cookie, cookie)),
];

test('a frame is an async slice of its process, and an expected one comes once for all layers', async () => {
  const {events} = await toJson(FRAMES);
  assert.deepEqual(
    events.map(({ph, name, pid, ts, id2}) => `${ph} ${name} ${pid} @${ts} ${id2.local}`),
    [
      'b Expected Timeline 10 @1 0x1',
      'b Actual Timeline 10 @2 0x3',
      'b Expected Timeline 20 @3 0x4',
      'b Actual Timeline 20 @4 0x5',
      'e Expected Timeline 10 @11 0x1',
      'e Actual Timeline 10 @13 0x3',
      'e Expected Timeline 20 @14 0x4',
      'e Actual Timeline 20 @15 0x5',
    ],
  );
  assert.deepEqual(events[1].args, {
    'Surface frame token': 70,
    'Display frame token': 71,
    'Layer name': 'window',
    'Jank type': 'App Deadline Missed, Buffer Stuffing',
    'Jank severity type': 'Unknown',
    'Jank tag': 'Self Jank',
    'Present type': 'Late Present',
    'Prediction type': 'Unspecified Prediction',
    'On time finish': 0,
    'GPU composition': 0,
    'Is Buffer?': 'Yes',
  });
});

test("the frame tables have a slice's id, though markers come between", async () => {
  const packets = [...FRAMES, bundle(0, [marker(2.5, 11, 'I|10|a'), marker(20, 11, 'I|10|b')])];
  const columns = 'f.ts, f.dur, f.name, s.name, pid, display_frame_token, surface_frame_token, layer_name';
  const joins = 'f join slice s on s.id = f.id join process using (upid) order by f.ts';
  assert.deepEqual(await rowsOf(packets, `select ${columns} from expected_frame_timeline_slice ${joins}`), [
    [1000, 10000, '70', '70', 10, 71, 70, 'window'],
    [3000, 11000, '71', '71', 20, 71, null, null],
  ]);
  const outcome = 'jank_type, jank_severity_type, jank_tag, present_type, on_time_finish';
  assert.deepEqual(await rowsOf(packets, `select s.ts, ${outcome} from actual_frame_timeline_slice ${joins}`), [
    [2000, 'App Deadline Missed, Buffer Stuffing', 'Unknown', 'Self Jank', 'Late Present', 0],
    [4000, 'None', 'None', 'No Jank', 'Unspecified Present', 1],
  ]);
});

test('a frame that never ends has no duration, but an end in JSON, for the legacy viewer', async () => {
  const packets = [frame(4, 'actual_display', {cookie: 5, token: 71, pid: 20})];
  const {events} = await toJson(packets);
  assert.deepEqual([events.length, events[1].ph, events[1].ts, events[1].args], [2, 'e', 4, {end_unknown: true}]);
  assert.deepEqual(await rowsOf(packets, 'select dur from actual_frame_timeline_slice'), [[-1]]);
});

test('a frame without a process or a sound time is counted', async () => {
  const timeless = {...frame(0, 'actual_display', {cookie: 2, token: 1, pid: 20}), timestamp: 2n ** 63n - 5n};
  const {events} = await toJson([frame(1, 'actual_display', {cookie: 1, token: 1}), timeless], {
    counters: {bad_frame: 2},
  });
  assert.deepEqual(events, []);
});

const LOGS = [
  CLOCKS,
  at(50, {
    android_log: {
      events: [
        log(7, {prio: 'PRIO_WARN', message: 'say "it"'}),
        log(5, {
          args: [
            {name: 'a', int_value: -1},
            {name: 'b', string_value: 'x'},
            {name: 'c', float_value: 0.5},
          ],
        }),
      ],
    },
  }),
];

test('a log entry is an instant on its thread, and a row of android_logs but not of slice', async () => {
  assert.deepEqual((await toJson(LOGS)).shown, [
    'I Tag 10/11 @5 args={"prio":4,"msg":"a=-1 b=\\"x\\" c=0.500000"} cat=android_log s=t',
    'I Tag 10/11 @7 args={"prio":5,"msg":"say \\"it\\""} cat=android_log s=t',
  ]);
  const sql = 'select ts, tid, prio, tag, msg, (select count(*) from slice) from android_logs join thread using (utid)';
  assert.deepEqual(await rowsOf(LOGS, `${sql} where prio = 5`), [[7000, 11, 5, 'Tag', 'say "it"', 0]]);
});

test('a log waits for its clock, and an entry from before the boot is counted', async () => {
  assert.equal((await toJson(LOGS.toReversed())).events.length, 2);
  const early = [snapshot([BOOTTIME, 0], [REALTIME, 1006]), LOGS[1]];
  assert.deepEqual(
    (await toJson(early, {counters: {log_before_boot: 1}})).events.map(({ts}) => ts),
    [1],
  );
});

test('each package is listed once', async () => {
  const packages = [
    {name: 'a"b', uid: 1000, version_code: 3, debuggable: true},
    {name: 'c', uid: 1001},
  ];
  const packets = [{packages_list: {packages}}, {packages_list: {packages}}];
  assert.deepEqual((await toJson(packets)).document.androidPackages, [packages[0], {...packages[1], version_code: 0}]);
  assert.deepEqual(await rowsOf(packets, 'select * from package_list'), [
    [0, 'a"b', 1000, 1, 0, 3],
    [1, 'c', 1001, 0, 0, 0],
  ]);
});

test("a GPU's stages are named by a list or by interned data, and may overlap", async () => {
  const stage = (time, fields) => at(time, {gpu_render_stage_event: {event_id: time, duration: 3000, ...fields}});
  const packets = [
    cleared({
      interned_data: {
        gpu_specifications: [
          {iid: 1, name: 'compute'},
          {iid: 2, name: 'dispatch'},
        ],
        graphics_contexts: {iid: 5, pid: 10},
      },
    }),
    at(0, {
      gpu_render_stage_event: {specifications: {hw_queue: {name: 'queue'}, stage: [{name: 'bin'}, {name: 'draw'}]}},
    }),
    stage(1, {hw_queue_id: 0, stage_id: 1, extra_data: {name: 'width', value: '9'}}),
    stage(2, {hw_queue_id: 0, stage_id: 7}),
    stage(3, {hw_queue_iid: 1, stage_iid: 2, context: 5}),
  ];
  const {events} = await toJson(packets);
  const begins = events.filter(({ph}) => ph === 'b');
  assert.deepEqual(
    begins.map(({name, pid, args}) => [name, pid, args]),
    [
      ['draw', 0, {width: '9', track_name: 'queue'}],
      ['render stage 7', 0, {track_name: 'queue'}],
      ['dispatch', 10, {context_id: 5, track_name: 'compute'}],
    ],
  );
  assert.equal(new Set(begins.map(({id}) => id)).size, 3);
  assert.deepEqual(
    await rowsOf(packets, 'select ts, dur, t.name from slice join gpu_track t on t.id = track_id order by ts'),
    [
      [1000, 3000, 'queue'],
      [2000, 3000, 'queue'],
      [3000, 3000, 'compute'],
    ],
  );
});

test('a trigger is an instant of the whole trace', async () => {
  assert.deepEqual((await toJson([at(5, {trigger: {trigger_name: 'jank', producer_name: 'p'}})])).shown, [
    'I jank 0/0 @5 args={"producer_name":"p"} cat=trigger s=g',
  ]);
});

const GENERIC = [
  at(0, {generic_kernel_process_tree: {processes: {pid: 10, ppid: 1, cmdline: 'app -v'}, threads: {tid: 11, pid: 10}}}),
  taskState(1, 11, 'CREATED'),
  taskState(2, 11, 'RUNNING', {cpu: 1, prio: 9}),
  taskState(4, 11, 'INTERRUPTIBLE_SLEEP', {cpu: 1}),
  taskState(4, 12, 'RUNNING', {cpu: 1, prio: 8}),
  // This time the next task comes first.
  taskState(7, 11, 'RUNNING', {cpu: 1, prio: 9}),
  taskState(7, 12, 'RUNNABLE', {cpu: 1}),
  at(8, {generic_kernel_task_rename_event: {tid: 12, comm: 'renamed'}}),
  at(9, {generic_kernel_cpu_freq_event: {cpu: 1, freq_hz: 1500}}),
];

test('the tasks of a generic kernel fill sched and thread_state', async () => {
  const [runs, states, names] = await ask(
    trace(GENERIC),
    'select ts, dur, cpu, tid, end_state, priority from sched join thread using (utid) order by ts',
    'select tid, state, dur from thread_state join thread using (utid) order by tid, ts',
    'select t.name, p.name, start_ts from (select tid, name, upid from thread) t left join process p using (upid) where tid > 10',
  );
  assert.deepEqual(runs, [
    [2000, 2000, 1, 11, 'S', 9],
    [4000, 3000, 1, 12, null, 8],
    [7000, -1, 1, 11, null, 9],
  ]);
  assert.deepEqual(states.map(String), [
    '11,Created,1000',
    '11,Running,2000',
    '11,S,3000',
    '11,Running,-1',
    '12,Running,3000',
    '12,R,-1',
  ]);
  assert.deepEqual(names, [
    ['t11', 'app', null],
    ['renamed', null, null],
  ]);
});

test('and are in default JSON, which has no kernel text for them', async () => {
  const {events, names} = await toJson([...GENERIC, taskState(9, 11, 'UNKNOWN')], {counters: {bad_task_state: 1}});
  const shown = (cat) => events.filter((event) => event.cat === cat).map(({ph, name, ts}) => `${ph} ${name} @${ts}`);
  assert.deepEqual(shown('sched'), ['B t11 @2', 'E t11 @4', 'B renamed @4', 'E renamed @7', 'B t11 @7']);
  assert.equal(shown('thread_state').length, 12);
  assert.equal(events.find(({ph}) => ph === 'C').args.value, 1.5);
  assert.ok(names.includes('2147483647/1 thread_name=CPU 1'));
});

test('samples are in order of time, and their stacks share the callsites of their common start', async () => {
  const interned_data = {
    function_names: ['main', 'left', 'right'].map((str, index) => ({iid: index + 1, str})),
    mapping_paths: {iid: 1, str: 'libc.so'},
    build_ids: {iid: 1, str: Buffer.from([0xab, 1])},
    mappings: {iid: 1, build_id: 1, start: 4096, end: 8192, path_string_ids: [1]},
    frames: [1, 2, 3].map((iid) => ({iid, function_name_id: iid, mapping_id: 1, rel_pc: iid * 16})),
    callstacks: [
      {iid: 1, frame_ids: [1, 2]},
      {iid: 2, frame_ids: [1, 3]},
    ],
  };
  const sample = (time, fields) => at(time, {perf_sample: {cpu: 2, pid: 10, tid: 11, ...fields}});
  const [samples, callsites, mappings, losses] = await ask(
    trace(
      cleared({interned_data}),
      sample(9, {callstack_iid: 1, cpu_mode: 'MODE_USER'}),
      sample(5, {callstack_iid: 2, unwind_error: 'UNWIND_ERROR_INVALID_MAP'}),
      sample(6, {callstack_iid: 3}),
      at(7, {perf_sample: {cpu: 2, kernel_records_lost: 4}}),
    ),
    `select ts, tid, cpu, cpu_mode, unwind_error, f.name from perf_sample s join thread using (utid)
     left join stack_profile_callsite c on c.id = callsite_id left join stack_profile_frame f on f.id = frame_id order by s.id`,
    'select depth, parent_id, name, rel_pc from stack_profile_callsite c join stack_profile_frame f on f.id = frame_id order by c.id',
    'select name, build_id, start, end from stack_profile_mapping',
    "select value from stats where name = 'perf_records_lost'",
  );
  assert.deepEqual(samples, [
    [5000, 11, 2, 'unknown', 'invalid_map', 'right'],
    [6000, 11, 2, 'unknown', null, null],
    [9000, 11, 2, 'user', null, 'left'],
  ]);
  assert.deepEqual(callsites, [
    [0, null, 'main', 16],
    [1, 0, 'left', 32],
    [1, 0, 'right', 48],
  ]);
  assert.deepEqual([mappings, losses], [[['/libc.so', 'ab01', 4096, 8192]], [[4]]]);
});
