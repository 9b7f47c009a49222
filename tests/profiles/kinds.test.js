// V8's profiles, Chrome's sampler, the callstacks of track events, and perf script.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {gzipSync} from 'node:zlib';
import {convertProfiles, listProfiles} from '../../js/index.js';
import {findProgram} from '../../tools/chromium.js';
import {trace} from '../support/encode.js';
import {needing} from '../support/optional.js';
import {cli, runEverywhere, tempDir, tempFile} from '../support/run.js';
import * as samples from './samples.js';
import {cleanEnv, MIXED, readPprof, runProfile} from './support.js';

const {exported, PERF_SCRIPT, PERF_SCRIPT_FOLDED, V8_EVENTS, V8_FOLDED, v8Json} = samples;
const NEW_KINDS = [samples.V8_PACKETS, samples.CHROME_PACKETS, samples.EVENT_PACKETS];
const withGo = needing(findProgram('go'), 'go');
const pprofTop = (...args) => String(execFileSync('go', ['tool', 'pprof', '-top', ...args]));

async function foldedEverywhere(input, options) {
  const {output, report, error} = await runEverywhere(Buffer.from(input), {
    mode: 'export_profiles',
    format: 'folded',
    ...options,
  });
  assert.ifError(error);
  return {stacks: samples.readFolded(String(output).replace(/\{"name":.*?\}\}/g, '')), ...report};
}

test("V8's profile is the same from JSON and from protobuf", async () => {
  for (const input of [v8Json(), trace(samples.V8_PACKETS)]) {
    const {stacks, warnings} = await foldedEverywhere(input, {kind: 'v8'});
    assert.deepEqual([stacks, warnings], [V8_FOLDED, []]);
  }
  const url = 'https://example.com/app.js';
  assert.deepEqual(runProfile(v8Json()).files['v8_profile.1.pid.10.pb'].stacks[`main@${url}:1;draw@${url}:10`], [3]);
});

test('V8 profiles are told apart by process and id, and an id may be used again', async () => {
  const other = [{id: 1}, {id: 2, parent: 1, callFrame: {functionName: 'other'}}];
  const second = (fields, ts) => [
    {name: 'Profile', tid: 13, ts, ...fields},
    {name: 'ProfileChunk', tid: 12, ts: ts + 1, data: {cpuProfile: {nodes: other, samples: [2]}}, ...fields},
  ];
  const input = v8Json([...V8_EVENTS, ...second({id: '0x2'}, 1150), ...second({pid: 9}, 1150), ...second({}, 1300)]);
  assert.deepEqual(await exported(input), {
    'v8_profile.1.pid.9.folded': {other: 1},
    'v8_profile.2.pid.10.folded': {...V8_FOLDED, other: 2},
  });
});

test('V8 samples whose nodes were lost are counted as dropped', async () => {
  const nodes = [{id: 1}, {id: 5, parent: 1, callFrame: {functionName: 'late'}}, {id: 6, parent: 6}];
  const chunk = {name: 'ProfileChunk', tid: 12, ts: 1300, data: {cpuProfile: {nodes, samples: [5, 6]}}};
  const {stacks, counters} = await foldedEverywhere(v8Json([V8_EVENTS[2], chunk]));
  assert.deepEqual([stacks, counters], [{late: 1}, {profile_sample_unresolved: 4}]);
});

test("Chrome's samples and the callstacks of track events are kinds of their own", async () => {
  const input = trace(NEW_KINDS);
  assert.deepEqual((await foldedEverywhere(input, {kind: 'chrome'})).stacks, samples.CHROME_FOLDED);
  assert.deepEqual((await foldedEverywhere(input, {kind: 'track-event'})).stacks, {'start;push': 64, 'start;grow': 4});
  const {types, stacks} = runProfile(input, ['--track-event']).files['track_event_profile.1.pid.30.pb'];
  assert.deepEqual(types, ['samples/count', 'weight/count']);
  assert.deepEqual(stacks, {'start;push': [1, 64], 'start@a.rs:3;grow': [2, 4]});
});

test('the new kinds are written when asked for, or when the trace has no other', async () => {
  const names = ['chrome_profile.1.pid.20.pb', 'track_event_profile.1.pid.30.pb', 'v8_profile.1.pid.10.pb'];
  const usual = Object.keys(runProfile(trace(MIXED)).files);
  const both = trace(MIXED, NEW_KINDS);
  assert.deepEqual(Object.keys(runProfile(trace(NEW_KINDS)).files), names);
  assert.deepEqual(Object.keys(runProfile(both).files), usual);
  assert.deepEqual(Object.keys(runProfile(both, ['--from', '@0']).files), usual);
  assert.deepEqual(Object.keys(runProfile(both, ['--all-kinds']).files), [...usual, ...names].sort());
  assert.deepEqual((await convertProfiles(trace(NEW_KINDS))).files.map(({name}) => name).sort(), names);
  await assert.rejects(
    convertProfiles(trace(NEW_KINDS), {kind: 'perf'}),
    /holds: v8 of pid 10; chrome of pid 20; track-event/,
  );
  const listed = await listProfiles(both, {allKinds: true});
  assert.deepEqual(listed.slice(0, -3), await listProfiles(both));
  assert.deepEqual(
    listed.slice(-3).map(({kind, pid, time}) => [kind, pid, time]),
    [
      ['v8', 10, 1_010_000n],
      ['chrome', 20, 2_010_000n],
      ['track-event', 30, 3_000_000n],
    ],
  );
});

test('perf script gives the same profile however it was saved', async () => {
  const variants = [
    PERF_SCRIPT,
    `\ufeff${PERF_SCRIPT.replaceAll('\n', '\r\n')}`,
    PERF_SCRIPT.replaceAll('\t', '    '),
    PERF_SCRIPT.replaceAll(/\[00\d\]|250000/g, ''),
    `${PERF_SCRIPT.trimEnd()}\n`,
    gzipSync(PERF_SCRIPT),
  ];
  for (const text of variants) {
    const {stacks, warnings} = await foldedEverywhere(text);
    assert.deepEqual([stacks, warnings], [PERF_SCRIPT_FOLDED, []]);
  }
  const {files} = await convertProfiles(Buffer.from(PERF_SCRIPT));
  assert.deepEqual(
    files.map(({name, processName, time}) => [name, processName, time]),
    [['profile.1.pid.40.pb', 'app', 5_000_001_000n]],
  );
  const {mappings} = readPprof(Buffer.from(await files[0].blob.arrayBuffer()));
  assert.deepEqual(
    mappings.map(({name}) => name),
    ['/usr/bin/app', '/opt/my app/bin (deleted)', '/usr/lib/libz.so'],
  );
});

test('perf script may have no call chains, and says what it leaves out', async () => {
  const text = `a banner
             :-1    -1 [002]  1.000001:          1 cycles:  ffffffff8100 idle+0x1 ([kernel.kallsyms])
             app     7 [002]  1.000002:          1 cycles:      559341c1 spin+0x16 (/app)
             app     7 [002]  1.000003:          1 instructions:      559341c1 spin+0x16 (/app)
             app     7 [002]  1.000004: PERF_RECORD_EXIT(7:7):(1:1)
             app     7 [002]  1.000005:          1 cycles:
`;
  const {stacks, counters} = await foldedEverywhere(text);
  assert.deepEqual(stacks, {idle: 1, spin: 1});
  assert.deepEqual(counters, {perf_script_line_skipped: 1, perf_script_other_event: 1, perf_script_sample_empty: 1});
  assert.match((await foldedEverywhere(PERF_SCRIPT.slice(0, -20))).warnings.join(), /cut short/);
});

test('a piped trace needs its kind to be named, but piped text does not', () => {
  const run = (input, ...args) => cli(['profile', '--output-dir', tempDir(), ...args], {input, env: cleanEnv()});
  assert.deepEqual([run(PERF_SCRIPT).status, run(v8Json()).status, run(trace(NEW_KINDS), '--v8').status], [0, 0, 0]);
  assert.match(run(trace(NEW_KINDS)).stderr, /holds no profile.*read twice.*--all-kinds/);
});

test("Google's pprof opens each new kind, and finds its total", withGo, () => {
  const folder = tempDir();
  for (const input of [trace(NEW_KINDS), PERF_SCRIPT])
    cli(['profile', '--output-dir', folder, tempFile(input)], {env: cleanEnv()});
  const totals = {
    'v8_profile.1.pid.10': 5,
    'chrome_profile.1.pid.20': 3,
    'track_event_profile.1.pid.30': 68,
    'profile.1.pid.40': 3,
  };
  for (const [name, total] of Object.entries(totals))
    assert.match(
      pprofTop(path.join(folder, `${name}.pb`)),
      new RegExp(`accounting for ${total}, 100% of ${total} total`),
    );
});

test("in a trace that Node records, pprof's hottest function is the one that spins", withGo, () => {
  const folder = tempDir();
  // It spins until the sampler has surely had its turns, however busy the machine is.
  const script = `function spinInTest() {
      let sum = 0;
      while (process.cpuUsage().user < 700_000) for (let index = 0; index < 3e6; index++) sum = (sum + index) % 7;
      return sum;
    }
    spinInTest();`;
  const flags = ['--trace-event-categories', 'disabled-by-default-v8.cpu_profiler', '--cpu-prof'];
  execFileSync(process.execPath, [...flags, tempFile(script, 'spin.cjs')], {cwd: folder});
  const {status, stderr} = cli(['profile', '--output-dir', 'out', 'node_trace.1.log'], {cwd: folder, env: cleanEnv()});
  assert.equal(status, 0, stderr);
  const [name] = fs.readdirSync(path.join(folder, 'out'));
  assert.match(pprofTop(path.join(folder, 'out', name)), /cum%\n.* spinInTest\n/);
});
