// Choosing what to keep: timestamps, --around, exclusions, --min-duration and --clip.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from './packets.js';
import {eventLines, failure, toJson, toSystrace} from './support.js';

const {begin, bundle, counter, end, instant, kernelEvent, legacy, marker, processTree, schedSwitch, track} = p;
const briefly = ({events}) =>
  events.map(({ph, name, ts, dur}) => `${ph} ${name} @${ts}${dur === undefined ? '' : `+${dur}`}`);
const markers = (texts) =>
  bundle(
    0,
    Object.entries(texts).map(([time, text]) => marker(time, 7, text)),
  );
const jsonEvent = (ph, ts, name, more) => ({ph, ts, name, pid: 1, tid: 2, ...more});
const asJson = (events) => Buffer.from(JSON.stringify(events));

const TICKS = [p.ON_THREAD, [100, 110, 120, 130].map((time) => instant(time, 'tick'))];
const timesOf = async (packets, options) => (await toJson(packets, options)).events.map(({ts}) => ts);

test('a bound may be a timestamp, and the two kinds of bound mix', async () => {
  assert.deepEqual(await timesOf(TICKS, {from: '@110000', to: '@120000'}), [110, 120]);
  assert.deepEqual(await timesOf(TICKS, {from: '@110001', to: '20us'}), [120]);
  const negative = asJson([-30, -20, -10].map((ts) => jsonEvent('I', ts, 'tick')));
  assert.deepEqual(await timesOf(negative, {to: '@-20000'}), [-30, -20]);
});

const FRAMES = [
  [p.ON_THREAD, p.threadTrack(2, 20, 21)],
  [begin(0, 'frame'), end(2), instant(9, 'before'), begin(10, 'frame'), end(15), instant(16, 'after')],
  [begin(20, 'frame', {track_uuid: 2}), end(23, undefined, {track_uuid: 2}), instant(30, 'click')],
  [begin(40, 'frame'), begin(41, 'hang'), instant(100, 'last')],
  markers({50: 'B|7|marked', 54: 'E'}),
];

for (const [options, span] of [
  [{around: 'frame'}, [10, 15]],
  [{around: 'frame', margin: '1us'}, [9, 16]],
  [{around: 'frame', pid: 20}, [20, 23]],
  [{around: 'marked'}, [50, 54]],
  [{around: 'hang'}, [41, 100]],
  [{around: 'click', margin: '2us'}, [28, 32]],
]) {
  test(`${JSON.stringify(options)} keeps the span ${span}`, async () => {
    const {output, report} = await toJson(FRAMES, options);
    const [from, to] = span.map((time) => `${time}us`);
    assert.ok(output.equals((await toJson(FRAMES, {from, to, pid: options.pid})).output));
    assert.deepEqual(
      [report.kept.fromSeconds, report.kept.toSeconds],
      span.map((time) => time / 1e6),
    );
  });
}

test('around finds a marker for systrace, and says that it looks no further', async () => {
  const counters = {not_systrace: 12};
  assert.deepEqual((await toSystrace(FRAMES, {around: 'marked', counters})).times, [50, 54]);
  assert.match((await failure(FRAMES, {mode: 'systrace', around: 'frame'})).message, /only atrace markers/);
});

const TWO_PROCESSES = [
  processTree(
    0,
    [
      {pid: 10, ppid: 1, cmdline: '/bin/app'},
      {pid: 20, ppid: 1, cmdline: 'other'},
    ],
    [
      {tid: 11, tgid: 10},
      {tid: 21, tgid: 20},
    ],
  ),
  [p.threadTrack(1, 10, 11), p.threadTrack(2, 20, 21), track(3, {parent_uuid: 2, name: 'count', counter: {}})],
  instant(1, 'one', {track_uuid: 1, categories: 'x', flow_ids: 1}),
  instant(2, 'two', {track_uuid: 2, categories: ['x', 'y'], flow_ids: 1}),
  counter(3, 3, 1),
  bundle(0, [
    marker(4, 11, 'I|10|m'),
    marker(5, 21, 'I|20|m'),
    schedSwitch(6, 21, 11),
    kernelEvent(7, 99, {irq_handler_exit: {}}),
  ]),
];

for (const [options, events, times] of [
  [{excludeProcess: 'other'}, ['I one @1'], [4, 6, 7]],
  [{excludeProcess: [10]}, ['I two @2', 'C count @3'], [5, 6, 7]],
  [{excludeProcess: ['app', '20']}, [], [7]],
  [{pid: [10, 20], excludeProcess: 'other'}, ['I one @1'], [4, 6]],
  [{excludeCategory: 'y,atrace'}, ['I one @1', 'C count @3'], [6, 7]],
  [{excludeCategory: ['x', 'sched']}, ['C count @3'], [4, 5, 7]],
  [{category: 'x,irq,atrace', excludeCategory: 'y,tracing_mark_write'}, ['I one @1'], [7]],
]) {
  test(`a cut by ${JSON.stringify(options)}`, async () => {
    const result = await toJson(TWO_PROCESSES, options);
    assert.deepEqual(briefly(result), events);
    const lines = eventLines(result.document.systemTraceEvents).slice(0, -1);
    assert.deepEqual(
      lines.map((line) => Number(line.match(/ 0\.(\d+):/)[1])),
      times,
    );
  });
}

test('excluding a process that is not there changes nothing, with a warning', async () => {
  const {output, report} = await toJson(TWO_PROCESSES, {excludeProcess: 'typo', counters: {nothing_to_exclude: 1}});
  assert.ok(output.equals((await toJson(TWO_PROCESSES)).output));
  assert.deepEqual(report.warnings, ['there is nothing to exclude: no process is called "typo"']);
});

test('a least duration leaves out shorter slices and their arrows, but not instants or unfinished slices', async () => {
  const async = {track_uuid: 4};
  const packets = [
    [p.ON_THREAD, begin(0, 'open'), begin(1, 'enough', {flow_ids: [1, 2]})],
    [begin(2, 'short', {flow_ids: 1}), end(6.999), end(6), instant(7, 'instant', {flow_ids: 2})],
    [legacy(10, 'X', 'short', {duration_us: 4}), legacy(20, 'X', 'whole', {duration_us: 5})],
    [begin(30, 'short', async), end(31, 'short', async), begin(32, 'async', async), end(40, 'async', async)],
  ];
  assert.deepEqual(briefly(await toJson(packets, {minDuration: '5us'})).sort(), [
    'B open @0',
    'I instant @7',
    'X enough @1+5.999',
    'X whole @20+5',
    'b async @32',
    'e async @40',
    'f enough @7',
    's enough @1',
  ]);
});

test('a least duration leaves out both lines of a marker, and both events of a JSON slice', async () => {
  const texts = {
    0: 'B|7|long',
    1: 'B|7|short',
    2: 'S|7|s|1',
    3: 'E',
    4: 'F|7|s|1',
    5: 'C|7|c|1',
    6: 'E',
    7: 'B|7|open',
  };
  assert.deepEqual((await toSystrace([markers(texts)], {minDuration: '3us'})).times, [0, 5, 6, 7]);
  const portable = await toJson([markers(texts)], {minDuration: '3us', flavor: 'portable'});
  assert.deepEqual(briefly(portable), ['C c @5', 'X long @0+6', 'B open @7']);
  const events = [jsonEvent('B', 0, 'long'), jsonEvent('B', 1, 'short'), jsonEvent('E', 2, ''), jsonEvent('E', 3, '')];
  assert.deepEqual((await toJson(asJson(events), {minDuration: '3us'})).events, [events[0], events[3]]);
});

const CLIP = {from: '@10000', to: '@20000', clip: true};

test('clipping moves slices and values to the edges, and keeps parents before their children', async () => {
  const async = {track_uuid: 4};
  const packets = [
    [p.ON_THREAD, track(3, {name: 'c', counter: {}}), counter(1, 3, 1), counter(2, 3, 2)],
    [begin(0, 'open'), begin(1, 'outer'), legacy(2, 'X', 'inner', {duration_us: 25}), begin(3, 'gone'), end(4)],
    [begin(15, 'out', {thread_time_absolute_us: 1}), end(25, undefined, {thread_time_absolute_us: 9}), end(30)],
    [begin(5, 'async', async), end(12, 'async', async), legacy(16, 'P', 'sample', {duration_us: 9})],
  ];
  const result = await toJson(packets, CLIP);
  assert.deepEqual(briefly(result), [
    'B open @10',
    'B outer @10',
    'B inner @10',
    'E inner @20',
    'b async @10',
    'C c @10',
    'e async @12',
    'P sample @16+4',
    'X out @15+5',
    'E outer @20',
  ]);
  assert.equal(result.events.find(({name}) => name === 'out').tdur, undefined);
  assert.deepEqual(result.events.find(({name}) => name === 'c').args, {value: 2});
});

test('clipping rewrites only the times of JSON events', async () => {
  const more = {cname: 'good', args: {ts: 1, dur: 99}};
  const events = [
    jsonEvent('B', 0, 'outer', {tts: 5}),
    jsonEvent('X', 1, 'inner', {dur: 30, tts: 6, tdur: 2, ...more}),
    jsonEvent('C', 2, 'c', {args: {a: 1, b: 2}}),
    jsonEvent('X', 12, 'inside', {dur: 1.5, tts: 7}),
    jsonEvent('X', 19.25, 'out', {dur: 2}),
    jsonEvent('E', 40, 'outer'),
  ];
  assert.deepEqual((await toJson(asJson(events), CLIP)).events, [
    jsonEvent('B', 10, 'outer'),
    jsonEvent('X', 10, 'inner', {dur: 10, ...more}),
    jsonEvent('C', 10, 'c', {args: {a: 1, b: 2}}),
    events[3],
    jsonEvent('X', 19.25, 'out', {dur: 0.75}),
    jsonEvent('E', 20, 'outer'),
  ]);
});

test('clipping moves kernel lines, whether they are printed or copied', async () => {
  const packets = [markers({0: 'B|7|spans', 3: 'C|7|c|1', 15: 'I|7|in 0.000003: it', 30: 'E'})];
  const clipped = await toSystrace(packets, CLIP);
  assert.deepEqual(clipped.times, [10, 10, 15, 20]);
  const odd = (output) => Buffer.from(String(output).replaceAll('<unknown>', 'a[1] 2 3b'));
  const copied = await toSystrace(odd((await toSystrace(packets)).output), CLIP);
  assert.equal(String(copied.output), String(odd(clipped.output)));
});

test('a clipped cut that is truncated too stays within the size', async () => {
  const depths = Array.from({length: 40}, (_, depth) => depth);
  const packets = [
    p.ON_THREAD,
    depths.map((depth) => [begin(depth, 'deep'), end(100 - depth), instant(50 + depth, 'i')]),
  ];
  const options = {from: '30us', clip: true};
  const maxSize = (await toJson(packets, options)).output.length - 500;
  for (const truncate of ['start', 'end']) {
    const {output} = await toJson(packets, {...options, truncate, maxSize});
    assert.ok(output.length <= maxSize && output.length > maxSize - 500, `${output.length} bytes`);
  }
});

for (const [options, code, message] of [
  [{from: '@1.5'}, 'BAD_OPTION', /from must be a timestamp in whole nanoseconds/],
  [{from: '@2', to: '@1'}, 'BAD_OPTION', /to must be no earlier/],
  [{from: '20us', to: '@110000'}, 'BAD_OPTION', /to must be no earlier/],
  [{around: 'tick', to: '1s'}, 'BAD_OPTION', /around must be used without from and to/],
  [{margin: '1s'}, 'BAD_OPTION', /margin must be used with around/],
  [{minDuration: 5}, 'BAD_OPTION', /minDuration must be a time with its unit/],
  [{excludeCategory: [1]}, 'BAD_OPTION', /excludeCategory must be a string/],
  [{around: 'tock'}, 'NOTHING_SELECTED', /no slice is called "tock"$/],
  [{from: '@1', to: '@2'}, 'NOTHING_SELECTED', /selects no event/],
]) {
  test(`${JSON.stringify(options)} is refused with its reason`, async () => {
    const error = await failure(TICKS, {mode: 'json', ...options});
    assert.equal(error?.code, code);
    assert.match(error.message, message);
  });
}
