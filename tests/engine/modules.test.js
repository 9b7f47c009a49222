// The modules of INCLUDE PERFETTO MODULE.
import test from 'node:test';
import * as p from '../convert/packets.js';
import * as data from '../data/packets.js';
import {trace} from '../support/encode.js';
import {check} from './support.js';

const [SYSTEM, APP] = [100, 200];
const PROCESSES = p.processTree(0, [
  {pid: SYSTEM, cmdline: ['system_server']},
  {pid: APP, cmdline: ['com.example'], uid: 10001},
]);
const system = (...events) =>
  trace(
    PROCESSES,
    p.bundle(
      0,
      events.flat(Infinity).sort((a, b) => a.timestamp - b.timestamp),
    ),
  );
const slice = (start, end, pid, name, tid = pid) => [
  p.marker(start, tid, `B|${pid}|${name}`),
  p.marker(end, tid, `E|${pid}`),
];
const asyncSlice = (start, end, pid, name) => [
  p.marker(start, pid, `S|${pid}|${name}|0`),
  p.marker(end, pid, `F|${pid}|${name}|0`),
];
const using = (module, sql) => `include perfetto module ${module}; ${sql}`;

test('all modules can be included, more than once, and one that failed can be tried again', () =>
  check(
    system(slice(1, 2, APP, 'a')),
    [
      'create table android_startups(x); include perfetto module android.*',
      'in the module android.startup.startups: table android_startups already exists (line 1, column 59)',
    ],
    ['drop table android_startups; include perfetto module *; include perfetto module *', []],
    ['select count(*) from android_startups', [[0]]],
  ));

test('slices come with their thread or process', () =>
  check(
    system(slice(1, 2, APP, 'on thread', 201), asyncSlice(3, 5, APP, 'on process')),
    [
      using('slices.with_context', 'select name, dur, tid, is_main_thread, pid, process_name from thread_slice'),
      [['on thread', 1000, 201, 0, APP, 'com.example']],
    ],
    ['select name, dur, track_name, pid from process_slice', [['on process', 2000, 'on process', APP]]],
    [
      'select name, tid, pid from thread_or_process_slice',
      [
        ['on thread', 201, APP],
        ['on process', null, APP],
      ],
    ],
  ));

test('runs come with their thread, and frequencies with their spans', () => {
  const frequency = (time, cpu_id, state) => p.kernelEvent(time, 0, {cpu_frequency: {cpu_id, state}});
  return check(
    system(
      [p.schedSwitch(1, 0, APP, {next_comm: 'main'}), p.schedSwitch(9, APP, 0, {prev_comm: 'main'})],
      [frequency(2, 0, 500), frequency(3, 1, 700), frequency(4, 0, 500), frequency(5, 0, 900)],
    ),
    [
      using('sched.with_context', 'select dur, thread_name, process_name from sched_with_thread_process where utid'),
      [[8000, 'main', 'com.example']],
    ],
    [
      'select ts, dur from sched_slice',
      [
        [1000, 8000],
        [9000, -1],
      ],
    ],
    [
      using('linux.cpu.frequency', 'select ts, dur, cpu, freq from cpu_frequency_counters order by ts'),
      [
        [2000, 3000, 0, 500],
        [3000, 6000, 1, 700],
        [5000, 4000, 0, 900],
      ],
    ],
    ["select sum(value) from counters where name = 'cpufreq'", [[2600]]],
  );
});

const STARTUPS = using(
  'android.startup.startups',
  'select startup_id, ts, dur, package, startup_type from android_startups',
);

test('startups of Android 13 and later are the launches that completed', () =>
  check(
    system(
      [asyncSlice(10, 30, SYSTEM, 'launchingActivity#7'), asyncSlice(12, 30, SYSTEM, 'launching: com.example')],
      [slice(14, 18, APP, 'bindApplication'), slice(19, 20, APP, 'activityStart'), slice(21, 24, APP, 'load', 201)],
      p.marker(31, SYSTEM, `I|${SYSTEM}|launchingActivity#7:completed-cold:com.example`),
      [
        asyncSlice(40, 45, SYSTEM, 'launchingActivity#8'),
        p.marker(46, SYSTEM, `I|${SYSTEM}|launchingActivity#8:failed`),
      ],
      [asyncSlice(50, 55, SYSTEM, 'launchingActivity#9'), slice(51, 52, APP, 'activityResume')],
      p.marker(56, SYSTEM, `I|${SYSTEM}|launchingActivity#9:completed:com.example`),
    ),
    [
      STARTUPS,
      [
        [7, 10000, 20000, 'com.example', 'cold'],
        [9, 50000, 5000, 'com.example', null],
      ],
    ],
    [
      'select startup_id, pid, startup_type from android_startup_processes',
      [
        [7, APP, 'cold'],
        [9, APP, 'hot'],
      ],
    ],
    [
      `select android_sum_dur_for_startup_and_slice(7, '*'),
         android_sum_dur_on_main_thread_for_startup_and_slice(7, '*')`,
      [[8000, 5000]],
    ],
  ));

test('an older startup begins with its own intent, if the trace has that', () =>
  check(
    system(
      slice(8, 9, SYSTEM, 'MetricsLogger:launchObserverNotifyIntentStarted'),
      [asyncSlice(10, 30, SYSTEM, 'launching: com.example'), slice(19, 20, APP, 'activityStart')],
      asyncSlice(40, 45, SYSTEM, 'launching: com.other'),
    ),
    [
      STARTUPS,
      [
        [0, 8000, 22000, 'com.example', null],
        [1, 40000, 5000, 'com.other', null],
      ],
    ],
    ['select startup_id, pid, startup_type from android_startup_processes', [[0, APP, 'warm']]],
  ));

test('cycles are the time on a CPU times its frequency', () => {
  const frequency = (time, state) => p.kernelEvent(time, 0, {cpu_frequency: {cpu_id: 0, state}});
  const [start, stop] = [(time) => p.schedSwitch(time, 0, APP), (time) => p.schedSwitch(time, APP, 0)];
  return check(
    system(
      [start(1000), frequency(2000, 1e6), frequency(4000, 2e6), stop(5000), start(8000), stop(9000)],
      [slice(1500, 2500, APP, 'early'), slice(3000, 8500, APP, 'outer'), slice(3500, 4500, APP, 'inner')],
    ),
    [
      using(
        'linux.cpu.utilization.process',
        'select millicycles, megacycles, runtime, min_freq, max_freq, avg_freq from cpu_cycles_per_process',
      ),
      [[6e9, 6, 5e6, 1e6, 2e6, 1.5e6]],
    ],
    [
      using(
        'linux.cpu.utilization.thread',
        'select tid, megacycles from cpu_cycles_per_thread join thread using (utid)',
      ),
      [[APP, 6]],
    ],
    [
      using('linux.cpu.utilization.slice', 'select name, millicycles from cpu_cycles_per_thread_slice order by id'),
      [
        ['early', null],
        ['outer', 4e9],
        ['inner', 1.5e9],
      ],
    ],
  );
});

const stats = (time, pid, fields) => data.at(time, {process_stats: {processes: {pid, ...fields}}});
const packages = (...list) => ({packages_list: {packages: list}});

test('a process has the package of its uid, or of its name where packages share that', () =>
  check(
    trace(
      p.processTree(0, [
        {pid: 3, ppid: 2, cmdline: ['kworker']},
        {pid: 10, ppid: 1, cmdline: ['renamed'], uid: 1010001},
        {pid: 11, ppid: 1, cmdline: ['com.b:remote'], uid: 1000},
        {pid: 13, ppid: 1, cmdline: ['com.c.persistent'], uid: 1000},
        {pid: 12, ppid: 1, cmdline: ['system_server'], uid: 1000},
      ]),
      packages({name: 'com.a', uid: 10001}, {name: 'com.b', uid: 1000}, {name: 'com.c', uid: 1000}),
    ),
    [
      using(
        'android.process_metadata',
        'select pid, package_name, user_id, shared_uid, is_kernel_task from android_process_metadata where pid > 2 order by pid',
      ),
      [
        [3, null, null, 0, 1],
        [10, 'com.a', 10, 0, 0],
        [11, 'com.b', 0, 1, 0],
        [12, null, 0, 1, 0],
        [13, 'com.c', 0, 1, 0],
      ],
    ],
  ));

test("a process's memory and OOM score last until one of them changes", () =>
  check(
    trace(
      PROCESSES,
      stats(1, APP, {rss_anon_kb: 1, rss_file_kb: 2}),
      stats(2, APP, {rss_anon_kb: 1}),
      stats(3, APP, {oom_score_adj: 900, vm_swap_kb: 4}),
      stats(8, APP, {oom_score_adj: 900}),
    ),
    [
      using(
        'android.memory.process',
        'select ts, dur, score, rss, anon_rss_and_swap from memory_oom_score_with_rss_and_swap_per_process',
      ),
      [
        [1000, 2000, null, 3072, 1024],
        [3000, 5000, 900, 3072, 5120],
      ],
    ],
  ));

test('a binder call has both its ends, its method, and the states that it waited in', () => {
  const SERVER = 101;
  const events = system(
    [
      p.schedSwitch(9, 0, APP),
      p.schedSwitch(11, APP, SERVER, {prev_state: 1}),
      p.schedSwitch(18, SERVER, APP),
      p.schedSwitch(22, APP, 0),
    ],
    [
      data.binderSend(10, APP, 1),
      data.binderReceive(12, SERVER, 1),
      slice(13, 15, SYSTEM, 'AIDL::java::IFoo::bar::server', SERVER),
    ],
    [data.binderReply(17, SERVER, 2, APP), data.binderReceive(20, APP, 2)],
    [
      data.binderSend(30, APP, 3, {flags: 1}),
      data.binderReceive(31, SERVER, 3),
      slice(32, 33, SYSTEM, 'HIDL::IBaz::qux::server', SERVER),
    ],
    [data.binderSend(40, APP, 4), data.binderReceive(41, SERVER, 4)],
  );
  const more = trace(
    stats(25, APP, {oom_score_adj: 200}),
    packages({name: 'com.example', uid: 10001, version_code: 7}),
  );
  return check(
    Buffer.concat([events, more]),
    [
      using(
        'android.binder',
        'select is_sync, client_ts, client_dur, client_tid, server_dur, server_tid, interface, method_name, client_oom_score, client_package_version_code from android_binder_txns',
      ),
      [
        [1, 10000, 10000, APP, 5000, SERVER, 'IFoo', 'bar', null, 7],
        [0, 30000, 0, APP, 0, SERVER, 'IBaz', 'qux', 200, 7],
      ],
    ],
    [
      'select thread_state_type, thread_state, thread_state_dur, thread_state_count from android_sync_binder_thread_state_by_txn order by 1, 2',
      [
        ['binder_reply', 'Running', 5000, 1],
        ['binder_txn', 'Running', 3000, 2],
        ['binder_txn', 'S', 7000, 1],
      ],
    ],
    ['select * from android_sync_binder_blocked_functions_by_txn', []],
    ["select event_count from android_binder_metrics_by_process where slice_name = 'binder transaction'", [[2]]],
  );
});

const FRAMES = using(
  'android.frames.timeline',
  'select frame_id, ts, dur, draw_frame_count, actual_frame_timeline_count from android_frames',
);

test('a frame has the times of the actual timeline, or else those of its slices', () => {
  const actual = (cookie, end) => [
    data.frame(11, 'actual_surface', {cookie, token: 5, display_frame_token: 6, pid: APP}),
    data.frameEnd(end, cookie),
  ];
  const events = system(
    [
      slice(10, 12, APP, 'Choreographer#doFrame 5'),
      slice(13, 14, APP, 'DrawFrames 5', 201),
      slice(15, 16, APP, 'DrawFrames 5', 201),
    ],
    [slice(20, 22, APP, 'Choreographer#doFrame 7'), slice(23, 25, APP, 'DrawFrames 7', 201)],
    [slice(30, 32, APP, 'Choreographer#doFrame 9'), slice(31, 31, APP, 'Choreographer#doFrame - resynced to 9')],
  );
  return check(
    Buffer.concat([events, trace(actual(1, 17), actual(2, 18))]),
    [
      FRAMES,
      [
        [5, 11000, 7000, 2, 2],
        [7, 20000, 5000, 1, 0],
      ],
    ],
    ['select frame_id from android_frames_choreographer_do_frame', [[5], [7], [9]]],
    ['select frame_id from android_first_frame_after(11000)', [[7]]],
  );
});

test('frames without ids are paired by time', () =>
  check(
    system(
      [slice(1, 2, APP, 'DrawFrame', 201), slice(5, 6, APP, 'Choreographer#doFrame')],
      [slice(10, 12, APP, 'Choreographer#doFrame'), slice(11, 15, APP, 'DrawFrame', 201)],
    ),
    [FRAMES, [[1, 10000, 5000, 1, 0]]],
  ));
