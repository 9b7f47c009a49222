// JSON to protobuf. Times are in nanoseconds.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {randomFrom} from '../properties/generate.js';
import {runWasm} from '../support/run.js';
import {event, readTrace, toProtobuf, whole} from './support.js';

const OVERLAP = '1/2 > Overlapping slices';

test('slices and instants keep their nesting, their places and their times to the nanosecond', async () => {
  const {shown, slices} = await toProtobuf([
    whole(1001, 2000, 'child'),
    whole(1001, 9000, 'parent', {cat: 'a,b'}),
    event('B', 3000, 'paired', {args: {from: 'begin'}}),
    event('i', 3500, 'thread'),
    event('E', 9000, 'paired', {args: {from: 'end'}}),
    whole(9000, 9000, 'empty'),
    event('i', 9001, 'process', {s: 'p'}),
    event('i', 9002, 'global', {s: 'g'}),
    event('B', 9003, 'open', {tid: 3}),
  ]);
  assert.deepEqual(shown, [
    'parent @1001+7999 on 1/2',
    '.child @1001+999 on 1/2',
    '.paired @3000+6000 on 1/2',
    '..thread @3500 on 1/2',
    'empty @9000+0 on 1/2',
    'process @9001 on 1',
    'global @9002 on Global events',
    'open @9003+-1 on 1/3',
  ]);
  assert.equal(slices[0].category, 'a,b');
  assert.deepEqual([slices[2].args, slices[2].end.args], [{from: 'begin'}, {from: 'end'}]);
  const late = await toProtobuf('[{"ph":"X","ts":1700000000000000.001,"dur":0.002,"name":"late","pid":1,"tid":2}]');
  assert.deepEqual(late.shown, ['late @1700000000000000001+2 on 1/2']);
});

test('slices that overlap all survive, on extra tracks that are used again', async () => {
  const {shown, tracks} = await toProtobuf(
    [
      [whole(0, 10, 'a'), whole(5, 20, 'b'), whole(6, 15, 'inside b'), whole(7, 30, 'c')],
      [whole(40, 50, 'd'), event('B', 45, 'outlasts d'), event('E', 55)],
      [event('B', 60, 'outlasted'), whole(65, 80, 'e'), event('E', 70)],
      [whole(90, 100, 'f'), event('X', 95, 'never ends'), whole(101, 102, 'g')],
    ].flat(),
  );
  assert.deepEqual(shown, [
    'a @0+10 on 1/2',
    `b @5+15 on ${OVERLAP}`,
    `.inside b @6+9 on ${OVERLAP}`,
    `c @7+23 on ${OVERLAP}`,
    'd @40+10 on 1/2',
    `outlasts d @45+10 on ${OVERLAP}`,
    `outlasted @60+10 on ${OVERLAP}`,
    'e @65+15 on 1/2',
    'f @90+10 on 1/2',
    `never ends @95+-1 on ${OVERLAP}`,
    'g @101+1 on 1/2',
  ]);
  assert.equal(tracks.filter(({name}) => name === 'Overlapping slices').length, 2);
});

test('a stack deeper than the UI takes goes on in an extra track', async () => {
  const {slices} = await toProtobuf(Array.from({length: 600}, (_, depth) => whole(depth, 2000 - depth, 'deep')));
  assert.deepEqual(
    slices.map(({ts, dur}) => ts * 2n + dur),
    Array(600).fill(2000n),
  );
  assert.equal(Math.max(...slices.map(({depth}) => depth)), 253);
});

for (const seed of [1, 2, 3, 4]) {
  test(`random slices, whole and paired, keep their times and args in any cut (seed ${seed})`, async () => {
    const random = randomFrom(seed);
    const [events, model, open] = [[], [], [[], []]];
    for (let now = 0, index = 0; index < 600; index++) {
      now += random(3);
      const [tid, name, choice] = [random(2), `s${index}`, random(4)];
      if (choice === 0 && open[tid].length) {
        const slice = Object.assign(open[tid].pop(), {end: now});
        events.push(event('E', now, slice.name, {tid, args: {endOf: slice.name}}));
      } else if (choice === 1 && open[tid].length < 5) {
        open[tid].push(model[model.push({name, start: now, isPaired: true}) - 1]);
        events.push(event('B', now, name, {tid}));
      } else {
        model.push({name, start: now, end: now + random(seed * 6)});
        events.push(whole(now, model.at(-1).end, name, {tid}));
      }
    }
    const cutStart = random(300);
    for (const [from, to] of [
      [0, 9999],
      [cutStart, cutStart + random(200)],
    ]) {
      const {slices} = await toProtobuf(events, from || to < 9999 ? {from: `@${from}`, to: `@${to}`} : {});
      const expected = model
        .filter(({start, end = Infinity}) => start <= to && end >= from)
        .map(({name, start, end, isPaired}) => {
          const ts = Math.max(start, from);
          return `${name} ${ts} ${end === undefined ? -1 : Math.min(end, to) - ts} ${isPaired && end >= 0 ? name : ''}`;
        });
      const found = slices.map(({name, ts, dur, end}) => `${name} ${ts} ${dur} ${end?.args.endOf ?? ''}`);
      assert.deepEqual(found.sort(), expected.sort());
    }
  });
}

test('async slices nest by their id, on tracks of their process that share a name', async () => {
  const withId = (id) => ({id, cat: 'c'});
  const {shown, slices} = await toProtobuf([
    event('b', 0, 'load', withId(1)),
    event('b', 1, 'load', withId(2)),
    event('b', 2, 'parse', withId(1)),
    event('n', 3, 'mark', withId(1)),
    event('e', 4, 'parse', withId(1)),
    event('e', 5, 'load', {...withId(1), tid: 9}),
    event('b', 6, 'load', withId(3)),
    event('e', 7, 'load', withId(2)),
    event('S', 8, 'old', withId(1)),
    event('T', 9, 'old', withId(1)),
    event('F', 10, 'old', withId(1)),
  ]);
  assert.deepEqual(shown, [
    'load @0+5 on 1 > load',
    'load @1+6 on 1 > load',
    '.parse @2+2 on 1 > load',
    '..mark @3 on 1 > load',
    'load @6+-1 on 1 > load',
    'old @8+2 on 1 > old',
    '.old @9 on 1 > old',
  ]);
  assert.equal(slices[4].track, slices[0].track);
});

test('each series of a counter is a track', async () => {
  const {samples, pathOf} = await toProtobuf(
    `[{"ph":"C","ts":1,"pid":1,"name":"heap","cat":"m","args":{"used":9007199254740993,"share":-0.5}},
      {"ph":"C","ts":2,"pid":1,"name":"plain","args":{"value":-3}}]`,
  );
  assert.deepEqual(
    samples.map((sample) => [sample.ts, pathOf(sample.track), sample.counter_value ?? sample.double_counter_value]),
    [
      [1000n, '1 > heap used', '9007199254740993'],
      [1000n, '1 > heap share', -0.5],
      [2000n, '1 > plain', '-3'],
    ],
  );
  assert.deepEqual(samples[0].track.counter, {categories: ['m']});
});

test('a flow links the very slices that its events lie in, and one that links none is counted', async () => {
  const flow = (ph, ns, more) => event(ph, ns, 'flow', {id: 7, ...more});
  const {slices} = await toProtobuf(
    [
      [whole(0, 100, 'sender'), whole(0, 10, 'its child'), flow('s', 50)],
      [whole(200, 300, 'step', {tid: 3}), flow('t', 250, {tid: 3}), flow('f', 350), whole(400, 410, 'receiver')],
      [whole(500, 510, 'out', {bind_id: 7, flow_out: true}), whole(520, 530, 'in', {bind_id: 7, flow_in: true})],
      [flow('s', 505, {id: 8})],
    ].flat(),
    {counters: {pftrace_flow_unlinked: 1}},
  );
  const endOf = (id) => slices.find((slice) => slice.terminating_flow_ids?.includes(id)).name;
  assert.deepEqual(
    slices.flatMap(({name, flow_ids = []}) => flow_ids.map((id) => `${name} > ${endOf(id)}`)),
    ['sender > step', 'step > receiver', 'out > in'],
  );
});

test('args keep their types and their shape, and each text is written once', async () => {
  const args =
    '{"text":"é\\n\\"","":"","a.b":[1,[-2.5,true],{"c":false}],"big":-9223372036854775807,' +
    `"huge":18446744073709551616,"far":1e999,"none":null,"empty":[],"deep":${'['.repeat(18)}1${']'.repeat(18)}}`;
  const text = `{"ph":"i","ts":1,"pid":1,"tid":2,"name":"the name","cat":"the category","args":${args}}`;
  const {slices, output} = await toProtobuf(`[${text},${text}]`);
  const expected = {
    text: 'é\n"',
    '': '',
    'a.b': [1, [-2.5, true], {c: false}],
    big: -9223372036854775807n,
    huge: {json: '18446744073709551616'},
    far: {json: '1e999'},
    none: {json: 'null'},
    empty: {json: '[]'},
    deep: Array(16)
      .fill()
      .reduce((inner) => [inner], {json: '[[1]]'}),
  };
  assert.deepEqual(
    slices.map(({args}) => args),
    [expected, expected],
  );
  for (const once of ['the name', 'the category', 'a.b', 'é']) assert.equal(String(output).split(once).length, 2, once);
});

test('interned strings are forgotten when they grow, and sent again', async () => {
  const textOf = (index) => String(index).repeat(20_000);
  const events = Array.from({length: 400}, (_, index) => whole(index, 1000, 'same', {args: {text: textOf(index)}}));
  const {output} = await runWasm(Buffer.from(JSON.stringify(events)), {mode: 'pftrace'});
  const {packets, slices} = readTrace(output);
  assert.equal(packets.filter(({clock_snapshot}) => clock_snapshot).length, 3);
  assert.ok(
    slices.every(
      ({name, ts, dur, args}, index) => name === 'same' && ts + dur === 1000n && args.text === textOf(index),
    ),
  );
  const back = JSON.parse((await runWasm(output, {mode: 'json'})).output).traceEvents;
  assert.equal(back.filter(({name, args}) => name === 'same' && args.text).length, 400);
});

test('names, labels, sort indexes, thread times and objects come back in JSON', async () => {
  const metadata = (name, args) => ({ph: 'M', name, pid: 1, tid: name.startsWith('thread') ? 2 : 0, args});
  const events = [
    whole(1000, 9000, 'whole', {tts: 5, tdur: 4}),
    whole(2000, 9000, 'fine', {tts: 6.001, tdur: 2.5}),
    event('O', 3000, 'object', {id2: {local: '0x1f'}, scope: 'scope', args: {snapshot: {a: [null]}}}),
    metadata('process_name', {name: 'app'}),
    metadata('process_labels', {labels: 'one,two'}),
    metadata('process_sort_index', {sort_index: -5}),
    metadata('thread_name', {name: 'main'}),
    metadata('thread_sort_index', {sort_index: 3}),
  ];
  const {output} = await toProtobuf(events);
  const {output: json, report} = await runWasm(output, {mode: 'json'});
  assert.deepEqual(report.warnings, []);
  const sorted = (list) => list.toSorted((a, b) => a.name.localeCompare(b.name));
  assert.deepEqual(
    sorted(JSON.parse(json).traceEvents),
    sorted(events.map((item) => ({cat: item.ph === 'M' ? '__metadata' : '', ts: 0, args: {}, ...item}))),
  );
});

test('what cannot carry over is counted and named', async () => {
  const traceEvents = [
    whole(0, 1, 'coloured', {cname: 'good', sf: 1}),
    event('E', 2, 'no begin'),
    event('b', 3, 'no id'),
    event('C', 4, 'no number', {args: {value: 'many'}}),
    event('c', 5, 'clock_sync'),
    event('M', 0, 'num_cpus'),
  ];
  const counters = {
    pftrace_event_members: 1,
    pftrace_unpaired: 2,
    pftrace_no_form: 1,
    pftrace_timeless: 1,
    pftrace_metadata: 1,
    pftrace_members: 1,
  };
  const {report, shown} = await toProtobuf(
    {displayTimeUnit: 'ns', stackFrames: {1: {}}, traceEvents, more: 1},
    {counters},
  );
  assert.deepEqual(shown, ['coloured @0+1 on 1/2']);
  assert.equal(report.warnings[0], 'protobuf has no place for these members of the JSON: stackFrames, more');
});

test('a trace with times below 0 moves as a whole, with a warning', async () => {
  const {shown, report} = await toProtobuf([whole(-1500, 500, 'early'), event('i', 0, 'zero')], {
    counters: {pftrace_shifted: 1},
  });
  assert.deepEqual(shown, ['early @0+2000 on 1/2', '.zero @1500 on 1/2']);
  assert.deepEqual(report.warnings, ['protobuf has no times below 0, so all were moved later by 1500 ns']);
});

test('a trace without events is still a trace', async () => {
  const {output} = await toProtobuf({traceEvents: []});
  assert.equal((await runWasm(output, {mode: 'json'})).report.inputFormat, 'perfetto');
});

test('a cut is clipped, and has the names of its processes alone', async () => {
  const name = (pid) => ({ph: 'M', name: 'process_name', pid, args: {name: `p${pid}`}});
  const {shown, samples, tracks} = await toProtobuf(
    [
      [name(1), name(5), whole(0, 100, 'other', {pid: 5}), event('C', 1, 'c', {args: {value: 1}})],
      [event('B', 0, 'outer'), whole(1, 90, 'inner'), whole(40, 50, 'it'), whole(41, 42, 'short'), event('E', 100)],
    ].flat(),
    {around: 'it', margin: '5ns', minDuration: '2ns', excludeProcess: 'p5'},
  );
  assert.deepEqual(shown, ['outer @35+20 on 1/2', '.inner @35+20 on 1/2', '..it @40+10 on 1/2']);
  assert.equal(samples[0].ts, 35n);
  assert.deepEqual(
    tracks.flatMap(({process}) => process?.process_name ?? []),
    ['p1'],
  );
});

test('spilling changes no byte', async () => {
  const events = Array.from({length: 20_000}, (_, index) => [
    whole(index * 10, index * 10 + 12, 'task'),
    event('s', index * 10 + 5, 'flow', {id: index}),
    event('f', index * 10 + 26, 'flow', {id: index, bp: 'e'}),
  ]);
  const input = Buffer.from(JSON.stringify(events.flat()));
  const spilled = await runWasm(input, {mode: 'pftrace', memory: '256K'});
  assert.ok(spilled.report.spilledBytes > input.length / 2);
  assert.ok(spilled.output.equals((await runWasm(input, {mode: 'pftrace'})).output));
});
