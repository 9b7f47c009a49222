// Every kind of packet is converted, or has no events, or is named in a warning.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import protobuf from 'protobufjs';
import {bareName, schema} from '../../tools/trace-schema.js';
import {bundle, cleared, instant, legacy, marker, ON_THREAD} from '../convert/packets.js';
import {eventLines, toJson, toSystrace} from '../convert/support.js';
import {ask} from '../engine/support.js';
import {trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';
import {at, CLOCKS, frame, log, taskState} from './packets.js';

const KINDS = schema
  .lookupType('perfetto.protos.TracePacket')
  .fieldsArray.filter((field) => field.resolvedType instanceof protobuf.Type || field.type === 'bytes')
  .map(bareName)
  // Their content is what counts.
  .filter((kind) => !kind.endsWith('compressed_packets'));

const STACK = {
  function_names: {iid: 1, str: 'main'},
  frames: {iid: 1, function_name_id: 1},
  callstacks: {iid: 1, frame_ids: [1]},
};
const withStack = (content) => cleared({timestamp: 5000, interned_data: STACK, ...content});

/** For each kind that is converted, a trace with an event of that kind, and only packets without events beside it. */
const SAMPLES = {
  ftrace_events: bundle(0, marker(5, 11, 'I|10|a')),
  track_event: [ON_THREAD, instant(5, 'a')],
  streaming_profile_packet: [
    withStack({thread_descriptor: {pid: 10, tid: 11, reference_timestamp_us: 5}}),
    at(5, {streaming_profile_packet: {callstack_iid: [1], timestamp_delta_us: [1]}}),
  ],
  chrome_events: at(5, {
    chrome_events: {legacy_ftrace_output: 'app-11 [000] .... 1.000000: tracing_mark_write: B|10|a\n'},
  }),
  memory_tracker_snapshot: at(5, {memory_tracker_snapshot: {process_memory_dumps: {pid: 10}}}),
  process_stats: at(5, {process_stats: {processes: {pid: 10, vm_size_kb: 1}}}),
  sys_stats: at(5, {sys_stats: {num_forks: 1}}),
  battery: at(5, {battery: {current_ua: 1}}),
  power_rails: at(5, {power_rails: {energy_data: {index: 0, energy: 1}}}),
  gpu_counter_event: at(5, {gpu_counter_event: {counters: {counter_id: 1, int_value: 1}}}),
  gpu_mem_total_event: at(5, {gpu_mem_total_event: {size: 1}}),
  gpu_render_stage_event: at(5, {gpu_render_stage_event: {event_id: 1, duration: 1}}),
  frame_timeline_event: frame(5, 'actual_display', {cookie: 1, token: 1, pid: 10}),
  android_log: [CLOCKS, at(5, {android_log: {events: log(5)}})],
  trigger: at(5, {trigger: {trigger_name: 'a'}}),
  clone_snapshot_trigger: at(5, {clone_snapshot_trigger: {trigger_name: 'a'}}),
  chrome_trigger: at(5, {chrome_trigger: {trigger_name_hash: 1}}),
  generic_kernel_task_state_event: taskState(5, 11, 'RUNNABLE'),
  generic_kernel_cpu_freq_event: at(5, {generic_kernel_cpu_freq_event: {freq_hz: 1000}}),
  generic_gpu_frequency_event: at(5, {generic_gpu_frequency_event: {frequency_khz: 1}}),
  perf_sample: withStack({perf_sample: {pid: 10, tid: 11, callstack_iid: 1}}),
  profile_packet: withStack({
    profile_packet: {
      process_dumps: {pid: 10, timestamp: 5000, samples: {callstack_id: 1, self_allocated: 8, alloc_count: 1}},
    },
  }),
};
const empty = (kind) => at(5, {[kind]: new Uint8Array()});

const {report} = await runEverywhere(trace(KINDS.map(empty)), {mode: 'info'});
const FATES = new Map(report.info.packets.map((fate) => [fate.kind, fate]));

test('the table has every kind of the schema, as info shows', () => {
  assert.deepEqual([...FATES.keys()].sort(), KINDS.toSorted());
  for (const [kind, {convertedTo, noEvents}] of FATES) assert.notEqual(!convertedTo, !noEvents, kind);
  assert.deepEqual(FATES.get('battery').convertedTo, ['json', 'sql']);
  assert.deepEqual(FATES.get('statsd_atom').convertedTo, []);
  assert.equal(FATES.get('trace_config').noEvents, 'says how the trace was recorded');
});

const EVENT_TABLES = 'slice counter ftrace_event thread_state android_logs perf_sample heap_profile_allocation';

/** Each gives the number of events, and the warnings. */
const OUTPUTS = {
  async json(input) {
    const {output, report} = await runEverywhere(input, {mode: 'json'});
    const {traceEvents, systemTraceEvents = ''} = JSON.parse(output);
    const lines = eventLines(systemTraceEvents).filter((line) => !line.includes('clock_sync'));
    return [traceEvents.filter(({ph}) => ph !== 'M').length + lines.length, report.warnings];
  },
  async systrace(input) {
    const {output, report} = await runEverywhere(input, {mode: 'systrace'});
    return [
      eventLines(String(output)).length,
      report.warnings.map((text) => text.replace('track event', 'track_event')),
    ];
  },
  async sql(input) {
    const counts = EVENT_TABLES.split(' ').map((table) => `(select count(*) from ${table})`);
    const [[[count]], warnings] = await ask(
      input,
      `select ${counts.join(' + ')}`,
      'select description from stats where value > 0',
    );
    return [count, warnings.flat()];
  },
};

for (const [name, convert] of Object.entries(OUTPUTS)) {
  test(`in ${name}, each kind alone gives events or a warning that names it, unless it has no events`, async () => {
    for (const kind of KINDS.filter((kind) => !FATES.get(kind).noEvents)) {
      const [count, warnings] = await convert(trace(SAMPLES[kind] ?? empty(kind)));
      // Memory maps are converted only as a part of a dump.
      const isConverted = FATES.get(kind).convertedTo.includes(name) && kind !== 'smaps_packet';
      assert.equal(count > 0, isConverted, `${kind} gives ${count} events`);
      assert.equal(!warnings.some((warning) => warning.includes(kind)), isConverted, `${kind}: ${warnings}`);
    }
  });
}

test('the kinds without events give none, and no warning', async () => {
  const {events, report} = await toJson(
    KINDS.filter((kind) => FATES.get(kind).noEvents && !kind.endsWith('descriptor')).map(empty),
  );
  assert.deepEqual([events, report.warnings], [[], []]);
});

test('one warning names the kinds, the most frequent first, and those newer than the schema by number', async () => {
  const packets = [empty('gpu_log'), empty('$4000'), empty('statsd_atom'), empty('$4000'), SAMPLES.battery];
  const {report} = await toJson(packets, {counters: {not_converted: 4}});
  assert.deepEqual(report.warnings, ['Not converted: 2 field 4000, 1 gpu_log, 1 statsd_atom']);
  const lines = await toSystrace([SAMPLES.ftrace_events, ...packets], {counters: {not_converted: 5}});
  assert.deepEqual(lines.report.warnings, ['Not converted: 2 field 4000, 1 gpu_log, 1 statsd_atom, 1 battery']);
});

test('kinds past the 36th are counted together', async () => {
  const packets = Array.from({length: 40}, (_, index) => empty(`$${5000 + index}`));
  const {report} = await toJson(packets, {counters: {not_converted: 40}});
  assert.match(report.warnings[0], /1 field 5035, 4 of other kinds$/);
});

test('SQL counts what only JSON can hold', async () => {
  const input = trace(ON_THREAD, legacy(5, 'O', 'object', {unscoped_id: 1}));
  assert.deepEqual(await ask(input, "select value from stats where name = 'not_sql'"), [[[1]]]);
});

test('a profile names only the other kinds that have stacks, and unknown ones', async () => {
  const input = trace(SAMPLES.perf_sample, SAMPLES.battery, ['statsd_atom', 'stack_sample', '$4000'].map(empty));
  const {report} = await runEverywhere(input, {mode: 'profile'});
  assert.deepEqual(report.warnings, ['Not converted: 1 stack_sample, 1 field 4000']);
});
