// Traces with the kinds of samples that the timeline carries, and readers of the formats besides pprof.
import {convertProfiles} from '../../js/index.js';
import {callstacks, on, readPprof} from './support.js';

const callFrame = (functionName, lineNumber) => ({functionName, url: 'https://example.com/app.js', lineNumber});

/** Nodes 1 to 4 are the root, main, main;draw and main;(anonymous). */
export const V8_NODES = [
  {id: 1, callFrame: {functionName: '(root)'}},
  {id: 2, parent: 1, callFrame: callFrame('main', 0)},
  {id: 3, parent: 2, callFrame: callFrame('draw', 9)},
  {id: 4, parent: 2, callFrame: callFrame('', 19)},
];

/** Thread 11 of process 10 is sampled at 1010, 1020, ... 1050 us. Thread 12 records the chunks. */
export const V8_EVENTS = [
  {name: 'Profile', tid: 11, ts: 1000, data: {startTime: 1000}},
  {
    name: 'ProfileChunk',
    tid: 12,
    ts: 1100,
    data: {cpuProfile: {nodes: V8_NODES.slice(0, 3), samples: [2, 3]}, timeDeltas: [10, 10]},
  },
  {
    name: 'ProfileChunk',
    tid: 12,
    ts: 1200,
    data: {cpuProfile: {nodes: V8_NODES.slice(3), samples: [3, 4, 3]}, timeDeltas: [10, 10, 10]},
  },
];
export const V8_FOLDED = {main: 1, 'main;draw': 3, 'main;(anonymous app.js:20)': 1};

export const v8Json = (events = V8_EVENTS) =>
  Buffer.from(
    JSON.stringify({
      traceEvents: [
        {ph: 'M', name: 'process_name', pid: 10, args: {name: 'Renderer'}},
        {ph: 'M', name: 'thread_name', pid: 10, tid: 11, args: {name: 'Main'}},
        ...events.map(({data, ...event}) => ({ph: 'P', cat: 'v8', pid: 10, id: '0x1', ...event, args: {data}})),
      ],
    }),
  );

const threadTrack = (uuid, pid, tid, thread_name) => ({track_descriptor: {uuid, thread: {pid, tid, thread_name}}});

export const V8_PACKETS = on(5, [
  {incremental_state_cleared: true, ...threadTrack(11, 10, 11, 'Main')},
  threadTrack(12, 10, 12, 'Sampler'),
  V8_EVENTS.map(({name, tid, ts, data}) => ({
    timestamp: ts * 1000,
    track_event: {
      name,
      track_uuid: tid,
      legacy_event: {phase: 'P'.charCodeAt(0), unscoped_id: 1},
      debug_annotations: {name: 'data', legacy_json_value: JSON.stringify(data)},
    },
  })),
]);

/** Thread 21 of process 20 is sampled at 2010, 2020 and 2030 us. */
export const CHROME_PACKETS = on(6, [
  {
    ...callstacks(['Run', 'Paint'], ['Run', {rel_pc: 0x1f40}]),
    thread_descriptor: {pid: 20, tid: 21, thread_name: 'Gpu', reference_timestamp_us: 2000},
  },
  {streaming_profile_packet: {callstack_iid: [1, 2, 1], timestamp_delta_us: [10, 10, 10]}},
]);
export const CHROME_FOLDED = {'Run;Paint': 2, 'Run;libapp.so+0x1f40': 1};

const instant = (timestamp, fields) => ({
  timestamp,
  track_event: {type: 'TYPE_INSTANT', name: 'alloc', track_uuid: 31, ...fields},
});
const SPELT_OUT = {frames: [{function_name: 'start', source_file: 'a.rs', line_number: 3}, {function_name: 'grow'}]};

export const EVENT_PACKETS = on(7, [
  {...callstacks(['start', 'push']), ...threadTrack(31, 30, 31, 'Worker')},
  instant(3_000_000, {callstack_iid: 1, callstack_weight: 64}),
  instant(3_001_000, {callstack: SPELT_OUT, callstack_weight: 1.25}),
  instant(3_002_000, {callstack: SPELT_OUT, callstack_weight: 2.75}),
  instant(3_003_000, {}),
]);

export const PERF_SCRIPT = `# captured on: today
Web Content 40/41 [001]  5.000001:     250000 cpu-clock:u: 
\t            113f draw(int, (anonymous namespace)::Pen)+0x16 (/opt/my app/bin (deleted))
\t           2724a main+0x7a (/usr/bin/app)

app 40/40 [000]  5.000002:     250000 cpu-clock:u: 
\t    7f0000001f40 [unknown] (/usr/lib/libz.so)
\t           27250 main+0x80 (/usr/bin/app)

app 40/40 [000]  5.000003:     250000 cpu-clock:u: 
\t    7f0000001f40 [unknown] (/usr/lib/libz.so)
\t           27254 main+0x84 (/usr/bin/app)

`;
export const PERF_SCRIPT_FOLDED = {'main;draw(int, (anonymous namespace)::Pen)': 1, 'main;libz.so+0x7f0000001f40': 2};

/** Sums `[stack, value]` pairs into {stack: value}. */
export function sumByStack(pairs) {
  const sums = {};
  for (const [stack, value] of pairs) sums[stack] = (sums[stack] ?? 0) + value;
  return sums;
}

export const readFolded = (text) =>
  sumByStack([...String(text).matchAll(/^(.*) (\d+)\n/gm)].map(([, stack, value]) => [stack, Number(value)]));

/** Gives {name: stacks} for each of the file's profiles. */
export function readSpeedscope(text) {
  const {profiles, shared} = JSON.parse(text);
  const stackOf = (frames) => frames.map((index) => shared.frames[index].name).join(';');
  return Object.fromEntries(
    profiles.map(({name, samples, weights}) => [
      name,
      sumByStack(samples.map((frames, at) => [stackOf(frames), weights[at]])),
    ]),
  );
}

const READERS = {folded: readFolded, speedscope: readSpeedscope, pprof: (bytes) => readPprof(bytes).stacks};

/** Gives {file name: what the format's reader makes of it}. The format is `folded` unless the options say. */
export async function exported(input, {format = 'folded', ...options} = {}) {
  const {files} = await convertProfiles(input, {format, ...options});
  const read = async ({name, blob}) => [name, READERS[format](Buffer.from(await blob.arrayBuffer()))];
  return Object.fromEntries(await Promise.all(files.map(read)));
}
