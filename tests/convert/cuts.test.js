// Cuts and truncation.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from './packets.js';
import {eventLines, failure, toJson, toSystrace} from './support.js';

const {begin, bundle, counter, end, instant, kernelEvent, legacy, marker, processTree, schedSwitch, track} = p;
const briefly = ({events}) => events.map(({ph, name, ts}) => `${ph} ${name} @${ts}`).sort();

test('a span counts from the first event, and keeps the slices that cross it and each value at its start', async () => {
  const async = {track_uuid: 4};
  const result = await toJson(
    [
      [p.ON_THREAD, p.threadTrack(1, 10, 11, {thread_name: 'main'}), track(3, {name: 'c', counter: {}})],
      [
        begin(100, 'open'),
        begin(101, 'spans'),
        begin(102, 'before'),
        end(103),
        legacy(104, 'X', 'into', {duration_us: 7}),
      ],
      [
        instant(109, 'early', {flow_ids: 1}),
        instant(110, 'first', {flow_ids: 1}),
        instant(120, 'last', {flow_ids: 1}),
        instant(121, 'late', {flow_ids: 1}),
      ],
      [begin(119, 'out'), end(130), end(131), begin(132, 'after'), end(133)],
      [begin(101, 'gone', async), end(102, 'gone', async), begin(103, 'async', async), end(140, 'async', async)],
      [counter(101, 3, 1), counter(105, 3, 2), counter(115, 3, 3), counter(125, 3, 4)],
      [legacy(105, 'N', 'old'), legacy(115, 'N', 'new')],
    ],
    {from: '10us', to: '0.02ms'},
  );
  assert.deepEqual(briefly(result), [
    'B open @100',
    'C c @105',
    'C c @115',
    'I first @110',
    'I last @120',
    'N new @115',
    'X into @104',
    'X out @119',
    'X spans @101',
    'b async @103',
    'e async @140',
    'f first @120',
    's first @110',
  ]);
  assert.deepEqual(result.names, ['10/11 thread_name=main']);
  assert.deepEqual(result.report.kept, {fromSeconds: 10e-6, toSeconds: 20e-6, traceSeconds: 40e-6});
});

test('a span keeps both lines of a marker that crosses it, and the last values before it', async () => {
  const frequency = (time, cpu_id) => kernelEvent(time, 0, {cpu_frequency: {state: time, cpu_id}});
  const texts = {
    0: 'B|7|spans',
    1: 'B|7|before',
    2: 'E',
    3: 'C|7|c|1',
    4: 'C|7|c|2',
    5: 'S|7|s|1',
    6: 'G|7|t|g|1',
    7: 'S|7|s|2',
    8: 'F|7|s|2',
    9: 'I|7|early',
    15: 'B|7|out',
    21: 'B|7|after',
    22: 'E',
    23: 'E',
    24: 'E',
    25: 'F|7|s|1',
    26: 'H|7|t|1',
    27: 'C|7|c|3',
    28: 'E',
  };
  const packets = [
    bundle(
      0,
      Object.entries(texts).map(([time, text]) => marker(time, 7, text)),
    ),
    bundle(1, [frequency(1, 0), frequency(2, 1), frequency(3, 0)]),
  ];
  assert.deepEqual(
    (await toSystrace(packets, {from: '10us', to: '20us'})).times,
    [0, 2, 3, 4, 5, 6, 15, 23, 24, 25, 26],
  );
});

const TWO_PROCESSES = [
  processTree(
    0,
    [
      {pid: 10, ppid: 1, cmdline: '/bin/app'},
      {pid: 20, ppid: 1, cmdline: 'other'},
    ],
    [
      {tid: 11, tgid: 10, name: 'a'},
      {tid: 21, tgid: 20, name: 'b'},
    ],
  ),
  [
    p.threadTrack(1, 10, 11),
    p.threadTrack(2, 20, 21),
    track(3, {parent_uuid: 2, name: 'count', counter: {categories: 'y'}}),
  ],
  [
    instant(1, 'one', {track_uuid: 1, categories: ['x', 'y'], flow_ids: 1}),
    instant(2, 'two', {track_uuid: 2, categories: 'xy', flow_ids: 1}),
    counter(3, 3, 1),
  ],
  bundle(0, [
    marker(4, 11, 'I|10|m'),
    marker(5, 21, 'I|20|m'),
    schedSwitch(6, 21, 11),
    kernelEvent(7, 21, {irq_handler_exit: {}}),
  ]),
];

for (const [options, events, times] of [
  [{pid: 10}, ['I one @1'], [4, 6]],
  [{process: 'app'}, ['I one @1'], [4, 6]],
  [{process: 'other'}, ['C count @3', 'I two @2'], [5, 6, 7]],
  [{pid: ['10'], process: ['other']}, ['C count @3', 'I one @1', 'I two @2', 'f one @2', 's one @1'], [4, 5, 6, 7]],
  [{category: ['xy', 'atrace']}, ['I two @2'], [4, 5]],
  [{category: 'y,sched', pid: 20}, ['C count @3'], [6]],
  [{category: 'irq_handler_exit'}, [], [7]],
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

test('a cut by process keeps only its names', async () => {
  assert.deepEqual((await toJson(TWO_PROCESSES, {pid: 10})).names, [
    '10/0 process_name=/bin/app',
    '10/11 thread_name=a',
  ]);
});

for (const [options, code, message] of [
  [{pid: 99}, 'NOTHING_SELECTED', /no process has the pid 99/],
  [{process: 'pp'}, 'NOTHING_SELECTED', /no process is called "pp"/],
  [{category: 'none'}, 'NOTHING_SELECTED', /selects no event/],
  [{from: '1s'}, 'NOTHING_SELECTED', /selects no event; the trace lasts 0\.000006 s/],
  [{truncate: 'end', maxSize: 100}, 'NOTHING_SELECTED', /no event fits in 100 bytes/],
  [{from: '2s', to: '1s'}, 'BAD_OPTION', /to must be no earlier/],
  [{from: '2'}, 'BAD_OPTION', /from must be a time with its unit/],
  [{pid: 'app'}, 'BAD_OPTION', /pid must be a whole number/],
  [{category: [1]}, 'BAD_OPTION', /category must be a string/],
  [{truncate: 'middle'}, 'BAD_OPTION', /truncate must be start\|end/],
  [{maxSize: '1M'}, 'BAD_OPTION', /used with truncate/],
  [{memory: '-1'}, 'BAD_OPTION', /memory must be a size/],
]) {
  test(`${JSON.stringify(options)} is refused with its reason`, async () => {
    const error = await failure(TWO_PROCESSES, {mode: 'json', ...options});
    assert.equal(error?.code, code);
    assert.match(error.message, message);
  });
}

const TIMES = Array.from({length: 300}, (_, index) => 1000 + index * 10);
const LONG = [
  [p.ON_THREAD, p.threadTrack(1, 10, 11, {thread_name: 'main'}), track(3, {name: 'c', counter: {}})],
  {chrome_events: {metadata: {name: 'key', string_value: 'value'}}},
  TIMES.map((time) => [
    begin(time, 's', {flow_ids: 1}),
    end(time + 1),
    counter(time, 3, time),
    instant(time + 2, 'i', {track_uuid: 4}),
    legacy(time + 3, 'N', 'o'),
  ]),
  bundle(
    0,
    TIMES.map((time) => marker(time, 11, `B|10|${time}`)),
  ),
];

for (const truncate of ['start', 'end']) {
  const keptEnd = (count) => (truncate === 'start' ? TIMES.slice(0, count) : TIMES.slice(-count));

  test(`truncation keeps the ${truncate} of both sections, with names and metadata, and says the range`, async () => {
    const {output, events, names, document, report} = await toJson(LONG, {truncate, maxSize: '50K'});
    assert.ok(output.length <= 50 * 1024 && output.length > 48 * 1024, `${output.length} bytes`);
    const slices = events.filter(({ph}) => ph === 'X').map(({ts}) => ts);
    const lines = [...document.systemTraceEvents.matchAll(/B\|10\|(\d+)/g)].map((match) => Number(match[1]));
    assert.deepEqual([slices, lines], [keptEnd(slices.length), keptEnd(lines.length)]);
    assert.ok(Math.abs(slices.length - lines.length) <= 1);
    assert.ok(names.includes('10/11 thread_name=main'));
    assert.deepEqual(document.metadata, {key: 'value'});
    const [from, to] = [report.kept.fromSeconds, report.kept.toSeconds].map(
      (seconds) => TIMES[0] + Math.round(seconds * 1e9) / 1000,
    );
    assert.deepEqual(
      TIMES.filter((time) => time >= from && time <= to),
      lines,
    );
    assert.match(report.notes[0], /^Kept 0\.\d{6} s to 0\.\d{6} s of the trace's 0\.002993 s$/);
  });

  test(`truncation to the ${truncate} changes nothing at the size of the whole, and cuts at one byte less`, async () => {
    const packets = LONG.at(-1);
    const {output} = await toSystrace([packets]);
    assert.ok(output.equals((await toSystrace([packets], {truncate, maxSize: output.length})).output));
    assert.deepEqual(
      (await toSystrace([packets], {truncate, maxSize: output.length - 1})).times,
      keptEnd(TIMES.length - 1),
    );
  });

  test(`truncation to the ${truncate} finds its place in a burst between two distant events`, async () => {
    const burst = TIMES.map((time) => marker(1e11 + time, 7, 'burst'));
    const {output} = await toSystrace([bundle(0, [marker(0, 7, 'first'), ...burst, marker(2e11, 7, 'last')])], {
      truncate,
      maxSize: 10_000,
    });
    assert.ok(output.length <= 10_000 && output.length > 9500, `${output.length} bytes`);
  });
}

test('a cut by process has the markers that name it, whichever thread wrote them', async () => {
  const packets = [
    processTree(1, [{pid: 30, cmdline: ['old']}], [{tid: 31, tgid: 30}]),
    bundle(0, [
      marker(2, 5, 'C|20|vsync|1'),
      marker(3, 31, 'B|20|first'),
      marker(4, 31, 'E'),
      marker(5, 6, 'C|40|other|1'),
    ]),
  ];
  assert.deepEqual((await toSystrace(packets, {pid: 20})).bodies, ['C|20|vsync|1', 'B|20|first', 'E']);
  assert.ok(!(await toSystrace(packets, {excludeProcess: 20})).bodies.includes('C|20|vsync|1'));
});

test('a truncation that cannot fit says what is too big', async () => {
  const many = (make) => Array.from({length: 100}, (_, index) => make(index));
  for (const [packets, truncate, reason] of [
    [many((index) => instant(1, `event ${index}`)), 'start', /the first events, which share one time/],
    [many((index) => begin(index + 1, 'open')), 'end', /the slices that never end/],
    [
      many((index) => p.threadTrack(index + 2, 10, index + 20, {thread_name: 'named'})),
      'end',
      /names and metadata, which/,
    ],
  ]) {
    const error = await failure([p.ON_THREAD, packets, instant(500, 'last')], {mode: 'json', truncate, maxSize: 3000});
    assert.match(error.message, reason);
  }
});
