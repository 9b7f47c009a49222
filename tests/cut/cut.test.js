// Each trap of cutting protobuf, in the smallest trace that has it.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {bytesField, trace} from '../support/encode.js';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';
import {longTrace, SAMPLE} from '../support/traces.js';
import {ask, bundle, change, cut, marker, packetsIn, payloadsIn, SLICES, span} from './support.js';

const onSequence = (id, ...packets) => packets.map((packet) => ({trusted_packet_sequence_id: id, ...packet}));
const THREAD = {sequence_flags: 1, track_descriptor: {uuid: 1, thread: {pid: 5, tid: 6}}};
const event = (timestamp, type, own) => ({timestamp, track_event: {type: `TYPE_${type}`, track_uuid: 1, ...own}});
const begin = (timestamp, name, own) => event(timestamp, 'SLICE_BEGIN', {name, ...own});
const end = (timestamp) => event(timestamp, 'SLICE_END');
const instant = (timestamp, name, own) => event(timestamp, 'INSTANT', {name, ...own});
/** Gives a trace events on both sides of the spans that the tests cut. */
const EDGES = onSequence(99, THREAD, instant(1, 'first'), instant(150, 'inside'), instant(1e6, 'last'));
const slicesOf = async (bytes) => (await ask(bytes, SLICES))[0];
const kernelEventsIn = (bytes) => payloadsIn(bytes, 'ftrace_events').flatMap(([, {event = []}]) => event);
const printsIn = (bytes) =>
  kernelEventsIn(bytes).flatMap(({timestamp, print}) => (print ? [[timestamp, print.buf.trim()]] : []));

test('without a cut every packet stays as it is, with what we do not know', async () => {
  const input = trace({timestamp: 5, $4321: 'new kind', $4322: 7}, bundle(0, marker(9, 1, 'B|1|a')));
  assert.deepEqual((await runEverywhere(input, {mode: 'pftrace'})).output, input);
  assert.deepEqual(
    (await runWasm(SAMPLE, {mode: 'pftrace'})).output,
    (await runWasm(SAMPLE, {mode: 'decompress_packets'})).output,
  );
});

test('compressed packets stay small enough for the UI, and hold the same', async () => {
  const input = longTrace(1_500_000);
  const {output} = await runEverywhere(input, {mode: 'pftrace', compress: true});
  const batches = packetsIn(output).map(({compressed_packets}) => zlib.inflateSync(compressed_packets));
  assert.ok(batches.length > 2 && batches.every(({length}) => length < 512 << 10));
  assert.ok(Buffer.concat(batches).equals(input));
  assert.ok(output.length < input.length / 4);
});

test('slices that reach past the span are clipped to it, with their args and nesting', async () => {
  const debug_annotations = {name: 'key', string_value: 'value'};
  const packets = [THREAD, begin(10, 'outer', {debug_annotations}), begin(20, 'over'), end(30), begin(40, 'inner')];
  const output = await cut(onSequence(1, ...packets, end(150), begin(160, 'late'), end(300), end(400)), span(100, 200));
  const [slices, args, bounds] = await ask(
    output,
    SLICES,
    'select key, string_value from args',
    'select * from trace_bounds',
  );
  assert.deepEqual(slices, [
    [100, 100, 'outer', 0],
    [100, 50, 'inner', 1],
    [160, 40, 'late', 1],
  ]);
  assert.deepEqual(args, [['debug.key', 'value']]);
  assert.deepEqual(bounds, [[100, 200]]);
});

test('a relative span counts from the first event, wherever that is in the file', async () => {
  const late = Array.from({length: 20}, (_, at) => bundle(0, marker(5000 + at * 100, 1, `I|1|at ${at}`)));
  const output = await cut([late, onSequence(1, THREAD, instant(1000, 'first'))], {from: '4100ns', to: '4200ns'});
  assert.deepEqual(printsIn(output), [
    [5100, 'I|1|at 1'],
    [5200, 'I|1|at 2'],
  ]);
});

test('old deltas of time and of thread time survive the loss of the events before them', async () => {
  const thread_descriptor = {pid: 5, tid: 6, reference_timestamp_us: 1, reference_thread_time_us: 10};
  const step = (name, phase, own) => ({
    track_event: {
      timestamp_delta_us: 1,
      thread_time_delta_us: 5,
      name,
      legacy_event: {phase: phase.charCodeAt(0), ...own},
    },
  });
  const async = {unscoped_id: 3};
  const packets = [
    {sequence_flags: 1, thread_descriptor},
    step('x', 'X', {duration_us: 20}),
    step('a', 'b', async),
    step('b', 'B'),
  ];
  const output = await cut(
    onSequence(1, ...packets, step('c', 'B'), step('c', 'E'), step('b', 'E'), step('a', 'e', async)),
    span(5000, 6000),
  );
  const [slices] = await ask(output, 'select ts, dur, name, thread_ts, thread_dur from slice order by name');
  assert.deepEqual(slices, [
    [5000, 1000, 'a', null, null],
    [5000, 1000, 'b', null, null],
    [5000, 1000, 'c', 30000, 5000],
    [5000, 1000, 'x', null, null],
  ]);
});

test('stack samples keep their times', async () => {
  const interned_data = {
    callstacks: [1, 2].map((iid) => ({iid, frame_ids: iid})),
    frames: [1, 2].map((iid) => ({iid, function_name_id: iid, mapping_id: 1})),
    mappings: {iid: 1},
    function_names: [
      {iid: 1, str: 'early'},
      {iid: 2, str: 'wanted'},
    ],
  };
  const streaming_profile_packet = {callstack_iid: [1, 2, 2, 1], timestamp_delta_us: [1, 1, 1, 1]};
  const thread_descriptor = {pid: 5, tid: 6, reference_timestamp_us: 10};
  const output = await cut(
    onSequence(1, {sequence_flags: 1, thread_descriptor}, {interned_data, streaming_profile_packet}),
    span(12_000, 13_000),
  );
  const [samples] = await ask(output, 'select ts, string_value from slice join args using (arg_set_id)');
  assert.deepEqual(samples, [
    [12_000, 'wanted'],
    [13_000, 'wanted'],
  ]);
  assert.ok(!output.includes('early'));
});

test('interned entries and descriptors that nothing uses are left out', async () => {
  const interned_data = {
    event_names: [
      {iid: 1, name: 'used name'},
      {iid: 2, name: 'idle name'},
    ],
    source_locations: [
      {iid: 77, file_name: 'used file'},
      {iid: 78, file_name: 'idle file'},
    ],
    $999: bytesField(2, 'unknown table'),
  };
  const tracks = [
    {uuid: 2, name: 'used parent'},
    {uuid: 3, parent_uuid: 2, name: 'used track'},
    {uuid: 4, name: 'idle track'},
  ];
  const output = await cut(
    onSequence(
      1,
      {sequence_flags: 1, interned_data},
      ...tracks.map((track_descriptor) => ({track_descriptor})),
      event(10, 'INSTANT', {name_iid: 2, track_uuid: 4}),
      // An extension that we do not know may hold the id of a location.
      event(150, 'INSTANT', {name_iid: 1, track_uuid: 3, $9000: Buffer.from([8, 77])}),
    ),
    span(100, 200),
  );
  for (const text of ['used name', 'used file', 'used parent', 'used track', 'unknown table'])
    assert.ok(output.includes(text), text);
  assert.ok(!output.includes('idle'));
});

test('a flow goes on from an open slice only if no other has taken it since', async () => {
  const other = {track_uuid: 2};
  const packets = [THREAD, begin(10, 'source', {flow_ids: [1, 2]}), instant(20, 'taker', {flow_ids: 2, ...other})];
  const output = await cut(
    onSequence(1, ...packets, instant(150, 'one', {flow_ids: 1}), instant(160, 'two', {flow_ids: 2}), end(300)),
    span(100, 200),
  );
  const [flows] = await ask(
    output,
    'select o.name, i.name from flow join slice o on o.id = slice_out join slice i on i.id = slice_in',
  );
  assert.deepEqual(flows, [['source', 'one']]);
});

test('markers that are open at an edge get a begin or an end there, even across CPUs', async () => {
  const output = await cut(
    [
      bundle(
        2,
        marker(30, 7, 'B|7|inner'),
        marker(40, 7, 'S|7|job|4'),
        marker(50, 7, 'C|7|level|2'),
        marker(300, 7, 'E|7'),
      ),
      bundle(1, marker(10, 7, 'B|7|outer'), marker(15, 7, 'C|7|level|1'), marker(20, 7, 'G|7|lane|task|9')),
    ],
    span(100, 200),
  );
  const byTime = (time) => printsIn(output).flatMap(([timestamp, text]) => (timestamp === time ? [text] : []));
  assert.deepEqual(byTime(100), ['B|7|outer', 'G|7|lane|task|9', 'B|7|inner', 'S|7|job|4', 'C|7|level|2']);
  assert.deepEqual(byTime(200).sort(), ['E', 'E', 'F|7|job|4', 'H|7|lane|9']);
});

test('each CPU runs its thread from the first instant, and the others are left in their states', async () => {
  const waking = {timestamp: 40, pid: 3, sched_waking: {comm: 'task2', pid: 2, prio: 120, target_cpu: 0}};
  const events = [
    change(10, 0, 1),
    change(20, 1, 2, 2),
    change(30, 2, 3),
    waking,
    change(150, 3, 2),
    change(300, 2, 0),
  ];
  const [sched] = await ask(
    await cut(bundle(0, ...events), span(100, 200)),
    'select ts, dur, tid, end_state from sched join thread using (utid) order by sched.id',
  );
  assert.deepEqual(sched.slice(0, -1), [
    [100, 0, 1, 'D'],
    [100, 0, 2, 'R'],
    [100, 50, 3, 'S'],
  ]);
});

test('a binder call that is under way at the start can still be answered', async () => {
  const send = (timestamp, pid, debug_id, own) => ({
    timestamp,
    pid,
    binder_transaction: {debug_id, to_proc: 8, ...own},
  });
  const receive = (timestamp, pid, debug_id) => ({timestamp, pid, binder_transaction_received: {debug_id}});
  const finished = [send(1, 7, 1), receive(2, 8, 1), send(3, 8, 2, {reply: 1}), receive(4, 7, 2)];
  const underWay = [send(10, 7, 3), receive(20, 8, 3), send(30, 9, 4, {flags: 1}), send(40, 9, 5, {flags: 1})];
  const inside = [receive(110, 6, 4), send(120, 8, 6, {reply: 1}), receive(130, 7, 6), receive(300, 6, 5)];
  const output = await cut(bundle(0, ...finished, ...underWay, ...inside), span(100, 200));
  const ids = kernelEventsIn(output).map((each) => [
    each.timestamp,
    (each.binder_transaction ?? each.binder_transaction_received).debug_id,
  ]);
  assert.deepEqual(ids, [
    [100, 3],
    [100, 3],
    [100, 4],
    [110, 4],
    [120, 6],
    [130, 6],
  ]);
});

test('kernel symbols come along, from the tables of their own time', async () => {
  const work = (timestamp, name) => ({
    sequence_flags: 1,
    interned_data: {
      kernel_symbols: [
        {iid: 1, str: name},
        {iid: 2, str: 'unused'},
      ],
    },
    ...bundle(0, {timestamp, pid: timestamp, workqueue_execute_start: {work: 1, function: 1}}),
  });
  const output = await cut(onSequence(1, work(10, 'earlier'), work(150, 'inside')), span(100, 200));
  assert.deepEqual(String((await runWasm(output, {mode: 'systrace'})).output).match(/function \w+/g), [
    'function earlier',
    'function inside',
  ]);
  assert.ok(!output.includes('unused'));
});

test('kernel events keep their times when the trace has another clock', async () => {
  const clocks = [
    {clock_id: 6, timestamp: 1000},
    {clock_id: 3, timestamp: 0},
  ];
  const packets = [
    {clock_snapshot: {primary_trace_clock: 3, clocks}},
    bundle(0, marker(1010, 7, 'B|7|a'), marker(1150, 7, 'E|7')),
  ];
  assert.deepEqual(await slicesOf(await cut(packets, span(100, 200))), [[100, 50, 'a', 0]]);
});

test('what readers drop from before recording had settled stays dropped', async () => {
  const packets = [
    {timestamp: 20, service_event: {tracing_started: true}},
    {timestamp: 25, service_event: {all_data_sources_flushed: true}},
    bundle(0, marker(10, 7, 'B|7|before the start'), marker(30, 7, 'B|7|unsettled'), marker(60, 7, 'B|7|good')),
    {ftrace_events: {cpu: 1, previous_bundle_end_timestamp: 50, event: marker(300, 7, 'E|7')}},
  ];
  assert.deepEqual(await slicesOf(await cut(packets, span(5, 200))), [[60, 140, 'good', 0]]);
  const output = await cut(packets, span(100, 200));
  assert.deepEqual(await slicesOf(output), [[100, 100, 'good', 0]]);
  assert.deepEqual(payloadsIn(output, 'service_event'), [[20, {tracing_started: true}]]);
});

test('threads and processes have their final names, also where a tid is used again', async () => {
  const fork = (timestamp, pid, comm) => ({timestamp, pid: 1, task_newtask: {pid, comm, clone_flags: 0}});
  const rename = (timestamp, pid, newcomm) => ({timestamp, pid, task_rename: {pid, newcomm}});
  const events = [fork(10, 7, 'zygote'), rename(20, 7, 'old app'), marker(110, 7, 'I|7|a'), fork(120, 7, 'zygote')];
  const output = await cut(bundle(0, ...events, marker(130, 7, 'I|7|b'), rename(300, 7, 'new app')), span(100, 200));
  const [names] = await ask(
    output,
    `select s.name, t.name, p.name from slice s join thread_track k on k.id = track_id
    join thread t using (utid) join process p using (upid) order by ts`,
  );
  assert.deepEqual(names, [
    ['a', 'old app', 'old app'],
    ['b', 'new app', 'new app'],
  ]);
});

test('a name is found far into a trace whose bundles are thinned', async () => {
  const late = 2 ** 43;
  const named = [
    change(late, 0, 8),
    marker(late + 1, 8, 'B|9|found'),
    marker(late + 2, 8, 'E'),
    marker(late + 3, 7, 'I|7|x'),
  ];
  const tail = bundle(0, marker(late - 1, 7, 'I|7|x'), ...named);
  const tree = {process_tree: {processes: {pid: 9, ppid: 1, cmdline: 'late'}}};
  const {output} = await runWasm(Buffer.concat([longTrace(1_300_000), trace(tree, tail)]), {
    mode: 'pftrace',
    process: 'late',
  });
  const [rows] = await ask(
    output,
    'select s.name, t.name from slice s join thread_track k on k.id = track_id join thread t using (utid)',
  );
  assert.deepEqual(rows, [['found', 'task8']]);
});

test('each polled value is there at the start, and descriptors come along', async () => {
  const rails = (own, ...energy_data) => ({timestamp: 1, power_rails: {...own, energy_data}});
  const ms = 1e6;
  const output = await cut(
    [
      {timestamp: 1 * ms, process_stats: {processes: [{pid: 5, vm_size_kb: 1, vm_rss_kb: 2}]}},
      {timestamp: 2 * ms, process_stats: {processes: [{pid: 5, vm_rss_kb: 3}]}},
      rails({rail_descriptor: {index: 1, rail_name: 'cpu'}}, {index: 1, timestamp_ms: 1, energy: 10}),
      rails(
        {},
        {index: 1, timestamp_ms: 2, energy: 20},
        {index: 1, timestamp_ms: 4, energy: 30},
        {index: 1, timestamp_ms: 9, energy: 40},
      ),
      {
        timestamp: 1 * ms,
        gpu_counter_event: {
          counter_descriptor: {specs: {counter_id: 1, name: 'load'}},
          counters: {counter_id: 1, int_value: 5},
        },
      },
    ],
    span(3 * ms, 5 * ms),
  );
  assert.deepEqual(payloadsIn(output, 'process_stats'), [
    [3 * ms, {processes: [{pid: 5, vm_size_kb: 1}]}],
    [3 * ms, {processes: [{pid: 5, vm_rss_kb: 3}]}],
  ]);
  assert.deepEqual(payloadsIn(output, 'power_rails'), [
    [0, {rail_descriptor: [{index: 1, rail_name: 'cpu'}]}],
    [3 * ms, {energy_data: [{index: 1, energy: 20}]}],
    [4 * ms, {energy_data: [{index: 1, timestamp_ms: 4, energy: 30}]}],
  ]);
  assert.deepEqual(payloadsIn(output, 'gpu_counter_event'), [
    [0, {counter_descriptor: {specs: [{counter_id: 1, name: 'load'}]}}],
    [3 * ms, {counters: [{counter_id: 1, int_value: 5}]}],
  ]);
});

test('logs, atoms and network packets go by their own times', async () => {
  const clock_snapshot = {
    clocks: [
      {clock_id: 6, timestamp: 0},
      {clock_id: 1, timestamp: 5000},
    ],
  };
  const events = [5050, 5150, 5250].map((timestamp) => ({timestamp, message: `at ${timestamp}`}));
  const output = await cut(
    [
      EDGES,
      {clock_snapshot},
      {timestamp: 900, android_log: {events}},
      {timestamp: 900, statsd_atom: {atom: [{}, {}], timestamp_nanos: [50, 160]}},
      {timestamp: 90, network_packet_bundle: {packet_timestamps: [0, 20, 200], packet_lengths: [1, 2, 3]}},
    ],
    span(100, 200),
  );
  assert.deepEqual(payloadsIn(output, 'android_log'), [[150, {events: [events[1]]}]]);
  assert.deepEqual(payloadsIn(output, 'clock_snapshot'), [[undefined, clock_snapshot]]);
  assert.deepEqual(payloadsIn(output, 'statsd_atom'), [[160, {atom: [{}], timestamp_nanos: [160]}]]);
  assert.deepEqual(payloadsIn(output, 'network_packet_bundle'), [
    [100, {packet_timestamps: [10], packet_lengths: [2]}],
  ]);
});

test('frames pair by cookie', async () => {
  const start = (timestamp, cookie) => ({
    timestamp,
    frame_timeline_event: {actual_surface_frame_start: {cookie, pid: 5}},
  });
  const finish = (timestamp, cookie) => ({timestamp, frame_timeline_event: {frame_end: {cookie}}});
  const output = await cut([EDGES, start(10, 1), start(20, 2), finish(30, 1), finish(300, 2)], span(100, 200));
  assert.deepEqual(payloadsIn(output, 'frame_timeline_event'), [start(100, 2), finish(200, 2)].map(Object.values));
});

test('a heap dump stays whole, with its stacks, and its packets are numbered anew', async () => {
  const interned_data = {
    callstacks: {iid: 1, frame_ids: 1},
    frames: {iid: 1, function_name_id: 1, mapping_id: 1},
    mappings: {iid: 1},
    function_names: {iid: 1, str: 'malloc'},
  };
  const clock_snapshot = {
    clocks: [
      {clock_id: 6, timestamp: 0},
      {clock_id: 4, timestamp: 0},
    ],
  };
  const dump = (index, timestamp, bytes) => [
    {timestamp: 999, profile_packet: {index, continued: true}},
    {
      timestamp: 999,
      profile_packet: {
        index: index + 1,
        process_dumps: {pid: 5, timestamp, samples: {callstack_id: 1, self_allocated: bytes, alloc_count: 1}},
      },
    },
  ];
  const output = await cut(
    [
      {clock_snapshot},
      EDGES,
      onSequence(1, {sequence_flags: 1, interned_data}, ...dump(0, 50, 8), ...dump(2, 150, 32)),
    ],
    span(100, 200),
  );
  assert.deepEqual(
    payloadsIn(output, 'profile_packet').map(([, {index}]) => index),
    [0, 1],
  );
  assert.deepEqual(await ask(output, 'select ts, size from heap_profile_allocation'), [[[150, 32]]]);
  assert.ok(output.includes('malloc'));
});

test('the heap dump of another process is no event of a cut', async () => {
  const packets = [
    {process_tree: {processes: [{pid: 1}, {pid: 5}]}},
    {timestamp: 9, profile_packet: {process_dumps: {pid: 5, samples: {callstack_id: 1, self_allocated: 8}}}},
  ];
  assert.equal(payloadsIn(await cut(packets, {pid: 5}), 'profile_packet').length, 1);
  const {error} = await runEverywhere(trace(packets), {mode: 'pftrace', pid: 1});
  assert.equal(error.code, 'NOTHING_SELECTED');
});

test('a kind that we do not know goes by its timestamp, and is kept if it has none', async () => {
  const unknown = [
    [50, 'early'],
    [150, 'inner'],
    [undefined, 'timeless'],
  ].map(([timestamp, text]) => ({timestamp, $4321: `${text} data`}));
  const output = await cut(
    [EDGES, unknown, {timestamp: 900, packages_list: {packages: {name: 'some data'}}}],
    span(100, 200),
  );
  assert.deepEqual(String(output).match(/[a-z]+ data/g), ['timeless data', 'some data', 'inner data']);
});

test('each cut has a uuid of its own, and the same cut the same one', async () => {
  const packets = [{trace_uuid: {msb: 1, lsb: 2}}, EDGES];
  const uuidOf = async (options) =>
    payloadsIn(await cut(packets, options), 'trace_uuid').map(([, {msb, lsb}]) => `${msb} ${lsb}`);
  const [first, again, other] = [await uuidOf(span(0, 200)), await uuidOf(span(0, 200)), await uuidOf(span(100, 200))];
  assert.deepEqual(first, again);
  assert.equal(new Set([...first, ...other, '1 2']).size, 3);
});

test('processes, categories and durations choose as they do for other formats', async () => {
  const packets = [
    onSequence(
      1,
      THREAD,
      begin(10, 'long', {categories: 'a'}),
      begin(20, 'short', {categories: 'b'}),
      end(25),
      end(90),
    ),
    bundle(0, change(5, 0, 7), marker(10, 7, 'B|7|marker'), marker(70, 7, 'E|7'), change(80, 7, 8), change(85, 8, 0)),
  ];
  const namesOf = async (options) => (await slicesOf(await cut(packets, options))).map(([, , name]) => name);
  assert.deepEqual(await namesOf({pid: 5}), ['long', 'short']);
  assert.deepEqual(await namesOf({excludeProcess: 5}), ['marker']);
  assert.deepEqual(await namesOf({category: ['b', 'atrace']}), ['marker', 'short']);
  assert.deepEqual(await namesOf({excludeCategory: 'a'}), ['marker', 'short']);
  assert.deepEqual(await namesOf({minDuration: '60ns'}), ['long', 'marker']);
  assert.deepEqual(await slicesOf(await cut(packets, {around: 'short', margin: '2ns', pid: 5})), [
    [18, 9, 'long', 0],
    [20, 5, 'short', 1],
  ]);
  const [sched] = await ask(
    await cut(packets, {pid: 7}),
    'select ts, dur, tid from sched join thread using (utid) where tid',
  );
  assert.deepEqual(sched, [[5, 75, 7]]);
});

test('a least duration keeps an unfinished slice that begins near the greatest time', async () => {
  const packets = onSequence(1, THREAD, begin(10, 'early'), end(90), begin(String(2n ** 63n - 5n), 'late'));
  const events = payloadsIn(await cut(packets, {minDuration: '10ns'}), 'track_event');
  assert.deepEqual(
    events.flatMap(([, {name}]) => name ?? []),
    ['early', 'late'],
  );
});

test('what cannot be done is refused in plain words', async () => {
  const errorOf = async (packets, options) =>
    (await runEverywhere(trace(packets), {mode: 'pftrace', ...options})).error;
  assert.deepEqual(await errorOf(EDGES, {from: '1s'}), {
    code: 'NOTHING_SELECTED',
    message: 'the cut selects no event; the trace lasts 0.001000 s',
  });
  assert.match((await errorOf(EDGES, {truncate: 'end'})).message, /truncate.*split/);
  assert.match((await errorOf(EDGES, {flavor: 'portable'})).message, /pftrace has no option flavor/);
  assert.match((await errorOf([EDGES, {machine_id: 3, ...bundle(0)}], {from: '1ns'})).message, /several machines/);
});

test('the command cuts a pipe as it does a file', () => {
  const args = ['pftrace', '--compress', '--from', '400ms', '--to', '1s'];
  const fromFile = cli([...args, tempFile(SAMPLE)]);
  assert.equal(fromFile.status, 0);
  assert.match(fromFile.stderr, /Kept 0\.400000 s to 1\.000000 s/);
  assert.ok(cli(args, {input: zlib.gzipSync(SAMPLE)}).stdout.equals(fromFile.stdout));
});

test('a fence that is pending at the start is made again there', async () => {
  const fence = (timestamp, kind, seqno) => ({
    timestamp,
    pid: 7,
    [`dma_fence_${kind}`]: {context: 3, timeline: 'gpu', seqno},
  });
  const events = [fence(10, 'init', 1), fence(20, 'init', 2), fence(30, 'signaled', 1), fence(300, 'signaled', 2)];
  const output = await cut(bundle(0, ...events), span(100, 200));
  const kept = payloadsIn(output, 'ftrace_events').flatMap(([, {event = []}]) => event);
  assert.deepEqual(kept, [fence(100, 'init', 2), fence(200, 'signaled', 2)]);
});

test("Chrome's metadata moves into the span, and the names of power states come with their first values", async () => {
  const names = [{entity_index: 1, state_index: 2, entity_name: 'modem', state_name: 'asleep'}];
  const residency = (total_time_in_state_ms) => [{entity_index: 1, state_index: 2, total_time_in_state_ms}];
  const packets = [
    {timestamp: 10, entity_state_residency: {power_entity_state: names, residency: residency(5)}},
    {timestamp: 20, entity_state_residency: {residency: residency(6)}},
    bundle(0, marker(30, 7, 'B|7|a'), marker(300, 7, 'E|7')),
    {timestamp: 9000, chrome_events: {metadata: [{name: 'os', string_value: 'Linux'}]}},
  ];
  const output = await cut(packets, span(100, 200));
  assert.equal(payloadsIn(output, 'chrome_events')[0][0], 100);
  assert.deepEqual(payloadsIn(output, 'entity_state_residency'), [
    [100, {power_entity_state: names, residency: residency(6)}],
  ]);
});
