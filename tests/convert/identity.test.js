// Threads and processes: their names, and what happens when an id is used again.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from './packets.js';
import {toJson, toSystrace} from './support.js';

const {bundle, kernelEvent, marker, processTree, instant, threadTrack, processTrack, track, us} = p;
const at = (time, packet) => ({...packet, timestamp: us(time)});
const newTask = (time, parent, pid, comm, clone_flags = 0) =>
  kernelEvent(time, parent, {task_newtask: {pid, comm, clone_flags}});
const rename = (time, pid, newcomm) => kernelEvent(time, pid, {task_rename: {pid, newcomm}});
const free = (time, pid) => kernelEvent(time, 0, {sched_process_free: {pid}});
const probe = (time, tid) => marker(time, tid, 'probe');
const CLONE_THREAD = 0x10000;

/** The emitters of the probes alone. */
async function probed(packets, counters) {
  const {emitters, bodies} = await toSystrace(packets, {counters});
  return emitters.filter((_, index) => bodies[index] === 'probe');
}

test('a malformed entry of a process tree is counted, and the others are still applied', async () => {
  const named = (tid) => ({tid, tgid: 5, name: `thread${tid}`});
  const packets = (processes, threads) => [
    processTree(1, [{pid: 5, cmdline: 'app'}, ...processes], [named(6), ...threads, named(7)]),
    bundle(0, [probe(2, 6), probe(3, 7)]),
  ];
  for (const damaged of [
    packets([Buffer.of(0x08)], []),
    packets([{$1: Buffer.from('5'), cmdline: 'other'}], []),
    packets([], [Buffer.of(0x08, 0x06, 0x12, 0x7f)]),
    packets([], [{$1: Buffer.from('6'), tgid: 5, name: 'other'}]),
  ]) {
    assert.deepEqual(await probed(damaged, {malformed_message: 1}), ['thread6-6 (5)', 'thread7-7 (5)']);
  }
});

test('a name replaces one of equal or lower rank', async () => {
  const waking = (time, pid, comm) => kernelEvent(time, 0, {sched_waking: {pid, comm}});
  const emitters = await probed([
    processTree(
      2,
      [],
      [
        {tid: 2, tgid: 1, name: 'tree'},
        {tid: 3, tgid: 1, name: 'tree'},
        {tid: 4, tgid: 1},
      ],
    ),
    threadTrack(1, 1, 3, {thread_name: 'descriptor'}),
    processTree(4, [], {tid: 3, tgid: 1, name: 'later tree'}),
    bundle(
      0,
      [
        [2, 3, 4, 5].flatMap((tid) => [probe(1, tid), rename(1, tid, 'first'), rename(5, tid, 'renamed')]),
        [
          waking(6, 5, 'woken'),
          waking(6, 2, 'woken'),
          waking(7, 5),
          kernelEvent(8, 0, {sched_wakeup: {pid: 5, comm: 'no'}}),
        ],
      ].flat(),
    ),
  ]);
  assert.deepEqual(emitters, ['tree-2 (1)', 'descriptor-3 (1)', 'renamed-4 (1)', 'woken-5 (-----)']);
});

test('a tid is a new thread after a fork, after its end, or in another process', async () => {
  const emitters = await probed([
    processTree(
      0,
      [],
      [
        {tid: 5, tgid: 5, name: 'a'},
        {tid: 6, tgid: 5, name: 'b'},
        {tid: 8, tgid: 7, name: 'c'},
        {tid: 9, tgid: 7, name: 'd'},
      ],
    ),
    bundle(0, [probe(1, 5), probe(1, 6), newTask(2, 0, 5, 'forked'), probe(3, 5), probe(3, 6)]),
    bundle(0, [probe(4, 8), free(5, 8), probe(6, 8), probe(7, 9), marker(8, 9, 'B|20|x'), probe(9, 9)]),
  ]);
  assert.deepEqual(emitters, [
    'a-5 (5)',
    'b-6 (5)',
    'forked-5 (5)',
    '<unknown>-6 (-----)',
    'c-8 (7)',
    '<unknown>-8 (-----)',
    'd-9 (7)',
    '<unknown>-9 (20)',
  ]);
});

test('the end of a main thread ends its process', async () => {
  const emitters = await probed([
    processTree(0, [], {tid: 6, tgid: 5, name: 'worker'}),
    bundle(0, [free(1, 99), free(1, 0), newTask(1, 6, 0, 'ignored'), probe(2, 6), free(3, 5), probe(4, 6)]),
  ]);
  assert.deepEqual(emitters, ['worker-6 (5)', '<unknown>-6 (-----)']);
});

test('cloned threads share a process, even one that is learnt later', async () => {
  const emitters = await probed([
    bundle(0, [
      newTask(1, 5, 6, 'child', CLONE_THREAD),
      newTask(2, 6, 7, 'grandchild', CLONE_THREAD),
      probe(3, 5),
      probe(3, 6),
    ]),
    bundle(0, [marker(4, 7, 'B|50|x'), newTask(5, 5, 8, 'late', CLONE_THREAD), probe(6, 7), probe(6, 8)]),
  ]);
  assert.deepEqual(emitters, ['<unknown>-5 (50)', 'child-6 (50)', 'grandchild-7 (50)', 'late-8 (50)']);
});

test('packets of other kinds bind threads and processes', async () => {
  const packets = [
    p.snapshot([p.BOOTTIME, 0], [p.REALTIME, 1000]),
    at(2, {process_stats: {processes: [{pid: 20, threads: {tid: 21}}, {pid: 22, vm_rss_kb: 1}, {pid: 23}]}}),
    {android_log: {events: {pid: 30, tid: 31, timestamp: us(1002)}}},
    at(2, {perf_sample: {pid: 40, tid: 41}}),
    at(2, {perf_sample: {pid: 40, tid: 42, kernel_records_lost: 1}}),
    at(2, {gpu_mem_total_event: {pid: 50}}),
    at(2, {frame_timeline_event: {actual_surface_frame_start: {pid: 51}}}),
    at(2, {profile_packet: {process_dumps: {pid: 52}}}),
    at(2, {heap_graph: {pid: 53}}),
    bundle(0, [
      kernelEvent(2, 60, {f2fs_write_checkpoint: {phase: 0}}),
      kernelEvent(2, 61, {f2fs_write_checkpoint: {phase: 1}}),
      ...[
        {sched_blocked_reason: {pid: 70}},
        {signal_generate: {pid: 71}},
        {oom_score_adj_update: {pid: 72}},
        {mark_victim: {pid: 73}},
        {binder_transaction: {to_thread: 74, reply: 1}},
        {binder_transaction: {to_thread: 75, reply: 0}},
        // This binds only a thread that an earlier event has looked up.
        ...[70, 71, 72, 73, 74, 75].map((pid) => ({gpu_mem_total: {pid}})),
      ].map((payload) => kernelEvent(2, 0, payload)),
    ]),
  ];
  const tgids = {
    21: 20,
    22: 22,
    23: 0,
    31: 30,
    41: 40,
    42: 0,
    50: 50,
    51: 51,
    52: 52,
    53: 53,
    60: 60,
    61: 0,
    70: 70,
    71: 71,
    72: 72,
    73: 73,
    74: 74,
    75: 0,
  };
  assert.deepEqual(
    await probed(
      [
        packets,
        bundle(
          0,
          Object.keys(tgids).map((tid) => probe(3, tid)),
        ),
      ],
      {not_converted: 8},
    ),
    Object.entries(tgids).map(([tid, tgid]) => `<unknown>-${tid} (${tgid || '-----'})`),
  );
});

test('processes are named by their command line, fork or main thread', async () => {
  const {names} = await toJson([
    processTree(
      1,
      [
        {pid: 3, ppid: 1, cmdline: 'one part'},
        {pid: 4, ppid: 1, cmdline: ['two parts', 'x'], cmdline_is_comm: true},
        {pid: 5, ppid: 2, cmdline: 'kworker/0:1-events'},
        {pid: 6, ppid: 1},
        {pid: 7, ppid: 1, cmdline: 'zygote'},
      ],
      [{tid: 5, tgid: 5, name: 'kworker/0:1+events'}],
    ),
    processTrack(1, 3, {process_name: 'outranked'}),
    bundle(0, [rename(2, 7, 'app'), newTask(3, 7, 8, 'forked')]),
  ]);
  assert.deepEqual(names, [
    '0/0 thread_name=swapper',
    '3/0 process_name=one',
    '4/0 process_name=two parts',
    '4/4 thread_name=two parts x',
    '5/0 process_name=kworker/0:1',
    '5/5 thread_name=kworker/0:1',
    '7/0 process_name=app',
    '7/7 thread_name=app',
    '8/0 process_name=forked',
    '8/8 thread_name=forked',
  ]);
});

test("Chrome's types, names, labels, sort indexes and uptime become metadata", async () => {
  const {names} = await toJson([
    track(1, {
      process: {pid: 1, process_name: 'outranked', process_labels: ['a', 'ab']},
      chrome_process: {process_type: 2, legacy_sort_index: -5},
    }),
    processTrack(1, 1, {process_labels: ['ab', 'b']}),
    track(2, {process: {pid: 2, process_name: 'named', legacy_sort_index: 3}, chrome_process: {process_type: 1}}),
    processTrack(3, 3, {chrome_process_type: 1, start_timestamp_ns: 1e9}),
    track(4, {thread: {pid: 3, tid: 4}, chrome_thread: {thread_type: 15, legacy_sort_index: 2}}),
    track(5, {thread: {pid: 3, tid: 5, thread_name: 'mine', legacy_sort_index: 1}, chrome_thread: {thread_type: 15}}),
    p.onSequence({process_descriptor: {pid: 6, process_name: 'old'}}),
    p.onSequence({thread_descriptor: {pid: 6, tid: 7, chrome_thread_type: 1}}),
    instant(3.9e6, 'last', {process_start_event: {pid: 8, process_name: 'started'}}),
  ]);
  assert.deepEqual(names, [
    '1/0 process_labels=a,ab,b',
    '1/0 process_name=Renderer',
    '1/0 process_sort_index=-5',
    '2/0 process_name=named',
    '2/0 process_sort_index=3',
    '3/0 process_name=Browser',
    '3/0 process_uptime_seconds=2',
    '3/4 thread_name=CrBrowserMain',
    '3/4 thread_sort_index=2',
    '3/5 thread_name=mine',
    '3/5 thread_sort_index=1',
    '6/0 process_name=old',
    '6/7 thread_name=CrProcessMain',
    '8/0 process_name=started',
  ]);
});

test('metadata events name the thread and process, and others pass through', async () => {
  const {names, shown} = await toJson([
    p.ON_THREAD,
    p.legacy(1, 'M', 'thread_name', {}, p.withArgs({name: 't'})),
    p.legacy(1, 'M', 'process_name', {}, p.withArgs({name: 'p'})),
    p.legacy(1, 'M', 'num_cpus', {}, p.withArgs({number: 8})),
  ]);
  assert.deepEqual(names, ['10/0 process_name=p', '10/11 thread_name=t']);
  assert.deepEqual(shown, ['M num_cpus 10/11 @1 args={"number":8}']);
});

const REUSED = [
  at(1, threadTrack(1, 10, 11, {thread_name: 'first'})),
  at(3, threadTrack(2, 10, 11, {thread_name: 'second'})),
  at(1, processTrack(3, 20, {process_name: 'old'})),
  at(3, processTrack(4, 20, {process_name: 'new'})),
  [1, 2, 3, 4].map((track_uuid) => instant(5, 'i', {track_uuid})),
];

test('a second uuid means a reused id, which is written as a negative one, processes first', async () => {
  const {names, shown} = await toJson(REUSED);
  assert.deepEqual(names, [
    '-1/0 process_name=new',
    '10/-2 thread_name=second',
    '10/11 thread_name=first',
    '20/0 process_name=old',
  ]);
  assert.deepEqual(shown, ['I i 10/11 @5 s=t', 'I i 10/-2 @5 s=t', 'I i 20/20 @5 s=p', 'I i -1/-1 @5 s=p']);
});

test('portable JSON keeps reused ids', async () => {
  const {events} = await toJson(REUSED, {flavor: 'portable'});
  assert.deepEqual(
    events.map(({pid, tid}) => `${pid}/${tid}`),
    ['10/11', '10/11', '20/20', '20/20'],
  );
});

test("a sequence's events move to the new process when its pid is reused", async () => {
  const {events} = await toJson([
    p.cleared({thread_descriptor: {pid: 10, tid: 10}}),
    instant(1, 'before'),
    bundle(0, newTask(2, 0, 10, 'new')),
    instant(3, 'after'),
  ]);
  assert.deepEqual(
    events.map(({pid}) => pid),
    [10, -1],
  );
});

test('sandboxed tids, and overrides of the pid alone, are one thread in each process', async () => {
  const pids = Array.from({length: 20}, (_, index) => 100 + index);
  const {events} = await toJson([
    pids.map((pid) => track(pid, {thread: {pid, tid: 1}, chrome_thread: {is_sandboxed_tid: true}})),
    [1, 2].map((time) =>
      pids.map((pid) => [instant(time, 'a', {track_uuid: pid}), p.legacy(time, 'I', 'b', {pid_override: pid})]),
    ),
  ]);
  const once = pids.flatMap((pid) => [`${pid}/1`, `${pid}/-1`]);
  assert.deepEqual(
    events.map(({pid, tid}) => `${pid}/${tid}`),
    [...once, ...once],
  );
});

test('ids from a pid namespace are mapped to the outer ones', async () => {
  const inside = (packet) => ({...at(2, packet), trusted_pid: 500});
  const {shown} = await toJson([
    processTree(1, {pid: 500, ppid: 1, cmdline: 'boxed', nspid: [30, 1]}, {tid: 502, tgid: 500, nstid: [32, 3]}),
    [processTrack(1, 1), threadTrack(2, 1, 1), threadTrack(3, 1, 3)].map(inside),
    [1, 2, 3].map((track_uuid) => instant(3, 'i', {track_uuid})),
  ]);
  assert.deepEqual(shown, ['I i 500/500 @3 s=p', 'I i 500/500 @3 s=t', 'I i 500/502 @3 s=t']);
});
