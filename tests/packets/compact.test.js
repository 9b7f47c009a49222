import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {schema} from '../../tools/trace-schema.js';
import {trace} from '../support/encode.js';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';
import {zstd} from '../unwrap/archives.js';

const Trace = schema.lookupType('perfetto.protos.Trace');
const decode = (bytes) => Trace.toObject(Trace.decode(bytes), {longs: Number}).packet;
const compact = (input) => runEverywhere(input, {mode: 'compact_reencode'});

const change = (timestamp, prev, next, own) => ({
  timestamp,
  pid: prev,
  sched_switch: {
    ...{prev_comm: `task${prev}`, prev_pid: prev, prev_prio: 120, prev_state: 1},
    ...{next_comm: `task${next}`, next_pid: next, next_prio: 120, ...own},
  },
});
const waking = (timestamp, pid, woken, own) => ({
  timestamp,
  pid,
  sched_waking: {comm: `task${woken}`, pid: woken, prio: 100, success: 1, target_cpu: 3, ...own},
});
const marker = (timestamp, pid) => ({timestamp, pid, print: {buf: `B|${pid}|work\n`}});
const bundle = (event, own) => ({ftrace_events: {cpu: 0, event, ...own}});
const pingPong = (count, from) =>
  Array.from({length: count}, (_, at) => change(from + at * 10, 1 + (at % 2), 2 - (at % 2)));

/** The times of the events that stay as they are. */
async function timesLeft(...packets) {
  const {output} = await compact(trace(packets));
  return decode(output).flatMap((packet) => packet.ftrace_events?.event?.map(({timestamp}) => timestamp) ?? []);
}

test('switches and wakings move into columns, and all else stays', async () => {
  const others = {lost_events: true, ftrace_clock: 0, error: [{timestamp: 7}], previous_bundle_end_timestamp: 1};
  const events = [
    waking(5, 1, 2),
    change(10, 1, 2),
    waking(15, 2, 1),
    marker(17, 2),
    change(20, 2, 1),
    change(35, 1, 2),
  ];
  const input = trace({timestamp: 1, ...bundle(events, others), trusted_uid: 9}, {synchronization_marker: 'x'});
  const {output, report} = await compact(input);
  const compact_sched = {
    intern_table: ['task1', 'task2'],
    ...{switch_timestamp: [20, 15], switch_prev_state: [1, 1], switch_next_pid: [1, 2], switch_next_prio: [120, 120]},
    ...{switch_next_comm_index: [0, 1], waking_timestamp: [15], waking_pid: [1], waking_target_cpu: [3]},
    ...{waking_prio: [100], waking_comm_index: [0]},
  };
  const left = bundle([events[0], events[1], events[3]], {...others, compact_sched});
  assert.deepEqual(
    decode(output),
    decode(trace({timestamp: 1, ...left, trusted_uid: 9}, {synchronization_marker: 'x'})),
  );
  assert.equal(report.compactedEvents, 3);
});

test('each CPU of each machine has a first switch, and bundles carry on from each other', async () => {
  const left = await timesLeft(
    bundle([change(10, 1, 2)]),
    bundle([change(11, 2, 1), change(21, 1, 2)], {cpu: 1}),
    {machine_id: 1, ...bundle([change(12, 2, 1), change(22, 1, 2)])},
    bundle([change(30, 2, 1)]),
  );
  assert.deepEqual(left, [10, 11, 12]);
});

const WOULD_NOT_COME_BACK = {
  'another emitter': {...change(20, 2, 1), pid: 7},
  'another prev_pid': change(20, 2, 1, {prev_pid: 7}),
  'a changed priority': change(20, 2, 1, {prev_prio: 99}),
  'a changed name': change(20, 2, 1, {prev_comm: 'renamed'}),
  'a missing field': change(20, 2, 1, {prev_state: undefined}),
  'an unknown field': change(20, 2, 1, {$20: 1}),
  flags: {...change(20, 2, 1), common_flags: 1},
};
for (const [name, event] of Object.entries(WOULD_NOT_COME_BACK)) {
  test(`a switch with ${name} stays`, async () => {
    assert.deepEqual(await timesLeft(bundle([change(10, 1, 2), event, change(30, 1, 2)])), [10, 20]);
  });
}

test('a waking stays if its emitter is not running, it failed, or its flags do not fit the column', async () => {
  const flagged = [13, 14].map((time) => ({...waking(time, 2, 1), common_flags: 9}));
  const events = [change(10, 1, 2), waking(11, 7, 1), waking(12, 2, 1, {success: 0}), ...flagged, waking(15, 2, 1)];
  const [{ftrace_events}] = decode((await compact(trace(bundle(events)))).output);
  assert.deepEqual([ftrace_events.event.length, ftrace_events.compact_sched.waking_common_flags], [4, [9, 9]]);
});

test('events at one time keep their order', async () => {
  const events = [
    change(10, 1, 2),
    waking(20, 2, 1),
    change(20, 2, 1),
    marker(30, 1),
    change(30, 1, 2),
    change(40, 2, 1),
  ];
  assert.deepEqual(await timesLeft(bundle(events)), [10, 20, 30, 30]);
});

test('a switch that readers drop is not a CPU’s first', async () => {
  const events = bundle(pingPong(4, 10));
  const started = {timestamp: 15, service_event: {tracing_started: true}};
  assert.deepEqual(await timesLeft(events, started), [10, 20]);
  assert.deepEqual(await timesLeft(events, started, {ftrace_stats: {preserve_ftrace_buffer: true}}), [10]);
  assert.deepEqual(await timesLeft(events, bundle([], {cpu: 1, previous_bundle_end_timestamp: 25})), [10, 20, 30]);
  assert.deepEqual(await timesLeft({sequence_flags: 2, ...bundle([change(5, 2, 1)])}, events), [5, 10]);
});

test('columns that are there already are kept, and tell what is running', async () => {
  const compact_sched = {
    ...{intern_table: ['task1', 'task2'], switch_timestamp: [10, 20], switch_prev_state: [0, 0]},
    ...{switch_next_pid: [2, 2], switch_next_prio: [120, 120], switch_next_comm_index: [1, 1]},
  };
  const {output} = await compact(trace(bundle([change(20, 2, 1), waking(40, 2, 1)], {compact_sched})));
  const [{ftrace_events}] = decode(output);
  const {switch_timestamp, switch_next_comm_index, intern_table, waking_timestamp} = ftrace_events.compact_sched;
  assert.deepEqual([ftrace_events.event, switch_timestamp, waking_timestamp], [undefined, [10, 10, 10], [40]]);
  assert.deepEqual(
    switch_next_comm_index.map((index) => intern_table[index]),
    ['task2', 'task1', 'task2'],
  );
});

test('a bundle that is out of order, or has odd columns, is copied', async () => {
  const odd = [{switch_timestamp: [1]}, {switch_next_pid: [1]}, {$99: 1}];
  const packets = [
    bundle([...pingPong(4, 10), marker(5, 1)]),
    ...odd.map((compact_sched) => bundle(pingPong(4, 10), {compact_sched})),
  ];
  for (const packet of packets) assert.deepEqual((await compact(trace(packet))).output, trace(packet));
});

test('events stay where bundles overlap in time, also through a change of clock', async () => {
  assert.deepEqual(await timesLeft(bundle(pingPong(4, 10)), bundle([change(25, 1, 7)])), [10, 30, 40, 25]);
  const clock = {ftrace_clock: 'FTRACE_CLOCK_GLOBAL', ftrace_timestamp: 0, boot_timestamp: 100};
  assert.deepEqual(await timesLeft(bundle(pingPong(4, 10), clock), bundle([change(125, 1, 7)])), [10, 30, 40, 125]);
});

test('a start of tracing or an overlap that comes past the preview is warned of', async () => {
  const early = trace(bundle(pingPong(4, 10)), {synchronization_marker: Buffer.alloc(32 << 20)});
  const late = trace({timestamp: 15, service_event: {tracing_started: true}}, bundle([change(25, 1, 7)]));
  const {report} = await runWasm(Buffer.concat([early, late]), {mode: 'compact_reencode'});
  assert.deepEqual([report.counters, report.compactedEvents], [{late_packet: 2}, 3]);
});

test('the systrace stays the same', async () => {
  const input = trace(bundle([...pingPong(6, 1000), waking(2000, 1, 2, {success: undefined}), marker(2000, 1)]));
  const systrace = async (bytes) => String((await runWasm(bytes, {mode: 'systrace'})).output);
  const {output, report} = await compact(input);
  assert.deepEqual([report.compactedEvents, await systrace(output)], [6, await systrace(input)]);
});

for (const [field, compress] of [
  ['compressed_packets', zlib.deflateSync],
  ['zstd_compressed_packets', zstd],
]) {
  test(`${field} are rewritten inside, and copied if nothing changes`, async () => {
    const [inner, idle] = [trace(bundle(pingPong(500, 10))), trace({synchronization_marker: 'x'})];
    const untouched = trace({[field]: compress(idle)});
    const {output} = await compact(Buffer.concat([trace({trusted_uid: 9, [field]: compress(inner)}), untouched]));
    assert.deepEqual(Object.keys(decode(output)[0]), ['trusted_uid', field]);
    assert.deepEqual(output.subarray(-untouched.length), untouched);
    const plain = await runWasm(output, {mode: 'decompress_packets'});
    assert.deepEqual(plain.output, Buffer.concat([(await compact(inner)).output, idle]));
  });
}

test('the command prints the size before and after', () => {
  const input = trace(bundle(pingPong(100, 10)));
  const {status, stdout, stderr} = cli(['compact_reencode', tempFile(input)]);
  assert.equal(status, 0);
  assert.match(
    stderr,
    new RegExp(`^${input.length} bytes before, ${stdout.length} after \\(1\\d%\\); events compacted: 99\n$`),
  );
});
