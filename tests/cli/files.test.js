// Bad input, and what becomes of OUT.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {trace} from '../support/encode.js';
import {cli, runWasm, tempDir, tempFile} from '../support/run.js';
import {longTrace, SAMPLE, SAMPLE_PATH} from '../support/traces.js';
import {assertRefused} from './support.js';

const {output: SYSTRACE} = await runWasm(SAMPLE, {mode: 'systrace'});
const siblingsOf = (file) => fs.readdirSync(path.dirname(file)).sort();

for (const [what, content, pattern] of [
  ['an empty file', '', /empty/],
  ['text', 'Dear diary,\ntoday nothing was traced.\n', /not a trace/],
  ['text that starts as a packet does', '\nDear diary,', /not a trace/],
  ['half of a first packet', SAMPLE.subarray(0, 9), /not a trace/],
]) {
  test(`${what} gets one line, and no output file`, () => {
    const input = tempFile(content);
    assertRefused(cli(['json', input, `${input}.json`]), pattern);
    assert.deepEqual(siblingsOf(input), ['trace']);
  });
}

for (const [what, tail] of [
  ['cut short', SAMPLE.subarray(0, 9)],
  ['damaged', Buffer.alloc(100, 0xff)],
]) {
  test(`a trace that is ${what} converts up to the offset that the warning names`, () => {
    const {status, stdout, stderr} = cli(['systrace'], {input: Buffer.concat([SAMPLE, tail])});
    assert.deepEqual([status, stdout], [0, SYSTRACE]);
    assert.match(stderr, new RegExp(`^Warning: .* byte ${SAMPLE.length}\\b`, 'm'));
  });
}

test('what is dropped is summed up on stderr', () => {
  const untyped = {timestamp: 5, trusted_packet_sequence_id: 9, track_event: {name: 'no type'}};
  const {status, stdout, stderr} = cli(['json'], {input: Buffer.concat([SAMPLE, trace(untyped, untyped, untyped)])});
  assert.equal(status, 0);
  assert.ok(JSON.parse(stdout).traceEvents.length);
  assert.match(stderr, /^Warning: .*: 3$/m);
});

test('a failure leaves an existing OUT as it was, and success keeps its mode', () => {
  const output = tempFile('precious', 'out');
  fs.chmodSync(output, 0o660);
  assert.equal(cli(['systrace', '-', output], {input: 'text'}).status, 1);
  assert.equal(fs.readFileSync(output, 'utf8'), 'precious');
  assert.equal(cli(['systrace', SAMPLE_PATH, output]).status, 0);
  assert.deepEqual([fs.readFileSync(output), fs.statSync(output).mode & 0o777], [SYSTRACE, 0o660]);
  assert.deepEqual(siblingsOf(output), ['out']);
});

test('IN may be OUT', () => {
  const file = tempFile(SAMPLE);
  assert.equal(cli(['systrace', file, file]).status, 0);
  assert.deepEqual(fs.readFileSync(file), SYSTRACE);
});

test('an OUT that is a link stays one, even if it dangles', () => {
  const link = path.join(tempDir(), 'link');
  fs.symlinkSync('target', link);
  assert.equal(cli(['systrace', SAMPLE_PATH, link]).status, 0);
  assert.deepEqual([fs.readlinkSync(link), fs.readFileSync(link)], ['target', SYSTRACE]);
});

test('a path that cannot be read or written is named', () => {
  const cwd = tempDir();
  fs.mkdirSync(path.join(cwd, 'folder'));
  fs.symlinkSync('loop', path.join(cwd, 'loop'));
  for (const [args, pattern] of [
    [['absent', 'out'], /cannot read absent: no such file or directory/],
    [['folder', 'out'], /cannot read folder: .*directory/],
    [['two\nlines\x1b[2J'], /cannot read two\\nlines\\u001b\[2J:/],
    [[SAMPLE_PATH, 'absent/out'], /cannot write absent\/out: no such file or directory/],
    [[SAMPLE_PATH, 'folder'], /cannot write folder: it is a directory/],
    [[SAMPLE_PATH, 'loop'], /cannot write loop: too many symbolic links/],
  ]) {
    assertRefused(cli(['json', ...args], {cwd}), pattern);
  }
  assert.deepEqual(fs.readdirSync(cwd).sort(), ['folder', 'loop']);
});

test('a full disk is an error', {skip: !fs.existsSync('/dev/full') && 'no /dev/full'}, () => {
  assertRefused(cli(['json', SAMPLE_PATH, '/dev/full']), /cannot write \/dev\/full: no space left/);
  const full = fs.openSync('/dev/full', 'w');
  assertRefused(cli(['json', SAMPLE_PATH], {stdio: ['ignore', full]}), /cannot write standard output: no space left/);
  fs.closeSync(full);
});

test('spilling leaves nothing in $TMPDIR, and says so if it cannot write there', async () => {
  const input = longTrace(4e6);
  const spill = (TMPDIR) => cli(['systrace', '--memory', '1M'], {input, env: {...process.env, TMPDIR}});
  const folder = tempDir();
  assert.ok(spill(folder).stdout.equals((await runWasm(input, {mode: 'systrace'})).output));
  assert.deepEqual(fs.readdirSync(folder), []);
  assertRefused(spill(path.join(folder, 'absent')), /temporary storage failed.*absent/);
});
