// Outputs that are descriptors, compressed, several files, or one of the inputs.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {gunzipSync, inflateRawSync} from 'node:zlib';
import {CLI, cli, runWasm, tempDir, tempFile} from '../support/run.js';
import {longTrace, SAMPLE, SAMPLE_PATH, TIMELINE, TIMELINE_PATH} from '../support/traces.js';
import {assertRefused} from './support.js';

const {output: SYSTRACE} = await runWasm(SAMPLE, {mode: 'systrace'});
const MAP = 'com.example.Album -> a:\n';

/** Runs a script in a new folder that holds `trace` and `map`. */
function shell(script) {
  const cwd = path.dirname(tempFile(SAMPLE));
  fs.writeFileSync(path.join(cwd, 'map'), MAP);
  const prelude = `traceconv() { "${process.execPath}" "${CLI}" "$@"; }\n`;
  const {status, stdout, stderr} = spawnSync('bash', ['-ec', prelude + script], {cwd});
  return {status, stdout, stderr: String(stderr), read: (name) => fs.readFileSync(path.join(cwd, name))};
}

for (const output of ['/dev/stdout', '/dev/fd/3 3>&1', '/dev/stderr 2>&1', 'link']) {
  test(`the OUT "${output}" is the descriptor itself`, async () => {
    const {read} = shell(
      `ln -s /dev/stdout link; { echo before; traceconv json "${TIMELINE_PATH}" ${output}; echo after; } > out`,
    );
    assert.equal(String(read('out')), `before\n${(await runWasm(TIMELINE, {mode: 'json'})).output}after\n`);
  });
}

test('descriptors that are sockets, which no name can open, serve as IN and OUT', () => {
  const {status, stdout} = cli(['systrace', '/dev/stdin', '/dev/stdout'], {input: SAMPLE});
  assert.deepEqual([status, stdout], [0, SYSTRACE]);
});

test('every command fails if its standard output is full', {skip: !fs.existsSync('/dev/full')}, () => {
  for (const args of [
    'check trace',
    'check --json trace',
    'info trace',
    `query "${TIMELINE_PATH}" "select 1"`,
    '--help',
    '-v',
  ]) {
    assertRefused(shell(`traceconv ${args} > /dev/full`), /cannot write standard output: no space left/);
  }
});

test('a last write that is cut short is a failure', () => {
  assertRefused(
    shell('ulimit -f 1; traceconv info --json trace > out'),
    /cannot write standard output: file too large/,
  );
});

for (const command of ['symbolize --symbol-paths .', 'deobfuscate --proguard-map map']) {
  test(`${command} does not replace the trace, under any name`, () => {
    for (const operands of ['trace trace', 'trace ./soft', 'hard trace', '- trace < trace']) {
      const result = shell(`ln -s trace soft; ln trace hard; traceconv ${command} ${operands}`);
      assertRefused(result, /would replace the trace\. To append them: traceconv \w+ IN >> IN/);
      assert.deepEqual(result.read('trace'), SAMPLE);
    }
  });
}

test('packets are appended to the trace as that refusal says, and a map is not replaced', () => {
  const deobfuscate = 'traceconv deobfuscate --proguard-map map trace';
  const {read} = shell(`${deobfuscate} new; ${deobfuscate} >> trace; ${deobfuscate} /dev/stdout >> trace`);
  assert.deepEqual(read('trace'), Buffer.concat([SAMPLE, read('new'), read('new')]));
  const refused = shell(`${deobfuscate} map`);
  assertRefused(refused, /OUT is one of the maps/);
  assert.equal(String(refused.read('map')), MAP);
});

test('--gzip compresses what any mode writes, as one member', () => {
  const long = tempFile(longTrace(2e6));
  for (const args of [
    ['json', long],
    ['text', SAMPLE_PATH],
    ['info', SAMPLE_PATH],
    ['check', SAMPLE_PATH],
    ['query', SAMPLE_PATH, 'select name from slice'],
    ['deobfuscate', '--proguard-map', tempFile(MAP)],
  ]) {
    const [plain, compressed] = [cli(args).stdout, cli([...args, '--gzip']).stdout];
    assert.ok(plain.length && gunzipSync(compressed).equals(plain), args[0]);
    assert.ok(inflateRawSync(compressed.subarray(10)).equals(plain), 'the first member holds all');
  }
});

test('an OUT that ends in .gz gets a hint, unless it is compressed', () => {
  const plain = shell('traceconv systrace trace out.gz');
  assert.match(plain.stderr, /^Hint: out\.gz is not compressed; add --gzip/m);
  assert.deepEqual(plain.read('out.gz'), SYSTRACE);
  const compressed = shell('traceconv systrace --gzip trace out.gz');
  assert.doesNotMatch(compressed.stderr, /Hint/);
  assert.deepEqual(gunzipSync(compressed.read('out.gz')), SYSTRACE);
});

test('profile --gzip compresses each file', () => {
  const [plain, compressed] = [tempDir(), tempDir()];
  cli(['profile', SAMPLE_PATH, '--output-dir', plain]);
  cli(['profile', SAMPLE_PATH, '--output-dir', compressed, '--gzip']);
  const names = fs.readdirSync(plain);
  assert.deepEqual([names.length > 1, fs.readdirSync(compressed)], [true, names.map((name) => `${name}.gz`)]);
  for (const name of names) {
    assert.deepEqual(gunzipSync(fs.readFileSync(`${compressed}/${name}.gz`)), fs.readFileSync(`${plain}/${name}`));
  }
});

test('profile leaves none of its files or folders after Ctrl-C or a failed write to its second file', () => {
  // By this clock it is always time to hear of a signal.
  const clock = tempFile('let now = 0; performance.now = () => (now += 1000);', 'clock.cjs');
  const NODE_OPTIONS = `--require=${clock} --import=${new URL('../faults/failing-write.js', import.meta.url)}`;
  for (const [SIGNAL, expected] of [
    ['SIGINT', 130],
    ['', 1],
  ]) {
    const parent = tempDir();
    const env = {...process.env, NODE_OPTIONS, SIGNAL, FAILING_WRITE: 2};
    const {status} = cli(['profile', SAMPLE_PATH, '--output-dir', path.join(parent, 'new/folder')], {env});
    assert.deepEqual([status, fs.readdirSync(parent)], [expected, []]);
  }
});
