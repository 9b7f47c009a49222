// Slices and instants on each kind of track, and the legacy phases.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from './packets.js';
import {toJson, withLetters} from './support.js';

const {ON_THREAD, begin, end, instant, legacy, track, threadTrack, processTrack, withArgs} = p;
const shownOf = async (packets, counters) => (await toJson(packets, {counters})).shown;
const onTrack = (track_uuid, time = 0) => [
  begin(time + 1, 's', {track_uuid}),
  instant(time + 2, 'i', {track_uuid}),
  end(time + 3, undefined, {track_uuid}),
];

test('on a thread, a pair is X, an empty pair an instant, and unfinished slices come last as B', async () => {
  const {shown, document} = await toJson([
    ON_THREAD,
    begin(1, 'outer'),
    begin(2, 'inner'),
    begin(3.001, 'x'),
    end(3.251),
    begin(4, 'empty'),
    end(4),
    instant(5, 'i'),
  ]);
  assert.deepEqual(shown, [
    'X x 10/11 @3.001 dur=0.25',
    'I empty 10/11 @4 s=t',
    'I i 10/11 @5 s=t',
    'B outer 10/11 @1',
    'B inner 10/11 @2',
  ]);
  assert.deepEqual(Object.keys(document), ['traceEvents', 'displayTimeUnit', 'metadata']);
  assert.equal(document.displayTimeUnit, 'ns');
});

test('on process, default and child tracks, slices are async', async () => {
  const shown = await shownOf([
    [onTrack(2), onTrack(0, 10), onTrack(4, 20), onTrack(77, 30)],
    [
      processTrack(2, 10),
      threadTrack(1, 10, 11),
      track(3, {parent_uuid: 1, name: 'GPU'}),
      track(4, {parent_uuid: 3, static_name: 'Queue 1'}),
    ],
  ]);
  assert.deepEqual(withLetters(shown), [
    'b s 10/10 @1 id2={"local":"A"}',
    'I i 10/10 @2 s=p',
    'e s 10/10 @3 id2={"local":"A"}',
    'b s 0/0 @11 id=B',
    'I i 0/0 @12 s=g',
    'e s 0/0 @13 id=B',
    'b s 10/11 @21 args={"track_name":"GPU/Queue 1"} id2={"local":"C"}',
    'n i 10/11 @22 args={"track_name":"GPU/Queue 1"} id2={"local":"C"}',
    'e s 10/11 @23 id2={"local":"C"}',
    'b s 0/0 @31 id=D',
    'n i 0/0 @32 id=D',
    'e s 0/0 @33 id=D',
  ]);
});

test("a track without a thread borrows the sequence's, if it is in the track's process", async () => {
  const {events} = await toJson([
    [
      ON_THREAD,
      processTrack(2, 10),
      processTrack(3, 20),
      track(4, {parent_uuid: 2}),
      track(5, {parent_uuid: 3}),
      track(6, {parent_uuid: 404}),
    ],
    [4, 5, 6].map((track_uuid) => instant(1, 'i', {track_uuid})),
  ]);
  assert.deepEqual(
    events.map(({pid, tid}) => `${pid}/${tid}`),
    ['10/11', '20/20', '10/11'],
  );
});

test('a descriptor of another thread does not take over a sequence that has a default track', async () => {
  const {events} = await toJson([
    {...ON_THREAD, trace_packet_defaults: {track_event_defaults: {track_uuid: 1}}},
    p.onSequence({track_descriptor: {uuid: 2, thread: {pid: 10, tid: 12}}}),
    instant(1, 'i', {track_uuid: 9}),
  ]);
  assert.equal(events[0].tid, 11);
});

test("a track's name is its first, or its last if it never merges, and yields to the event's", async () => {
  const last = {sibling_merge_behavior: 'SIBLING_MERGE_BEHAVIOR_NONE'};
  const {events} = await toJson([
    [
      track(1),
      track(1, {atrace_name: 'first'}),
      track(1, {name: 'second'}),
      track(2, {name: 'first', ...last}),
      track(2, {name: 'last', ...last}),
    ],
    [instant(1, 'i', {track_uuid: 1}), instant(2, 'i', {track_uuid: 2}), instant(3, 'last', {track_uuid: 2})],
    instant(4, 'i', {track_uuid: 2, ...withArgs({track_name: 'own'})}),
  ]);
  assert.deepEqual(
    events.map(({args}) => args.track_name),
    ['first', 'last', undefined, 'own'],
  );
});

test("a thread's track shares the stack of its trackless events, unless it may not", async () => {
  const slices = [begin(1, 'a'), end(2, undefined, {track_uuid: 1})];
  assert.deepEqual(await shownOf([ON_THREAD, slices]), ['X a 10/11 @1 dur=1']);
  const apart = p.cleared({
    track_descriptor: {...ON_THREAD.track_descriptor, disallow_merging_with_system_tracks: true},
  });
  assert.deepEqual(await shownOf([apart, slices], {end_without_begin: 1}), ['B a 10/11 @1']);
});

test('an end closes the innermost slice that fits it, and those above', async () => {
  const shown = await shownOf(
    [
      [
        ON_THREAD,
        begin(1, 'a', {categories: 'x'}),
        begin(2, 'b'),
        begin(3, 'c'),
        end(4, 'other'),
        end(4, 'c', {categories: 'y'}),
        end(5, 'b'),
      ],
      [begin(6, 'd'), end(7, undefined, {categories: 'x'}), end(8), begin(9), end(10, 'any')],
    ],
    {end_without_begin: 3},
  );
  assert.deepEqual(shown, [
    'X c 10/11 @3 dur=2',
    'X b 10/11 @2 dur=3',
    'X d 10/11 @6 dur=1',
    'X a 10/11 @1 cat=x dur=6',
    'X  10/11 @9 dur=1',
  ]);
});

test('an end whose name is present but empty fits only a nameless slice', async () => {
  const shown = await shownOf([ON_THREAD, begin(1, 'a'), end(2, ''), begin(3), end(4, ''), end(5)], {
    end_without_begin: 1,
  });
  assert.deepEqual(shown, ['X  10/11 @3 dur=1', 'X a 10/11 @1 dur=4']);
});

test('names and categories come from their iids first', async () => {
  const {events} = await toJson(
    [
      [
        ON_THREAD,
        p.interned({event_names: p.table('name', 'one', 'two'), event_categories: p.table('name', 'x', 'y')}),
      ],
      instant(1, 'text', {name_iid: 1, legacy_event: {name_iid: 2}, category_iids: 2}),
      instant(2, 'text', {legacy_event: {name_iid: 2}, categories: ['z', 'w'], category_iids: [1, 7, 2]}),
      instant(3, 'text', {category_iids: 7}),
    ],
    {counters: {missing_interned_name: 2}},
  );
  assert.deepEqual(
    events.map(({name, cat}) => `${name} ${cat}`),
    ['one y', 'two x,y,z,w', 'text unknown(7)'],
  );
});

test('translation tables rename slices before pairing, and the tracks of processes', async () => {
  const renaming = (key, value) => ({raw_to_deobfuscated_name: {key, value}});
  const {events} = await toJson([
    [ON_THREAD, processTrack(2, 10), track(3, {parent_uuid: 2, name: 't'}), track(4, {parent_uuid: 1, name: 't'})],
    [begin(1, 'a'), end(2, 'Clear'), instant(3, 'a', {track_uuid: 3}), instant(4, 'b', {track_uuid: 4})],
    {translation_table: {slice_name: renaming('a', 'Clear')}},
    {translation_table: {process_track_name: renaming('t', 'Track')}},
  ]);
  assert.deepEqual(
    events.map(({ph, name, args}) => [ph, name, args.track_name]),
    [
      ['X', 'Clear', undefined],
      ['n', 'Clear', 'Track'],
      ['n', 'b', 't'],
    ],
  );
});

test('thread time and instructions give tts, tdur, ticount and tidelta', async () => {
  const used = (time, count, more) => ({
    thread_time_absolute_us: time,
    thread_instruction_count_absolute: count,
    ...more,
  });
  const shown = await shownOf([
    [ON_THREAD, track(2, {parent_uuid: 1}), track(3)],
    [begin(1, 'a', used(5, 100)), end(2, 'a', used(5, 130)), instant(3, 'zero', used(0, 0))],
    legacy(4, 'X', 'x', {duration_us: 3, thread_duration_us: 2, thread_instruction_delta: 4}, used(6, 200)),
    [instant(8, 'n', used(7, 0, {track_uuid: 2})), begin(9, 'open', used(8, 0))],
  ]);
  assert.deepEqual(withLetters(shown), [
    'X a 10/11 @1 dur=1 tdur=0 ticount=100 tidelta=30 tts=5',
    'I zero 10/11 @3 s=t',
    'X x 10/11 @4 dur=3 tdur=2 ticount=200 tidelta=4 tts=6',
    'n n 10/11 @8 id2={"local":"A"} tts=7 use_async_tts=1',
    'B open 10/11 @9 tts=8',
  ]);
});

test('a state lasts until the next', async () => {
  const state = (time, name, track_uuid = 2) => p.event(time, {type: 'TYPE_STATE', track_uuid, name});
  const shown = await shownOf(
    [track(2, {state: {}}), state(1, 'on'), state(2, 'off'), state(3), state(4, 'on'), state(5, 'lost', 3)],
    {event_on_wrong_track: 1},
  );
  assert.deepEqual(withLetters(shown), [
    'b on 0/0 @1 id=A',
    'e on 0/0 @2 id=A',
    'b off 0/0 @2 id=A',
    'e off 0/0 @3 id=A',
    'b on 0/0 @4 id=A',
  ]);
});

test('legacy phases on a thread outrank the type, and instants have scopes', async () => {
  const shown = await shownOf([
    [
      ON_THREAD,
      legacy(1, 'B', 'a', {}, {type: 'TYPE_INSTANT'}),
      legacy(2, 'X', 'x', {duration_us: 9}),
      legacy(3, 'E'),
      legacy(4, 'R', 'mark'),
      legacy(5, 'i', 'i'),
    ],
    [
      legacy(6, 'I', 'p', {instant_event_scope: 'SCOPE_PROCESS'}),
      legacy(7, 'i', 'g', {instant_event_scope: 'SCOPE_GLOBAL'}),
    ],
    [legacy(8, 'I', 'tid', {tid_override: 12}), legacy(9, 'I', 'both', {pid_override: 20, tid_override: 21})],
  ]);
  assert.deepEqual(shown, [
    'X x 10/11 @2 dur=9',
    'X a 10/11 @1 dur=2',
    'R mark 10/11 @4 s=t',
    'I i 10/11 @5 s=t',
    'I p 10/11 @6 s=p',
    'I g 0/0 @7 s=g',
    'I tid 10/12 @8 s=t',
    'I both 20/21 @9 s=t',
  ]);
});

test('legacy async events keep their phase, and pair by scope and id', async () => {
  const inCat = {categories: 'c', thread_time_absolute_us: 3};
  const shown = await shownOf([
    ON_THREAD,
    legacy(1, 'b', 'a', {unscoped_id: 31}, inCat),
    legacy(2, 'b', 'b', {local_id: 31, id_scope: 's', use_async_tts: true}, inCat),
    legacy(3, 'n', 'n', {global_id: 31}),
    legacy(4, 'e', undefined, {unscoped_id: 31}, inCat),
    legacy(4, 'e', undefined, {local_id: 31, id_scope: 's'}, inCat),
    [...'STpF'].map((phase) => legacy(5, phase, 'old', {unscoped_id: 2n ** 64n - 1n})),
  ]);
  assert.deepEqual(shown, [
    'b a 10/11 @1 cat=c id=0x1f scope=c',
    'b b 10/11 @2 cat=c id2={"local":"0x1f"} scope=c:s tts=3 use_async_tts=1',
    'n n 10/11 @3 id=0x1f',
    'e a 10/11 @4 cat=c id=0x1f scope=c',
    'e b 10/11 @4 cat=c id2={"local":"0x1f"} scope=c:s',
    ...[...'STpF'].map((phase) => `${phase} old 10/11 @5 id=0xffffffffffffffff scope=old`),
  ]);
});

test('other phases pass through', async () => {
  const shown = await shownOf([
    ON_THREAD,
    legacy(1, 'C', 'c', {}, withArgs({v: 1})),
    legacy(2, 'N', 'o', {global_id: 1, id_scope: 's'}),
    legacy(3, 'O', 'o', {local_id: 1}),
    legacy(4, 'O', 'o', {unscoped_id: 1}, withArgs({snapshot: {a: 1}})),
    legacy(5, '(', 'x', {duration_us: 2, thread_duration_us: 1}, {thread_time_absolute_us: 4}),
    legacy(6, '"', 'quote'),
  ]);
  assert.deepEqual(shown, [
    'C c 10/11 @1 args={"v":1}',
    'N o 10/11 @2 id2={"global":"0x1"} scope=s',
    'O o 10/11 @3 args={"snapshot":{}} id2={"local":"0x1"}',
    'O o 10/11 @4 args={"snapshot":{"a":1}} id=0x1',
    '( x 10/11 @5 dur=2 tdur=1 tts=4',
    '" quote 10/11 @6',
  ]);
});

test('two processes never share a profile id', async () => {
  const {events} = await toJson(
    [10, 20, 30, 10, 20].map((pid) =>
      legacy(1, 'P', 'Profile', {unscoped_id: 1, pid_override: pid, tid_override: pid}),
    ),
  );
  assert.deepEqual(withLetters(events.map(({id}) => id)), [...'ABCAB']);
  assert.equal(events[0].id, '0x1');
});

for (const [what, counter, packets] of [
  ['has no sequence id', 'event_without_time', [{...instant(1, 'a'), trusted_packet_sequence_id: undefined}]],
  ['has no type', 'event_without_type', [p.event(1, {name: 'a'})]],
  ['has an unknown type', 'unknown_event_type', [p.event(1, {type: 77})]],
  ['has a tid of 0', 'event_with_zero_id', [legacy(1, 'I', 'a', {tid_override: 0})]],
  ['lasts a negative time', 'bad_legacy_event', [legacy(1, 'X', 'a', {duration_us: -1})]],
  ['is async without an id', 'bad_legacy_event', [legacy(1, 'b', 'a')]],
  ['is a flow without an id', 'bad_legacy_event', [legacy(1, 's', 'a')]],
  ['needs a thread', 'event_on_wrong_track', [legacy(1, 'B', 'a', {}, {track_uuid: 5})]],
  ['has a local id and no process', 'event_on_wrong_track', [legacy(1, 'b', 'a', {local_id: 1}, {track_uuid: 5})]],
  [
    'has process scope and no process',
    'event_on_wrong_track',
    [legacy(1, 'I', 'a', {instant_event_scope: 'SCOPE_PROCESS'}, {track_uuid: 5})],
  ],
  ['describes a track without a uuid', 'bad_track_descriptor', [track(undefined, {name: 'a'})]],
  ['describes a thread without a tid', 'bad_track_descriptor', [threadTrack(5, 10)]],
  [
    'describes a process without a pid',
    'bad_track_descriptor',
    [p.onSequence({process_descriptor: {process_name: 'a'}})],
  ],
  ['is in the oldest Chrome format', 'chrome_trace_events', [{chrome_events: {trace_events: {name: 'a'}}}]],
]) {
  test(`a packet that ${what} is dropped and counted`, async () => {
    assert.deepEqual(await shownOf([ON_THREAD, packets], {[counter]: 1}), []);
  });
}
