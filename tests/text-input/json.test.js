import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';

const run = (text, options) => runEverywhere(Buffer.from(text), {mode: 'json', ...options});
const strict = (output) => JSON.parse(new TextDecoder('utf-8', {fatal: true}).decode(output));
async function convert(trace, options) {
  const {output, report, error} = await run(
    typeof trace === 'string' || Buffer.isBuffer(trace) ? trace : JSON.stringify(trace),
    options,
  );
  assert.equal(error, undefined);
  return {trace: strict(output), report, text: String(output)};
}
const event = (ph, ts, more) => ({ph, ts, pid: 1, tid: 2, cat: 'c', name: 'a', ...more});
const EVENTS = [
  event('B', 1),
  event('X', 2.5, {dur: 1, args: {deep: [{a: null}, true, -1e-7, 'é😀\n']}}),
  event('E', 4),
];
const listed = EVENTS.map((item) => JSON.stringify(item)).join(',');

test('every form of the file gives the same events', async () => {
  const pretty = JSON.stringify({traceEvents: EVENTS}, null, '\t');
  const forms = [
    `[${listed}]`,
    `[${listed}`,
    `[${listed},\n`,
    `[${listed},]`,
    `[${listed},{ }]`,
    `\ufeff[${listed}]`,
    pretty,
    pretty.replaceAll('\n', '\r\n'),
    zlib.gzipSync(pretty),
  ];
  const plain = await convert(forms[0]);
  assert.deepEqual(plain.trace, {traceEvents: EVENTS});
  for (const form of forms.slice(1)) {
    const {text, report} = await convert(form);
    assert.deepEqual([text, report.warnings], [plain.text, []]);
  }
});

test('a banner above the JSON is skipped with a warning, and counts in the place of an error', async () => {
  const banner = '\ufeff[INFO] tracing stopped\r\n\r\nwrote 3 events\r\n';
  for (const json of [`[${listed}]`, JSON.stringify({otherData: {}, traceEvents: EVENTS}, null, 2)]) {
    const {text, report} = await convert(banner + json);
    assert.equal(text, (await convert(json)).text);
    assert.deepEqual(report.warnings, ['the JSON starts on line 4; the text above it was skipped']);
  }
  assert.match((await run(`${banner} [{"ph" ?`)).error.message, /line 4, column 9/);
  assert.match((await run(`${banner}{"level":"info"}`)).error.message, /not a trace/);
});

test('every phase passes through once, paired or not, in time order', async () => {
  const phases = [...'EeFBBXIiRCbbneSTpFstfNODPvV()?'];
  const events = phases.map((ph, index) =>
    event(ph, index + 1, {id: '0xffffffffffffffff', bind_id: 1, flow_out: true, args: {x: 1, y: 'text'}}),
  );
  events.push(
    event('X', 50, {dur: 10}),
    event('X', 55, {dur: 10}),
    event('X', 56, {dur: -1}),
    event('C', 57),
    event('i', 58, {s: 'g'}),
    event('b', 59, {pid: 'Spans', tid: 'stream 7'}),
  );
  const timeless = [
    event('M', 99, {name: 'thread_name', args: {name: 't'}}),
    event('c', 98),
    {ph: 'X', name: 'no time'},
  ];
  const {trace, report} = await convert([...events.toReversed(), ...timeless]);
  assert.deepEqual(trace.traceEvents, [...timeless, ...events]);
  assert.deepEqual(report.counters, {json_event_without_time: 1});
});

test('slices past the depth limit are kept', async () => {
  const events = [...'B'.repeat(600), ...'E'.repeat(600)].map((ph, ts) => event(ph, ts));
  assert.deepEqual((await convert(events)).trace.traceEvents, events);
});

test('times are compared to the nanosecond, however they are written', async () => {
  const times = ['-1', '5e-4', '"0.002"', '1700000000000000.001', '"1700000000000000.002"', '1.700000000000000003E+15'];
  const {text} = await convert(
    `[${times.toReversed().map((ts) => `{"ts":${ts},"ph":"I","id":18446744073709551615}`)}]`,
  );
  assert.deepEqual(
    [...text.matchAll(/"ts":(.*?),"ph":"I","id":18446744073709551615/g)].map((match) => match[1]),
    times,
  );
});

test('a parent comes before a child that starts with it', async () => {
  const [child, other, parent] = [event('X', 1, {dur: 1}), event('X', 1, {dur: 3, tid: 3}), event('X', 1, {dur: 5})];
  assert.deepEqual((await convert([child, other, parent])).trace.traceEvents, [parent, other, child]);
});

test('other members pass through, whatever their size', async () => {
  const small = {
    a: 1.5,
    metadata: {k: [1, {}]},
    traceEvents: EVENTS,
    samples: [],
    otherData: {},
    systemTraceEvents: {type: 'fuchsia'},
    'k"ey': null,
    displayTimeUnit: 'ms',
  };
  assert.deepEqual((await convert(small)).trace, small);
  const large = {
    powerTraceAsString: 'é\n😀'.repeat(400_000),
    nested: {a: 1, list: Array(400_000).fill([1, 'x']), z: 2},
    systemTraceEvents: `${'é'.repeat(1e6)}\n`,
    traceEvents: [],
  };
  assert.deepEqual((await convert(large)).trace, large);
});

const SYSTEM = [
  '# tracer: nop',
  'sh-7 [000] 0.000001: tracing_mark_write: trace_event_clock_sync: parent_ts=5',
  'sh-7 [000] 0.000002: tracing_mark_write: B|7|"é😀"',
  ' => a frame',
  'sh-7 [000] 0.000009: tracing_mark_write: E',
  '',
].join('\n');

test('the system trace is unchanged, and becomes systrace', async () => {
  const trace = {traceEvents: EVENTS, systemTraceEvents: SYSTEM};
  const escaped = JSON.stringify(trace).replaceAll('é😀', '\\u00e9\\ud83d\\ude00');
  assert.deepEqual((await convert(escaped)).trace, trace);
  const {output, report} = await run(escaped, {mode: 'systrace'});
  assert.deepEqual([String(output), report.counters.not_systrace], [SYSTEM, 3]);
  const portable = (await convert(escaped, {flavor: 'portable'})).trace.traceEvents;
  assert.deepEqual(
    portable.filter(({name}) => name === '"é😀"').map(({ts, dur, tid}) => [ts, dur, tid]),
    [[2, 7, 7]],
  );
});

test('what JSON forbids, but writers do, is mended', async () => {
  const {trace, report} = await convert(
    Buffer.from('[{"ph":"I","ts":1,"name":"a\tb\n\xff","args":{"x":NaN,"y":-inf}}]', 'latin1'),
  );
  assert.deepEqual(trace.traceEvents, [{ph: 'I', ts: 1, name: 'a\tb\n\ufffd', args: {x: 'NaN', y: '-Infinity'}}]);
  assert.deepEqual(report.counters, {json_invalid_utf8: 1, json_number_not_finite: 2});
});

test('JSON cut short at any byte converts up to there, with a warning', async () => {
  const whole = Buffer.from(`{"traceEvents":[${listed}],"metadata":{"a":[1],"b":"x"},"note":"é\\u00e9","n":12}`);
  const ends = EVENTS.map((item) => whole.indexOf(JSON.stringify(item)) + Buffer.byteLength(JSON.stringify(item)));
  for (let size = ends[0]; size < whole.length; size++) {
    const {output, report} = await runWasm(whole.subarray(0, size), {mode: 'json'});
    assert.deepEqual(
      strict(output).traceEvents,
      EVENTS.filter((_, index) => ends[index] <= size),
    );
    assert.deepEqual(report.warnings, [`the JSON is cut short at line 1, column ${size + 1}; it was read up to there`]);
  }
  const items = Array(300_000).fill({k: 1});
  for (const [end, last] of [
    [',', []],
    [',{"k', [{k: null}]],
    [',{"k":"v', [{k: 'v'}]],
  ]) {
    const {trace} = await convert(`{"traceEvents":[],"big":{"list":${JSON.stringify(items).slice(0, -1)}${end}`);
    assert.deepEqual(trace.big.list.slice(items.length - 1), [{k: 1}, ...last]);
  }
});

test('a cut knows processes by name, and one tid may be in several', async () => {
  const name = (pid, text) => event('M', 0, {pid, name: 'process_name', args: {name: text}});
  const kept = [name(1, 'kept'), event('B', 1), event('C', 2, {args: {x: 2}}), event('E', 30)];
  const dropped = [name(5, 'other'), event('B', 2, {pid: 5}), event('E', 25, {pid: 5}), event('C', 1, {args: {x: 1}})];
  const file = tempFile(JSON.stringify([...kept, ...dropped]));
  assert.deepEqual(JSON.parse(cli(['json', '--process', 'kept', '--from', '10us', file]).stdout).traceEvents, kept);
});
