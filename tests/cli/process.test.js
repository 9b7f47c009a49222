// Pipes, signals and terminals.
import assert from 'node:assert/strict';
import {execFileSync, spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {text} from 'node:stream/consumers';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {CLI, runWasm, tempDir, tempFile} from '../support/run.js';
import {longTrace, SAMPLE, SAMPLE_PATH} from '../support/traces.js';

const LONG = tempFile(longTrace(3e6));
const start = (...args) => spawn(process.execPath, [CLI, ...args]);

/** The exit code as a shell shows it. */
async function exitCodeOf(child) {
  const [code, signal] = await once(child, 'exit');
  return code ?? 128 + os.constants.signals[signal];
}

function namedPipe() {
  const pipe = path.join(tempDir(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  return pipe;
}

test('a closed pipe ends it quietly', async () => {
  const child = start('systrace', LONG);
  child.stdout.once('data', () => child.stdout.destroy());
  assert.deepEqual(await Promise.all([exitCodeOf(child), text(child.stderr)]), [0, '']);
});

test('IN and OUT may be named pipes', async () => {
  const [input, output] = [namedPipe(), namedPipe()];
  const [code, written] = await Promise.all([
    exitCodeOf(start('systrace', input, output)),
    fs.promises.readFile(output),
    fs.promises.writeFile(input, SAMPLE),
  ]);
  assert.deepEqual([code, written], [0, (await runWasm(SAMPLE, {mode: 'systrace'})).output]);
});

test('a bad option ends it though standard input stays open', async () => {
  assert.equal(await exitCodeOf(start('json', '--truncate', 'middle')), 1);
});

for (const [signal, code, input] of [
  ['SIGINT', 130, '-'],
  ['SIGTERM', 143, namedPipe()],
]) {
  test(`${signal} ends a wait for ${path.basename(input)}, and leaves no file`, async () => {
    const folder = tempDir();
    const child = start('json', input, path.join(folder, 'out'));
    while (!fs.readdirSync(folder).length) await setTimeout(10);
    child.kill(signal);
    assert.equal(await exitCodeOf(child), code);
    assert.deepEqual(fs.readdirSync(folder), []);
  });
}

test('SIGINT ends a wait for a reader that has stalled', async () => {
  const pipe = namedPipe();
  const child = start('json', LONG, pipe);
  const reader = await fs.promises.open(pipe);
  await reader.read();
  child.kill('SIGINT');
  assert.equal(await exitCodeOf(child), 130);
  await reader.close();
});

/** What a terminal shows of a command, under a clock by which it is always time to draw. */
function onTerminal(args) {
  const clock = tempFile('let now = 0; performance.now = () => (now += 1000);', 'clock.cjs');
  const env = {...process.env, NODE: process.execPath, CLI, LONG, SAMPLE_PATH, clock};
  const command = `"$NODE" --require "$clock" "$CLI" ${args}`;
  return String(spawnSync('script', ['--quiet', '--command', command, '/dev/null'], {env}).stdout);
}

const onLinux = {skip: process.platform !== 'linux' && "needs util-linux's script"};
const ERASE = '\r\x1b[K';

test('a terminal gets a progress bar, which is erased at the end', onLinux, () => {
  const shown = onTerminal('json - /dev/null < "$LONG"');
  assert.match(shown, /\r\[#+-+\] [1-9]\d?% +2 MB in, 0 MB out/);
  assert.ok(shown.endsWith(ERASE));
});

test('the bar does not overwrite output on the same terminal', onLinux, () => {
  const shown = onTerminal('systrace "$SAMPLE_PATH"');
  assert.ok(shown.lastIndexOf(ERASE) < shown.indexOf('sched_switch'));
  assert.ok(shown.includes(ERASE));
});

test('a terminal is not read as a trace', onLinux, () => {
  assert.match(onTerminal('json'), /no input: name a file, or pipe one in/);
});

test('a terminal is refused binary output, by any name', onLinux, () => {
  for (const args of [
    'ctrace "$SAMPLE_PATH"',
    'ctrace "$SAMPLE_PATH" /dev/stdout',
    'ctrace "$SAMPLE_PATH" /dev/tty',
    'binary /dev/null',
    'decompress_packets "$SAMPLE_PATH"',
    'compact_reencode "$SAMPLE_PATH"',
    'symbolize --symbol-paths . "$SAMPLE_PATH"',
    'deobfuscate --proguard-map /dev/null',
    'json --gzip "$SAMPLE_PATH"',
    'query --gzip "$SAMPLE_PATH" "select 1"',
  ]) {
    assert.match(onTerminal(args), /^traceconv: the output is binary.*\r\n$/, args);
  }
  assert.match(onTerminal('text "$SAMPLE_PATH"'), /packet \{/);
});
