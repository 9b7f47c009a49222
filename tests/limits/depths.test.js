// Both sides of each limit that a small input can reach.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import * as p from '../convert/packets.js';
import {failure, toJson, toSystrace} from '../convert/support.js';
import {MIXED} from '../profiles/support.js';
import {encode, trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';
import {zstdFrame} from '../unwrap/archives.js';

const wrapped = (times, wrap, innermost) => Array.from({length: times}).reduce((inner) => wrap(inner), innermost);
const range = (count) => Array.from({length: count}, (_, index) => index);
const ONE_EVENT = trace(p.instant(1, 'a'));
const argsOf = async (fields, counters, after = []) =>
  (await toJson([p.instant(1, 'a', fields), after], {counters})).events[0].args;
const described = (file) => ({extension_descriptor: {extension_set: {file}}});
const extensionOf = (type_name) => ({
  name: 'v',
  number: 9000,
  type: 'TYPE_MESSAGE',
  type_name,
  extendee: '.perfetto.protos.TrackEvent',
});

test('a file may be compressed 4 times over', async () => {
  assert.equal((await toJson(wrapped(4, zlib.gzipSync, ONE_EVENT))).events.length, 1);
  assert.deepEqual(await failure(wrapped(5, zlib.gzipSync, ONE_EVENT), {mode: 'json'}), {
    code: 'OVER_LIMIT',
    message: 'the file is compressed more than 4 times over',
  });
});

test('compressed packets may nest 4 deep', async () => {
  const nested = (depth) =>
    Buffer.concat([
      ONE_EVENT,
      wrapped(depth, (inner) => trace({compressed_packets: zlib.deflateSync(inner)}), ONE_EVENT),
    ]);
  assert.equal((await toJson(nested(4))).events.length, 2);
  assert.equal((await toJson(nested(5), {counters: {compressed_packet_too_deep: 1}})).events.length, 1);
});

for (const [kind, fieldsOf] of Object.entries({
  annotations: (depth) => ({
    debug_annotations: {
      name: 'v',
      ...wrapped(depth, (inner) => ({array_values: encode('DebugAnnotation', inner)}), {int_value: 1}),
    },
  }),
  'nested values': (depth) => ({
    debug_annotations: {
      name: 'v',
      nested_value: wrapped(
        depth,
        (inner) => encode('perfetto.protos.DebugAnnotation.NestedValue', {nested_type: 'ARRAY', array_values: inner}),
        {int_value: 1},
      ),
    },
  }),
})) {
  test(`${kind} may nest 128 deep, and what is deeper is null`, async () => {
    const arrays = (innermost) => ({v: wrapped(128, (inner) => [inner], innermost)});
    assert.deepEqual(await argsOf(fieldsOf(128)), arrays(1));
    for (const depth of [129, 5000]) assert.deepEqual(await argsOf(fieldsOf(depth), {args_too_deep: 1}), arrays(null));
  });
}

test('typed args may nest 128 deep, and what is deeper is null', async () => {
  const schema = described({
    extension: extensionOf('.T'),
    message_type: {name: 'T', field: {name: 'v', number: 9000, type: 'TYPE_MESSAGE', type_name: '.T'}},
  });
  const fieldsOf = (depth) => wrapped(depth, (inner) => ({$9000: encode('TrackEvent', inner)}), {});
  assert.deepEqual(
    await argsOf(fieldsOf(128), {}, schema),
    wrapped(128, (v) => ({v}), {}),
  );
  assert.deepEqual(
    await argsOf(fieldsOf(129), {args_too_deep: 1}, schema),
    wrapped(129, (v) => ({v}), null),
  );
});

test('embedded JSON may nest 128 deep, and what is deeper stays text', async () => {
  const [within, past] = [128, 129].map((depth) => '['.repeat(depth) + ']'.repeat(depth));
  assert.deepEqual(await argsOf({debug_annotations: {name: 'v', legacy_json_value: within}}), {v: JSON.parse(within)});
  assert.deepEqual(await argsOf({debug_annotations: {name: 'v', legacy_json_value: past}}), {v: past});
});

test('declarations of types may nest 128 deep', async () => {
  const run = (depth, counters) =>
    argsOf(
      {$9000: ''},
      counters,
      described({
        extension: extensionOf('.T'.repeat(depth)),
        message_type: wrapped(depth - 1, (nested_type) => ({name: 'T', nested_type}), {name: 'T'}),
      }),
    );
  assert.deepEqual(await run(128), {v: {}});
  assert.deepEqual(await run(129, {descriptor_over_limit: 1}), {});
});

test("a type's name must have under 1024 bytes", async () => {
  const run = (name, counters) =>
    argsOf({$9000: ''}, counters, described({extension: extensionOf(name), message_type: {name}}));
  assert.deepEqual(await run('T'.repeat(1023)), {v: {}});
  assert.deepEqual(await run('T'.repeat(1024), {descriptor_over_limit: 1}), {});
});

test('a snapshot may have 32 clocks', async () => {
  const run = (count, counters) =>
    toJson(
      [
        p.snapshot([p.BOOTTIME, 100], ...range(count - 1).map((index) => [200 + index, 0])),
        {...p.instant(1, 'a'), timestamp_clock_id: 198 + count},
      ],
      {counters},
    );
  assert.equal((await run(32)).events[0].ts, 101);
  assert.deepEqual((await run(33, {snapshot_over_limit: 1, unknown_clock: 1})).events, []);
});

test('a route to the trace clock may pass 256 clocks', async () => {
  const chain = (count) => [
    p.snapshot([p.BOOTTIME, 100], [200, 0]),
    range(count - 1).map((index) => p.snapshot([200 + index, 0], [201 + index, 0])),
    {...p.instant(1, 'a'), timestamp_clock_id: 199 + count},
  ];
  assert.equal((await toJson(chain(256))).events[0].ts, 101);
  assert.deepEqual((await toJson(chain(257), {counters: {unknown_clock: 1}})).events, []);
});

test('a zstd window may have 128 MiB', async () => {
  assert.equal((await toJson(zstdFrame([ONE_EVENT], 27))).events.length, 1);
  assert.match((await failure(zstdFrame([ONE_EVENT], 28), {mode: 'json'})).message, /window past the limit of 128 MiB/);
});

test('a packet may have 8 payloads', async () => {
  const run = (count, counters) => {
    const packet = Buffer.concat(range(count).map((index) => encode('TracePacket', p.instant(1, `event ${index}`))));
    return toJson([packet], {counters});
  };
  const within = await run(8);
  assert.equal(within.events.length, 8);
  assert.deepEqual((await run(9, {surplus_payload: 1})).events, within.events);
});

test('a report may have 50 warnings, and counts the rest', async () => {
  const run = async (absentDumps) => {
    const options = {mode: 'profile', heap: 'libc.malloc', pid: 7, timestamps: [1100, ...range(absentDumps)]};
    const {report} = await runEverywhere(trace(MIXED), options);
    return [report.warnings.filter((text) => text.includes('no dump at')).length, report.counters.further_warnings];
  };
  assert.deepEqual(await run(50), [50, undefined]);
  assert.deepEqual(await run(51), [50, 1]);
});

test('CPUs go up to 1023', async () => {
  const {bodies} = await toSystrace(
    [1023, 1024].map((cpu) => p.bundle(cpu, p.marker(1, 7, `on ${cpu}`))),
    {counters: {bad_ftrace_bundle: 1}},
  );
  assert.deepEqual(bodies, ['on 1023']);
});

test('a track may have 100 ancestors, and may not be its own', async () => {
  const {events} = await toJson(
    [
      [
        p.threadTrack(1, 10, 11),
        range(101).map((index) => p.track(index + 2, {parent_uuid: index + 1})),
        p.track(500, {parent_uuid: 500}),
      ],
      [101, 102, 500].map((track_uuid) => p.instant(1, `on ${track_uuid}`, {track_uuid})),
    ],
    {counters: {track_ancestry: 2}},
  );
  assert.deepEqual(
    events.map(({name, tid}) => [name, tid]),
    [['on 101', 11]],
  );
});

test('slices may nest 512 deep, and the end of a deeper one closes no other', async () => {
  for (const [depth, counters] of [[512], [513, {slice_too_deep: 1}]]) {
    const {events} = await toJson([p.ON_THREAD, range(depth).map((time) => [p.begin(time, 'a'), p.end(2000 - time)])], {
      counters,
    });
    assert.deepEqual(
      events.map(({ts, dur}) => [ts, dur]).reverse(),
      range(512).map((time) => [time, 2000 - 2 * time]),
    );
  }
});

test("a process's labels may have 4096 bytes", async () => {
  const run = async (size, counters) =>
    (await toJson([p.processTrack(1, 10, {process_labels: 'x'.repeat(size)})], {counters})).names.length;
  assert.deepEqual([await run(4096), await run(4097, {labels_over_limit: 1})], [1, 0]);
});
