import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {cli, runEverywhere, tempFile} from '../support/run.js';

const run = (text, options) => runEverywhere(Buffer.from(text), {mode: 'json', ...options});
const convert = async (text, options) => JSON.parse((await run(text, options)).output);
const eventLines = (text) =>
  text.split('\n').filter((line) => line && !line.startsWith('#') && !line.endsWith('parent_ts=0'));

const SWITCH =
  'sched_switch: prev_comm=my app-1 prev_pid=12 prev_prio=120 prev_state=D|K ==> next_comm=kworker/0:1 next_pid=5 next_prio=98';
const BODIES = [
  'tracing_mark_write: B|10|draw',
  SWITCH,
  'sched_wakeup: comm=kworker/0:1 pid=5 prio=98 target_cpu=001',
  'cpu_frequency: state=300000 cpu_id=1',
  'tracing_mark_write: E',
];
const linesWith = (prefix, bodies = BODIES) => bodies.map((body, index) => `${prefix} 7.00000${index}: ${body}`);
const LINES = linesWith('        my app-1-12    (-----) [001] ....');
const TEXT = `# tracer: nop\n#\n${LINES.join('\n')}\n`;
const page = (body) =>
  `<!DOCTYPE html>\n<html>\n<script>x = /<script class="trace-data">/;</script>\n<body>\n${body}\n</body>\n</html>\n`;
const script = (text) => `  <script class="trace-data" type="application/text">\n${text}  </script>\n`;
const traceCmd = [
  'print:        tracing_mark_write: B|10|draw',
  'sched_switch:  my app-1:12 [120] D|K ==> kworker/0:1:5 [98]',
  'sched_wakeup:  kworker/0:1:5 [98] CPU:001',
  BODIES[3],
  '0: E',
];

for (const [form, text] of Object.entries({
  'with a header': TEXT,
  'without a header, a tgid or flags': `${linesWith('my app-1-12 [001]').join('\n')}\n`,
  'with five flags': `${linesWith('my app-1-12      (-------) [001] .....').join('\n')}\n`,
  'from atrace over adb': `capturing trace... done\nTRACE:\n${TEXT}`.replaceAll('\n', '\r\r\n'),
  'from atrace -z': Buffer.concat([Buffer.from('TRACE:\n'), zlib.deflateSync(TEXT)]),
  'from trace-cmd': `version = 6\nCPU 0 is empty\ncpus=2\n${linesWith('  my app-1-12  [001]  ', traceCmd).join('\n')}\n`,
  'with a byte order mark': `\ufeff${TEXT}`,
  'in a page': page(script(TEXT)),
  'in an old page': page(
    `  <script>\n  var linuxPerfData = "\\\n${TEXT.trimEnd().replaceAll('\n', '\\n\\\n')}\\n";\n  </script>`,
  ),
})) {
  test(`systrace ${form}`, async () => {
    const {output, report} = await run(text);
    const {systemTraceEvents} = JSON.parse(output);
    assert.deepEqual(eventLines(systemTraceEvents), LINES);
    assert.match(systemTraceEvents, /^# tracer: nop\n[^]*parent_ts=0\n$/);
    assert.deepEqual(report.warnings, []);
  });
}

test('systrace output has the lines as they were, in time order', async () => {
  const lines = [
    'a-1 (1) [000] DNb2. 1.000000001: x: y',
    'CPU:0 [LOST 3 EVENTS]',
    ' [k]-2 [001] 2.5: do_work <-worker',
  ];
  const text = `# tracer: function\n${[lines[2], lines[0], lines[1]].join('\n')}\n`;
  const {output, report} = await run(text, {mode: 'systrace'});
  assert.equal(String(output), `# tracer: function\n${lines.join('\n')}\n`);
  assert.deepEqual(report.counters, {systrace_line_not_event: 1});
  assert.equal(
    eventLines((await convert(text)).systemTraceEvents)[0],
    '               a-1     (    1) [000] dN.2 1.000000001: x: y',
  );
});

test('markers, switches and frequencies become portable events', async () => {
  const {traceEvents} = await convert(TEXT, {flavor: 'portable'});
  const named = (name) => traceEvents.find((event) => event.name === name);
  assert.deepEqual([named('draw').ts, named('draw').dur, named('draw').pid, named('draw').tid], [7e6, 4, 10, 12]);
  assert.deepEqual(named('kworker/0:1').args, {tid: 5, prio: 98});
  assert.deepEqual(Object.values(named('CPU 1 frequency (kHz)').args), [300000]);
  assert.ok(traceEvents.some(({tid, args}) => tid === 12 && args.name === 'my app-1'));
});

test("a page's JSON and its list of processes are read too", async () => {
  const sync = {ph: 'c', pid: 3, tid: 3, ts: 5, name: 'clock_sync', args: {sync_id: 'k'}};
  const json = script(
    JSON.stringify({traceEvents: [sync], metadata: {'clock-domain': 'SYSTRACE', tool: 1}, extra: [1]}),
  );
  const dump = script(
    'PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\nu 10 1 0 0 0 0 S com.example app\nUSER PID TID CMD\nu 10 12 Render Thread\n',
  );
  const marker = 'sh-1 [000] 7.0: tracing_mark_write: trace_event_clock_sync: name=k\n';
  const trace = await convert(page(dump + script(TEXT + marker) + json));
  assert.deepEqual(
    [trace.traceEvents[0], trace.metadata, trace.extra],
    [sync, {tool: 1, 'clock-domain': 'SYSTRACE'}, [1]],
  );
  assert.match(trace.androidProcessDump, /^- 10 .* com\.example /m);
  // The legacy viewer would refuse a clock that nothing links.
  assert.deepEqual((await convert(page(script(TEXT) + json))).metadata, {tool: 1});
});

test('a page without a trace is refused, and one cut short is warned of', async () => {
  assert.match((await run(page('<p>Hello</p>'))).error.message, /HTML page with no systrace data|not a trace/);
  const {output, report} = await run(page(script(TEXT)).split('  </script>')[0]);
  assert.deepEqual(eventLines(JSON.parse(output).systemTraceEvents), LINES);
  assert.deepEqual(report.warnings, ['the page is cut short; it was read up to there']);
});

test('a cut keeps the clock sync marker', async () => {
  const sync = 'sh-1 [000] 7.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=3.5\n';
  const {systemTraceEvents} = await convert(TEXT + sync, {from: '3us'});
  assert.deepEqual(systemTraceEvents.match(/parent_ts=.*/g), ['parent_ts=3.5']);
  assert.doesNotMatch(systemTraceEvents, /sched_wakeup/);
});

test('check converts systrace first, from a file or a pipe', () => {
  for (const {status, stdout} of [cli(['check', '--json', tempFile(TEXT)]), cli(['check', '--json'], {input: TEXT})]) {
    const {inputFormat, systemTraceLines} = JSON.parse(stdout);
    assert.deepEqual([status, inputFormat, systemTraceLines], [0, 'systrace', LINES.length + 1]);
  }
});

test("an old Chrome trace's JSON and ftrace text may be cut anywhere", async () => {
  const field = (number, ...parts) => {
    const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from([(number << 3) | 2, bytes.length]), bytes]);
  };
  const [packet, chromeEvents, legacyFtrace, legacyJson, data] = [1, 5, 4, 5, 2];
  const pieces = (text, wrap) =>
    text.match(/[^]{1,7}/g).map((piece) => field(packet, field(chromeEvents, wrap(piece))));
  const events = [1, 2].map((ts) => ({ph: 'I', pid: 1, tid: 1, ts, name: 'embedded'}));
  const json = `${JSON.stringify(events).slice(1, -1)},{oops}`;
  const {output, report} = await run(
    Buffer.concat([
      ...pieces(json, (piece) => field(legacyJson, field(data, piece))),
      ...pieces(TEXT, (piece) => field(legacyFtrace, piece)),
    ]),
  );
  const trace = JSON.parse(output);
  assert.deepEqual(
    trace.traceEvents.filter(({ph}) => ph === 'I'),
    events,
  );
  assert.deepEqual(eventLines(trace.systemTraceEvents), LINES);
  assert.match(report.warnings[0], /^the JSON inside the trace was read only up to line 1/);
});

test('a last line without a line end is converted, and warned of', async () => {
  const [whole, cut] = [await run(TEXT), await run(TEXT.trimEnd())];
  assert.deepEqual(cut.output, whole.output);
  assert.deepEqual(whole.report.warnings, []);
  assert.deepEqual(cut.report.warnings, ['the last line has no line end, so the file may be cut short']);
});
