// Notes apart from warnings, --strict and --report, in every mode.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {gzipSync} from 'node:zlib';
import {cli, runEverywhere, runWasm, tempDir, tempFile} from '../support/run.js';
import {SAMPLE, SAMPLE_PATH, WITH_STRAY_END} from '../support/traces.js';
import {zip} from '../unwrap/archives.js';
import {assertRefused} from './support.js';

const CUT = tempFile(SAMPLE.subarray(0, -1));
const STRAY_END = tempFile(WITH_STRAY_END);
const NOTE = 'ends of slices whose begin is not in the trace, dropped: 1';
const readJson = (file) => JSON.parse(fs.readFileSync(file));

test('a note is shown only with --verbose, is kept in the report, and fails nothing', () => {
  for (const args of [
    ['json', STRAY_END],
    ['query', STRAY_END, 'select 1'],
  ]) {
    const file = path.join(tempDir(), 'report');
    const quiet = cli([...args, '--strict', '--report', file]);
    assert.deepEqual([quiet.status, quiet.stderr], [0, '']);
    const {warnings, notes, counters, findings} = readJson(file);
    assert.deepEqual([warnings, notes, counters], [[], [NOTE], {end_without_begin: 1}]);
    assert.deepEqual(findings, [{counter: 'end_without_begin', severity: 'note', text: NOTE}]);
    assert.equal(cli([...args, '--verbose']).stderr, `Note: ${NOTE}\n`);
  }
});

test("a note on the job, such as a truncation's, is shown without --verbose", () => {
  const {stderr} = cli(['json', STRAY_END, '--truncate', 'end', '--max-size', '20K']);
  assert.match(stderr, /^[^\n]*kept[^\n]*\n$/i);
});

test('info lists notes with --verbose', () => {
  const input = tempFile('# tracer: nop\n  a-1 [000] .... 1.000000: tracing_mark_write: B|1|x\n');
  const archive = tempFile(
    zip([
      ['README', 'hello'],
      ['trace', fs.readFileSync(input)],
    ]),
  );
  assert.doesNotMatch(String(cli(['info', archive]).stdout), /README/);
  assert.match(String(cli(['info', archive, '--verbose']).stdout), /\nNotes\n {2}skipped "README"/);
});

test('what an output has no place for is a warning that passes --strict', () => {
  const {status, stderr} = cli(['systrace', SAMPLE_PATH, '--strict']);
  assert.equal(status, 0);
  assert.match(stderr, /^Warning: track events, which only JSON can hold/m);
});

for (const [mode, ...rest] of [
  ...['json', 'systrace', 'ctrace', 'text', 'decompress_packets', 'compact_reencode'].map((mode) => [mode, 'out']),
  ['symbolize', 'out', '--symbol-paths', '.'],
  ['profile', '--output-dir', 'out'],
  ['info'],
  ['check'],
  ['query', 'select 1'],
]) {
  test(`${mode} --strict passes a whole trace, and gives 3, a report and no file for the same cut short`, () => {
    const run = (input, ...flags) => {
      const cwd = tempDir();
      const {status, stderr} = cli([mode, input, ...rest, '--report', 'report', ...flags], {cwd});
      return {status, stderr, hasOutput: fs.existsSync(`${cwd}/out`), report: readJson(`${cwd}/report`)};
    };
    const [whole, lenient, strict] = [run(SAMPLE_PATH, '--strict'), run(CUT), run(CUT, '--strict')];
    assert.deepEqual([whole.status, lenient.status, strict.status], [0, 0, 3]);
    assert.deepEqual([whole.hasOutput, strict.hasOutput], [rest.includes('out'), false]);
    assert.deepEqual([whole.report.counters.cut_short, strict.report.counters.cut_short], [undefined, 1]);
    assert.deepEqual(strict.report, lenient.report);
    assert.match(
      strict.stderr,
      /(^|\n)Warning: the trace is cut short[^]*\ntraceconv: --strict allows no loss or damage\n$/,
    );
  });
}

test('serve, binary and deobfuscate are strict too', () => {
  const cutGzip = (text) => tempFile(gzipSync(text).subarray(0, -4));
  for (const args of [
    ['serve', CUT, '--port', '0'],
    ['binary', cutGzip('packet {timestamp: 1}\n')],
    ['deobfuscate', '--proguard-map', cutGzip('com.example.Album -> a:\n')],
  ]) {
    assert.equal(cli([...args, '--strict'], {timeout: 60e3}).status, 3, args[0]);
  }
});

test('a file that is cut short has the same counter in every format, and every warning has its own', async () => {
  const {output: json} = await runWasm(SAMPLE, {mode: 'json'});
  const {output: systrace} = await runWasm(SAMPLE, {mode: 'systrace'});
  const {output: ctrace} = await runWasm(SAMPLE, {mode: 'ctrace'});
  for (const whole of [SAMPLE, gzipSync(SAMPLE), zip([['trace', SAMPLE]]), json, systrace, ctrace]) {
    const {warnings, counters, findings} = (await runEverywhere(whole.subarray(0, 3001), {mode: 'json'})).report;
    assert.ok(counters.cut_short > 0, warnings.join());
    const counted = findings.filter(({counter, severity}) => counters[counter] > 0 && severity !== 'note');
    assert.deepEqual(
      counted.map(({text}) => text),
      warnings,
    );
  }
});

test('--report replaces no other file of the command, and a bad name fails before any work', () => {
  const cwd = path.dirname(tempFile(SAMPLE));
  fs.writeFileSync(path.join(cwd, 'sql'), 'select 1');
  for (const [args, pattern] of [
    [['json', 'trace', '--report', './trace'], /is also one of/],
    [['json', 'trace', 'out', '--report', 'out'], /is also one of/],
    [['query', 'trace', '--file', 'sql', '--report', 'sql'], /is also one of/],
    [['json', 'trace', '--report', '-'], /needs the name of a file/],
    [['json', 'trace', '--report', 'absent/report'], /cannot write absent\/report/],
    [['json', 'sql', '--report', 'report'], /not a trace/],
  ]) {
    assertRefused(cli(args, {cwd}), pattern);
    assert.deepEqual(fs.readdirSync(cwd).sort(), ['sql', 'trace']);
  }
  assert.deepEqual(fs.readFileSync(path.join(cwd, 'trace')), SAMPLE);
});

test('--report may be a descriptor, and is not compressed', () => {
  const {stdout} = cli(['json', SAMPLE_PATH, path.join(tempDir(), 'out'), '--gzip', '--report', '/dev/stdout']);
  assert.equal(JSON.parse(stdout).inputBytes, SAMPLE.length);
});
