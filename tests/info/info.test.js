import assert from 'node:assert/strict';
import path from 'node:path';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {traceInfoOf} from '../../js/core/trace-info.js';
import {info} from '../../js/index.js';
import {encode, trace} from '../support/encode.js';
import {cli, ROOT, runEverywhere, tempFile} from '../support/run.js';

async function infoOf(input) {
  const {report, error} = await runEverywhere(Buffer.from(input), {mode: 'info'});
  assert.equal(error, undefined);
  return traceInfoOf(report);
}

const sum = (values) => values.reduce((a, b) => a + b, 0);
const kinds = ({events}) => events.map(({source, kind, count}) => `${count} ${source} ${kind}`);
const categories = (found) => found.categories.map(({name, count}) => `${count} ${name}`);
const idle = (timestamp) => ({timestamp, pid: 0, cpu_idle: {state: 1}});
const bundle = (event, own) => ({ftrace_events: {cpu: 0, event, ...own}});
const instant = (timestamp, own) => ({
  timestamp,
  trusted_packet_sequence_id: 1,
  track_event: {type: 'TYPE_INSTANT', ...own},
});

test('kernel events are counted by name, compact and described ones too', async () => {
  const described = {field_id: 70000, event_descriptor: encode('DescriptorProto', {name: 'vendor_event'})};
  const events = [
    idle(100),
    {timestamp: 101, generic: {event_name: 'custom'}},
    {timestamp: 102, $70000: ''},
    {timestamp: 103, $999: ''},
  ];
  const compact_sched = {switch_timestamp: [110, 10, 10], waking_timestamp: [115, 35]};
  const found = await infoOf(trace(bundle(events, {compact_sched, generic_event_descriptors: [described]})));
  assert.deepEqual(kinds(found), [
    ...['3 ftrace sched_switch', '2 ftrace sched_waking', '1 ftrace (unknown)', '1 ftrace cpu_idle'],
    ...['1 ftrace custom', '1 ftrace vendor_event'],
  ]);
  assert.deepEqual([found.format, found.eventCount, found.startNs, found.durationNs], ['perfetto', 9, '100', 50]);
});

test('track events are counted by kind and category', async () => {
  const found = await infoOf(
    trace(
      {trusted_packet_sequence_id: 1, sequence_flags: 1, interned_data: {event_categories: {iid: 1, name: 'gpu'}}},
      instant(10, {type: 'TYPE_SLICE_BEGIN', category_iids: [1]}),
      instant(20, {category_iids: [1], categories: ['net']}),
      instant(30, {type: undefined, legacy_event: {phase: 'b'.charCodeAt(0)}}),
    ),
  );
  assert.deepEqual(kinds(found), ['1 track_event async_begin', '1 track_event instant', '1 track_event slice_begin']);
  assert.deepEqual(categories(found), ['2 gpu', '1 net']);
});

test('the sizes add up to the content, whatever the compression', async () => {
  const big = {synchronization_marker: Buffer.alloc(1000)};
  const plain = trace(
    {interned_data: {event_names: {iid: 1, name: 'name'}}, ...instant(1)},
    big,
    big,
    {timestamp: 1},
    {$4242: 'x'},
  );
  const file = zlib.gzipSync(trace({compressed_packets: zlib.deflateSync(plain)}));
  const {compression, fileBytes, contentBytes, sizes} = await infoOf(file);
  assert.deepEqual([compression, fileBytes, contentBytes], [['gzip', 'zlib packets'], file.length, plain.length]);
  assert.deepEqual(sizes[0], {kind: 'synchronization_marker', count: 2, bytes: trace(big, big).length});
  assert.deepEqual(
    sizes.slice(1).map(({kind}) => kind),
    ['track_event', 'interned_data', '(unknown)', '(no payload)'],
  );
  assert.equal(sum(sizes.map(({bytes}) => bytes)), plain.length);
});

test('activity starts at the first event, wherever that is in the file', async () => {
  const start = 2n ** 60n + 1n;
  const at = (ms) => idle(start + BigInt(ms * 1e6));
  const {startNs, durationNs, activity} = await infoOf(trace(bundle([1005, 1005, 2560, 15, 0].map(at))));
  assert.deepEqual(
    [startNs, durationNs, activity.bucketNs, activity.counts.length],
    [String(start), 2560e6, 10e6 + 1, 256],
  );
  assert.deepEqual(
    Object.entries(activity.counts).filter(([, count]) => count),
    [
      ['0', 1],
      ['1', 1],
      ['100', 2],
      ['255', 1],
    ],
  );
});

test('times go through clocks, also those described later, and old deltas', async () => {
  const snapshot = {
    clock_snapshot: {
      clocks: [
        {clock_id: 6, timestamp: 5000},
        {clock_id: 3, timestamp: 0},
      ],
    },
  };
  const late = await infoOf(
    trace({...instant(10), timestamp_clock_id: 3}, snapshot, {...instant(1), timestamp_clock_id: 9}),
  );
  assert.deepEqual([late.startNs, late.counters], ['5010', {event_without_time: 1}]);
  const thread = {
    trusted_packet_sequence_id: 1,
    sequence_flags: 1,
    thread_descriptor: {pid: 1, reference_timestamp_us: 7},
  };
  const deltas = await infoOf(
    trace(
      snapshot,
      thread,
      [1, 2].map((timestamp_delta_us) => instant(undefined, {timestamp_delta_us})),
    ),
  );
  assert.deepEqual([deltas.startNs, deltas.durationNs], ['13000', 2000]);
  const raw = await infoOf(
    trace(bundle([idle(10)], {ftrace_clock: 'FTRACE_CLOCK_MONO_RAW', ftrace_timestamp: 1, boot_timestamp: 101})),
  );
  assert.equal(raw.startNs, '110');
});

test('kernel events from before tracing started do not move the origin', async () => {
  const found = await infoOf(
    trace(bundle([idle(1), idle(60)]), {timestamp: 50, service_event: {tracing_started: true}}),
  );
  assert.deepEqual([found.startNs, found.eventCount, found.counters], ['60', 2, {ftrace_before_start: 1}]);
});

test('without events, other data gives the time, and without that there is none', async () => {
  const config = {timestamp: 1, trace_config: {}};
  const samples = await infoOf(trace(config, {timestamp: 10, battery: {}}, {timestamp: 30, battery: {}}));
  assert.deepEqual([samples.startNs, samples.durationNs], ['10', 20]);
  const {startNs, activity} = await infoOf(trace(config));
  assert.deepEqual([startNs, activity.counts], [null, []]);
});

test('the device and the processes are found', async () => {
  const {device, processes} = await infoOf(
    trace(
      {system_info: {utsname: {sysname: 'Linux', release: '6.1'}, android_sdk_version: 34}},
      {
        chrome_events: {
          metadata: [
            {name: 'num-cpus', int_value: 8},
            {name: 'os-name', string_value: 'Other'},
          ],
        },
      },
      {process_tree: {processes: [{pid: 30, cmdline: ['/bin/app --flag']}], threads: [{tid: 41, tgid: 40}]}},
      {track_descriptor: {uuid: 1, process: {pid: 20, process_name: Buffer.from('a"\0\xff', 'latin1')}}},
      bundle([{timestamp: 1, pid: 11, print: {buf: 'B|10|work'}}]),
      {frame_timeline_event: {actual_surface_frame_start: {cookie: 1, token: 2, display_frame_token: 3, pid: 50}}},
      {frame_timeline_event: {expected_display_frame_start: {cookie: 2, token: 3, pid: 60}}},
      {frame_timeline_event: {frame_end: {cookie: 2}}},
    ),
  );
  assert.deepEqual(device, {sdk: '34', system: 'Linux', release: '6.1', cpus: '8'});
  assert.deepEqual(processes, [
    {pid: 10, name: ''},
    {pid: 20, name: 'a"\0\ufffd'},
    {pid: 30, name: '/bin/app'},
    {pid: 40, name: ''},
    {pid: 50, name: ''},
    {pid: 60, name: ''},
  ]);
});

test('every kind of loss is counted', async () => {
  const stats = (phase, overrun) => ({ftrace_stats: {phase, cpu_stats: [{cpu: 0, overrun}]}});
  const buffers = (chunks_overwritten) => ({trace_stats: {buffer_stats: [{chunks_overwritten, chunks_discarded: 2}]}});
  const input = trace(
    [stats('START_OF_TRACE', 10), bundle([], {lost_events: true}), stats('END_OF_TRACE', 17), buffers(3), buffers(5)],
    [instant(1), {...instant(2), previous_packet_dropped: true}],
  );
  const {counters, warnings} = await infoOf(Buffer.concat([input, Buffer.from([10, 9])]));
  assert.deepEqual(counters, {
    ftrace_lost_events: 1,
    packet_loss: 1,
    ftrace_overrun: 7,
    chunks_overwritten: 5,
    chunks_discarded: 2,
    cut_short: 1,
  });
  assert.match(warnings[0], new RegExp(`cut short.* ${input.length}$`));
});

test('names past the limit are counted together', async () => {
  const events = Array.from({length: 20_000}, (_, index) => ({ph: 'i', ts: index, cat: `c${index}`}));
  const found = await infoOf(JSON.stringify(events));
  assert.deepEqual([found.categories[0].name, sum(found.categories.map(({count}) => count))], ['(others)', 20_000]);
});

const SYSTRACE = `# tracer: nop
# entries-in-buffer/entries-written: 3/10   #P:4
   app-10 (   10) [000] .... 2.000000: cpu_idle: state=1 cpu_id=0
CPU:0 [LOST 2 EVENTS]
 other-21 (-----) [000] .... 2.500000: tracing_mark_write: B|20|work
   app-10 (   10) [000] .... 3.000000: cpu_idle: state=1 cpu_id=0
 <...>-99 (-----) [000] .... 0.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=0
`;

test('systrace', async () => {
  const found = await infoOf(SYSTRACE);
  assert.deepEqual(kinds(found), ['2 ftrace cpu_idle', '1 ftrace tracing_mark_write']);
  assert.deepEqual(
    [found.format, found.startNs, found.durationNs, found.device],
    ['systrace', '2000000000', 1e9, {cpus: '4'}],
  );
  assert.deepEqual(found.processes, [
    {pid: 10, name: 'app'},
    {pid: 20, name: ''},
  ]);
  assert.deepEqual(found.counters, {ftrace_overrun: 7, ftrace_lost_events: 1});
});

test('the output of ps gives the processes that a cut can choose, and no thread among them', async () => {
  const listed = async (list) =>
    (await infoOf(`# tracer: nop\n a-1 [000] .... 1.0: cpu_idle: state=1 cpu_id=0\n${list}`)).processes;
  const processes = 'USER PID PPID VSZ RSS WCHAN PC S NAME COMM\nu 7 1 0 0 0 0 S com.example app\n';
  assert.deepEqual(await listed(`${processes}USER PID TID CMD\nu 7 7 app\nu 8 8 logd\nu 8 9 reader\n`), [
    {pid: 7, name: 'com.example'},
    {pid: 8, name: 'logd'},
  ]);
  assert.deepEqual(await listed('USER PID PPID VSIZE RSS WCHAN PC NAME\nu 9 8 0 0 0 0 S Thread-1\n'), []);
});

test('JSON', async () => {
  const text = JSON.stringify({
    traceEvents: [
      {ph: 'M', ts: 0, pid: 10, name: 'process_name', args: {name: 'Browser'}},
      {ph: 'X', ts: 1e6, dur: 4e6, pid: 10, cat: 'a,b'},
    ],
    systemTraceEvents: SYSTRACE,
    metadata: {'os-name': 'Linux', padding: 'x'.repeat(1000)},
  });
  const found = await infoOf(text);
  assert.deepEqual([found.format, found.eventCount, found.startNs, found.durationNs], ['json', 5, '1000000000', 4e9]);
  assert.deepEqual([found.device.system, found.processes[0].name, categories(found)], ['Linux', 'Browser', ['1 a,b']]);
  assert.deepEqual([found.sizes[0].kind, sum(found.sizes.map(({bytes}) => bytes))], ['metadata', text.length]);
});

test('the API and --json give the same, with the profiles', async () => {
  const sample = path.join(ROOT, 'samples/gallery.pftrace');
  const found = await info(sample);
  assert.deepEqual(JSON.parse(cli(['info', '--json', sample]).stdout), found);
  assert.deepEqual([...new Set(found.profiles.map(({kind}) => kind))].sort(), ['alloc', 'java-heap', 'perf']);
  assert.ok(found.profiles.every(({pid, process}) => pid === 4200 && process === 'com.example.gallery'));
});

test('the API refuses what is not a trace, and can be cancelled', async () => {
  await assert.rejects(info(Buffer.from('hello')), {code: 'BAD_FORMAT'});
  await assert.rejects(info(Buffer.from(SYSTRACE), {signal: AbortSignal.abort()}), {name: 'AbortError'});
});

test('the command prints a summary, in which names stay text', () => {
  const input = trace(
    {process_tree: {processes: [{pid: 7, cmdline: ['a\n\x1b[2J']}]}},
    bundle([idle(0), idle(1500)], {lost_events: true}),
  );
  const {status, stdout, stderr} = cli(['info', tempFile(input)]);
  assert.deepEqual([status, stderr], [0, '']);
  const expected = [
    /^Format +perfetto$/m,
    /^Duration +1.5 us$/m,
    /^ {2}2 +\d+ B {2}ftrace cpu_idle$/m,
    /^ {2}7 {2}a\\n\\u001b\[2J$/m,
  ];
  for (const line of [...expected, /kernel lost events: 1$/m]) assert.match(String(stdout), line);
});
