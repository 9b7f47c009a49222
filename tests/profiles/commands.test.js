// The command line and the API in Node.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {convertProfiles, listProfiles} from '../../js/index.js';
import {findProgram} from '../../tools/chromium.js';
import {assertRefused} from '../cli/support.js';
import {trace} from '../support/encode.js';
import {needing} from '../support/optional.js';
import {cli, tempDir, tempFile} from '../support/run.js';
import {cleanEnv, clocks, MIXED, MIXED_STACKS, readPprof, runProfile} from './support.js';

const TRACE = trace(MIXED);

test('without a kind, every profile is written', () => {
  assert.deepEqual(Object.keys(runProfile(TRACE).files), [
    ...['1.7', '2.7', '3.7', '4.8'].map((numbers) => `heap_dump.${numbers}.libc.malloc.pb`),
    ...['java_heap_dump.1.7.pb', 'java_heap_dump.2.7.pb', 'profile.1.pid.7.pb'],
  ]);
});

test('the flags select, and times do not affect CPU samples', () => {
  const stacksFor = (...args) => Object.values(runProfile(TRACE, args).files).map(({stacks}) => stacks);
  assert.deepEqual(stacksFor('--alloc', '--pid', '7', '--timestamps', '1200,1300'), MIXED_STACKS.dumps.slice(1));
  assert.deepEqual(stacksFor('--perf', '--pid', '0', '--timestamps', '1'), [MIXED_STACKS.perf]);
  assert.deepEqual(stacksFor('--java-heap', '--timestamps', '1600'), [MIXED_STACKS.graphs[1]]);
});

test('the default directory is named for the kind, and is the last word on stderr', () => {
  for (const [args, prefix, count] of [
    [['profile'], 'heap', 7],
    [['profile', '--perf'], 'perf', 1],
    [['java_heap_profile'], 'heap', 2],
  ]) {
    const TMPDIR = tempDir();
    const {stdout, stderr} = cli(args, {input: TRACE, env: cleanEnv({TMPDIR})});
    const [name] = fs.readdirSync(TMPDIR);
    assert.match(name, new RegExp(`^${prefix}_profile-\\d{12}[a-z]{5}$`));
    assert.deepEqual([stdout.length, stderr], [0, `Wrote profiles to ${path.join(TMPDIR, name)}\n`]);
    assert.equal(fs.readdirSync(path.join(TMPDIR, name)).length, count);
  }
});

test('a failure makes no directory', () => {
  const folder = path.join(tempDir(), 'out');
  const refusal = (input, ...args) => cli(['profile', '--output-dir', folder, ...args], {input, env: cleanEnv()});
  assertRefused(refusal(TRACE, '--pid', '9'), /The trace holds: alloc of pid 7/);
  assertRefused(refusal(TRACE, '--pid', 'x'), /--pid must be/);
  assertRefused(refusal(TRACE, '--alloc', '--perf'), /give one of/);
  assertRefused(refusal(trace(clocks())), /holds no profile/);
  assert.ok(!fs.existsSync(folder));
  assertRefused(cli(['profile', '--output-dir', tempFile('')], {input: TRACE, env: cleanEnv()}), /cannot write/);
});

test('the API lists the profiles, and converts each of them alone', async () => {
  const profiles = await listProfiles(TRACE);
  assert.deepEqual(
    profiles.map(({kind, pid, time}) => `${kind} ${pid} ${time}`),
    [
      'alloc 7 1100',
      'alloc 7 1200',
      'alloc 7 1300',
      'alloc 8 1200',
      'java-heap 7 1500',
      'java-heap 7 1600',
      'perf 7 1008',
    ],
  );
  const expected = [...MIXED_STACKS.dumps, {'main;draw': [3, 9, 3, 9]}, ...MIXED_STACKS.graphs, MIXED_STACKS.perf];
  for (const [index, profile] of profiles.entries()) {
    const {kind, pid, heap, time} = profile;
    const {files} = await convertProfiles(TRACE, {kind, pid, heap, timestamps: [time]});
    assert.deepEqual(files, [{...profile, name: files[0].name, blob: files[0].blob}]);
    assert.deepEqual(readPprof(Buffer.from(await files[0].blob.arrayBuffer())).stacks, expected[index]);
  }
  assert.deepEqual(await listProfiles(trace(clocks())), []);
  await assert.rejects(convertProfiles(TRACE, {pid: 9}), {code: 'NOTHING_SELECTED'});
  await assert.rejects(convertProfiles(TRACE, {symbolFiles: ['lib.so']}), {code: 'BAD_OPTION'});
  await assert.rejects(convertProfiles(TRACE, {proguardMaps: new Blob([])}), {code: 'BAD_OPTION'});
});

test("Google's pprof opens each kind, and finds the trace's totals", needing(findProgram('go'), 'go'), () => {
  const folder = tempDir();
  cli(['profile', '--output-dir', folder], {input: TRACE, env: cleanEnv()});
  const totals = [
    ['heap_dump.3.7.libc.malloc.pb', 1, '25B'],
    ['heap_dump.3.7.libc.malloc.pb', 3, '15B'],
    ['java_heap_dump.1.7.pb', 1, '24B'],
    ['profile.1.pid.7.pb', 0, '3'],
  ];
  for (const [name, index, total] of totals) {
    const top = execFileSync('go', ['tool', 'pprof', '-top', `-sample_index=${index}`, path.join(folder, name)]);
    assert.match(String(top), new RegExp(`accounting for ${total}, 100% of ${total} total`));
  }
});
