// The command line fails or is killed at each of its writes in turn, to the output or to the spill file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {assertRefused} from '../cli/support.js';
import {cli, tempFile} from '../support/run.js';
import {longTrace} from '../support/traces.js';

const INPUT = tempFile(longTrace(1e6));
const NODE_OPTIONS = `--import=${new URL('failing-write.js', import.meta.url)}`;

/** Converts over an existing file, whose folder is $TMPDIR too. */
function convert(env) {
  const out = tempFile('precious', 'out');
  const TMPDIR = path.dirname(out);
  const result = cli(['systrace', '--memory', '1M', INPUT, out], {env: {...process.env, NODE_OPTIONS, TMPDIR, ...env}});
  return {...result, content: fs.readFileSync(out, 'utf8'), left: fs.readdirSync(TMPDIR)};
}

const RIGHT = convert();

/** The runs in which a write was there to fail. */
function faultyRuns(env) {
  const runs = [];
  for (let run; (run = convert({...env, FAILING_WRITE: runs.length + 1})).status !== 0;) runs.push(run);
  return runs;
}

const FAILED = faultyRuns();

test('every failed write is an error that leaves the folder as it was', () => {
  for (const run of FAILED) {
    assertRefused(run, /no space left/);
    assert.deepEqual([run.content, run.left], ['precious', ['out']]);
  }
  assert.match(FAILED[0].stderr, /temporary storage failed/);
  assert.match(FAILED.at(-1).stderr, /cannot write .*out/);
  assert.ok(convert({FAILING_WRITE: FAILED.length + 1}).content === RIGHT.content, 'no failed write went unnoticed');
});

test('SIGKILL at any write leaves OUT as it was, and no spill file', () => {
  const killed = faultyRuns({SIGNAL: 'SIGKILL'});
  assert.equal(killed.length, FAILED.length);
  for (const {content, left} of killed) {
    assert.equal(content, 'precious');
    assert.match(left.sort().join(' '), /^\.traceconv-[\w-]+\.tmp out$/);
  }
});

test('SIGTERM at any write leaves the old OUT or the whole new one, and nothing else', () => {
  for (let write = 1; write <= FAILED.length; write++) {
    const {status, content, left} = convert({SIGNAL: 'SIGTERM', FAILING_WRITE: write});
    assert.ok(content === RIGHT.content || (content === 'precious' && status !== 0), `write ${write}`);
    assert.deepEqual(left, ['out']);
  }
});
