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
const packed = (text) =>
  `<script id="viewer-data" type="text/plain">\n${zlib.gzipSync(text).toString('base64')}\n</script>\n`;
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
  'with CR alone as its line end': `capturing trace... done\nTRACE:\n${TEXT}`.replaceAll('\n', '\r'),
  'packed by trace2html': page(packed(TEXT)),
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
  assert.match(report.warnings[0], /^the JSON has broken parts, 0 repaired and 1 skipped; the first is at line 1/);
});

test('a last line without a line end is converted, and warned of', async () => {
  const [whole, cut] = [await run(TEXT), await run(TEXT.trimEnd())];
  assert.deepEqual(cut.output, whole.output);
  assert.deepEqual(whole.report.warnings, []);
  assert.deepEqual(cut.report.warnings, ['the last line has no line end, so the file may be cut short']);
});

test('a page of trace2html gives what the JSON in it gives, and several are joined', async () => {
  const traceOf = (first) =>
    JSON.stringify({
      traceEvents: Array.from({length: 9000}, (_, index) => ({ph: 'I', ts: first + index, id: Math.sin(index)})),
      displayTimeUnit: 'ms',
    });
  const [one, two] = [traceOf(0), traceOf(9000)];
  const viewer = `<script>\n${'viewer();\n'.repeat(9000)}</script>\n`;
  const {output, report: clean} = await run(page(viewer + packed(one)));
  assert.deepEqual([output, clean.warnings], [(await run(one)).output, []]);
  assert.deepEqual(await convert(page(packed(two) + packed(one))), await convert(one + two));
  const {report} = await run(page(packed(one)).slice(0, 50_000));
  assert.match(report.warnings[0], /^the gzip data is cut short/);
});

const CALLS = [
  ['1', '', 'do_open() {'],
  ['2', '0.500 us', '  getname();'],
  ['3', '+ 10.250 us', '  walk [ext4](); /* = 0x0 */'],
  ['5', '', '  /* I|48|note */'],
  ['9', '! 100.000 us', '} /* do_open */'],
].map(([time, duration, call]) => [`100.0000${time}0`, `${duration.padEnd(13)} |  ${call}`]);

for (const [form, lineOf] of Object.entries({
  'the kernel': ([time, body]) => `  ${time} |   1)     sh-48      | ${body}`,
  'the kernel, with flags': ([time, body]) => `  ${time} |   1)     sh-48      |  d..1. | ${body}`,
  'trace-cmd': ([time, body]) => {
    if (body.includes('I|48')) return `  sh-48 [001] ${time}: print: tracing_mark_write: I|48|note`;
    return `  sh-48 [001] ${time}: funcgraph_${body.includes('}') ? 'exit' : 'entry'}:  ${body}`;
  },
})) {
  test(`function_graph text from ${form} gives slices, and keeps its lines`, async () => {
    const text = `# tracer: function_graph\n${CALLS.map(lineOf).join('\n')}\n`;
    const {output, report} = await run(text, {flavor: 'portable'});
    const timed = JSON.parse(output).traceEvents.filter(({ph}) => ph !== 'M');
    assert.deepEqual(timed.map(({name, ts, dur, tid}) => [ts - 100e6, name, dur, tid]).sort(), [
      [10, 'do_open', 80, 48],
      [20, 'getname', 0.5, 48],
      [30, 'walk [ext4]', 10.25, 48],
      [50, 'note', undefined, 48],
    ]);
    assert.deepEqual(report.counters, {});
    assert.equal(String((await run(text, {mode: 'systrace'})).output), text);
  });
}

test('the flags of a line are kept, also through JSON', async () => {
  const text = `# tracer: nop\n${linesWith('        my app-1-12    (   10) [001] dNh3').join('\n')}\n`;
  const json = (await run(text)).output;
  for (const input of [text, json]) {
    assert.deepEqual(eventLines(String((await run(input, {mode: 'systrace'})).output)), eventLines(text));
  }
});

test("a process's parent survives our own JSON", async () => {
  const dump =
    'PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\nu 10 7 0 0 0 0 S app a\nu 7 0 0 0 0 0 S zygote z\n';
  const sql = 'SELECT c.pid, p.name FROM process c JOIN process p ON p.upid = c.parent_upid';
  const {stdout} = cli(['query', '--json', tempFile((await run(dump + TEXT)).output), sql]);
  assert.deepEqual(JSON.parse(stdout), [{pid: 10, name: 'zygote'}]);
});

test('control characters in a line reach systrace as spaces, and JSON as escapes', async () => {
  const text = '# tracer: nop \x1b[2J\na-1 [000] 1.0: tracing_mark_write: B|1|é\rb-2\t\x1b[0m\nno\revent\n';
  const tamed = text.replaceAll('\r', ' ').replaceAll('\x1b', ' ');
  const json = JSON.stringify({traceEvents: [], systemTraceEvents: text});
  for (const input of [text, json]) assert.equal(String((await run(input, {mode: 'systrace'})).output), tamed);
  assert.equal((await convert(json)).systemTraceEvents, text);
});
