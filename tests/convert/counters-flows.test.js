import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from './packets.js';
import {toJson, withLetters} from './support.js';

const {ON_THREAD, begin, counter, end, instant, legacy, track} = p;
const real = (time, track_uuid, double_counter_value) =>
  p.event(time, {type: 'TYPE_COUNTER', track_uuid, double_counter_value});
const valuesOf = ({events}) => events.filter(({ph}) => ph === 'C').map(({args}) => args.value);

test("a counter is on its track's thread or process, and a namesake gets an id", async () => {
  const {shown} = await toJson([
    [ON_THREAD, p.processTrack(2, 20), [3, 4, 5, 6].map((uuid) => counter(1, uuid, uuid))],
    track(3, {parent_uuid: 1, name: 'a', counter: {categories: ['x', 'y'], unit: 'UNIT_COUNT'}}),
    [
      track(4, {parent_uuid: 2, name: 'a', counter: {unit_name: 'W'}}),
      track(5, {parent_uuid: 2, name: 'a', counter: {}}),
      track(6, {counter: {}}),
    ],
  ]);
  assert.deepEqual(withLetters(shown), [
    'C a 10/11 @1 args={"value":3} cat=x,y',
    'C a 20/20 @1 args={"value":4}',
    'C a 20/20 @1 args={"value":5} id=A',
    'C counter 0/0 @1 args={"value":6}',
  ]);
});

test('incremental counters sum in file order, by sequence, until a clear, wherever they are described', async () => {
  const descriptor = track(3, {counter: {is_incremental: true, unit_multiplier: 10}});
  const events = [
    ON_THREAD,
    counter(2, 3, 1),
    counter(1, 3, 2),
    {...counter(3, 3, 7), trusted_packet_sequence_id: 2},
    p.cleared({}),
    real(4, 3, 0.5),
    real(5, 3, 0.25),
  ];
  for (const packets of [
    [descriptor, events],
    [events, descriptor],
  ]) {
    assert.deepEqual(valuesOf(await toJson(packets)), [30, 10, 70, 5, 7.5]);
  }
});

test('extra values go to their tracks, or those of the defaults, or become thread time', async () => {
  const track_event_defaults = {extra_counter_track_uuids: [3, 4], extra_double_counter_track_uuids: 6};
  const {shown} = await toJson([
    {...ON_THREAD, trace_packet_defaults: {track_event_defaults}},
    track(3, {parent_uuid: 1, counter: {type: 'COUNTER_THREAD_TIME_NS', unit_multiplier: 1000, is_incremental: true}}),
    track(4, {parent_uuid: 1, counter: {type: 'COUNTER_THREAD_INSTRUCTION_COUNT'}}),
    [track(5, {name: 'int', counter: {}}), track(6, {name: 'real', counter: {}})],
    begin(1, 'a', {extra_counter_values: [5, 100], extra_double_counter_values: 1.5, thread_time_absolute_us: 999}),
    end(4, 'a', {extra_counter_values: [2, 150]}),
    instant(5, 'i', {
      extra_counter_track_uuids: 5,
      extra_counter_values: 8,
      extra_double_counter_track_uuids: 5,
      extra_double_counter_values: 0.5,
    }),
  ]);
  assert.deepEqual(shown, [
    'C real 0/0 @1 args={"value":1.5}',
    'X a 10/11 @1 dur=3 tdur=2 ticount=100 tidelta=50 tts=5',
    'C int 0/0 @5 args={"value":8}',
    'C int 0/0 @5 args={"value":0.5}',
    'I i 10/11 @5 s=t',
  ]);
});

test('a bad value is counted, and its event is kept', async () => {
  const {shown} = await toJson(
    [
      [ON_THREAD, track(3, {counter: {}}), real(1, 3, NaN), real(1, 3, Infinity), counter(1, 3), counter(1, 1, 5)],
      instant(2, 'kept', {extra_counter_track_uuids: 404, extra_counter_values: [1, 2]}),
    ],
    {counters: {bad_counter_value: 5, counter_value_without_uuid: 1}},
  );
  assert.deepEqual(shown, ['I kept 10/11 @2 s=t']);
});

test('a counter keeps all 64 bits, and a product past them becomes a real', async () => {
  const result = await toJson([
    track(3, {counter: {}}),
    track(4, {counter: {unit_multiplier: 1024}}),
    counter(1, 3, -(2n ** 63n) + 1n),
    counter(2, 4, 2n ** 62n),
  ]);
  assert.match(String(result.output), /"value":-9223372036854775807\}/);
  assert.equal(valuesOf(result)[1], 2 ** 72);
});

/** Each arrow as `name from->to`, where an end is `tid@ts`. */
async function arrowsOf(packets, counters) {
  const {events} = await toJson([ON_THREAD, p.threadTrack(2, 10, 12), packets], {counters});
  const [starts, finishes] = ['s', 'f'].map((phase) => events.filter(({ph}) => ph === phase));
  assert.equal(new Set(starts.map(({id}) => id)).size, finishes.length);
  const arrows = starts.map((start) => {
    const finish = finishes.find(({id}) => id === start.id);
    assert.deepEqual([typeof start.id, finish.bp, finish.name, finish.cat], ['number', 'e', start.name, start.cat]);
    return `${start.name} ${start.tid}@${start.ts}->${finish.tid}@${finish.ts}`;
  });
  return arrows.sort();
}

for (const suffix of ['', '_old']) {
  test(`flow_ids${suffix} link each slice to the next, until one terminates`, async () => {
    const [step, stop] = [{[`flow_ids${suffix}`]: 7}, {[`terminating_flow_ids${suffix}`]: 7}];
    const arrows = await arrowsOf([
      instant(1, 'unknown', stop),
      instant(2, 'a', step),
      instant(3, 'b', {track_uuid: 2, ...step}),
      instant(4, 'c', stop),
      instant(5, 'd', step),
      instant(6, 'e', stop),
    ]);
    assert.deepEqual(arrows, ['a 11@2->12@3', 'b 12@3->11@4', 'd 11@5->11@6']);
  });
}

test('an id on an end links from the slice that starts earlier', async () => {
  const arrows = await arrowsOf([
    begin(1, 'long'),
    instant(2, 'short', {track_uuid: 2, flow_ids: 1}),
    end(3, 'long', {flow_ids: 1}),
  ]);
  assert.deepEqual(arrows, ['long 11@1->12@2']);
});

test('an arrow needs a thread at both ends, which a child track may give', async () => {
  const arrows = await arrowsOf([
    [track(3, {parent_uuid: 2}), track(4), instant(1, 'a', {flow_ids: [1, 2, 3]})],
    [instant(2, 'child', {track_uuid: 3, flow_ids: 1}), instant(3, 'global', {track_uuid: 4, flow_ids: 2})],
    legacy(4, 'n', 'async', {unscoped_id: 1}, {flow_ids: 3}),
  ]);
  assert.deepEqual(arrows, ['a 11@1->12@2']);
});

test('bind_id goes out once, in and out, or only in', async () => {
  const directions = ['IN', 'OUT', 'OUT', 'IN', 'INOUT', 'IN'];
  const arrows = await arrowsOf(
    directions.map((direction, time) =>
      legacy(time, 'I', `at${time}`, {bind_id: 5, flow_direction: `FLOW_${direction}`}),
    ),
  );
  assert.deepEqual(arrows, ['at1 11@1->11@3', 'at1 11@1->11@4', 'at4 11@4->11@5']);
});

test('phases s, t and f bind to the enclosing slice, or f to the next, apart from other ids', async () => {
  const id = {unscoped_id: 1};
  const arrows = await arrowsOf(
    [
      [
        legacy(0, 's', 'loose', id),
        begin(1, 'a', {flow_ids: 1}),
        legacy(2, 's', 'one', id),
        legacy(2, 's', 'two', id),
        legacy(2, 's', 'three', id),
        end(3),
      ],
      [
        legacy(4, 'X', 'b', {duration_us: 2}),
        legacy(5, 't', 'one', id),
        legacy(6, 'f', 'two', {...id, bind_to_enclosing: true}),
      ],
      [
        legacy(7, 'f', 'one', id),
        legacy(7, 'f', 'three', id),
        instant(8, 'elsewhere', {track_uuid: 2}),
        begin(9, 'c'),
        end(10),
      ],
    ],
    {flow_without_slice: 1},
  );
  assert.deepEqual(arrows, ['one 11@1->11@4', 'one 11@4->11@9', 'three 11@1->11@9', 'two 11@1->11@4']);
});
