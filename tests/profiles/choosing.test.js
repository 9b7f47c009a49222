// Choosing by process and time, combining processes, the difference of two dumps, and the formats besides pprof.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import path from 'node:path';
import {test} from 'node:test';
import {convertProfiles} from '../../js/index.js';
import {findProgram} from '../../tools/chromium.js';
import {assertRefused} from '../cli/support.js';
import {trace} from '../support/encode.js';
import {needing} from '../support/optional.js';
import {cli, runEverywhere, tempDir} from '../support/run.js';
import {exported, v8Json} from './samples.js';
import {
  callstacks,
  cleanEnv,
  clocks,
  cpuSample,
  dump,
  heapGraph,
  MIXED,
  MIXED_STACKS,
  runProfile,
  sampled,
  splitFiles,
} from './support.js';

const TRACE = trace(MIXED);
const SYSTEM = trace(
  {
    process_tree: {
      processes: [
        {pid: 7, ppid: 1, cmdline: 'app'},
        {pid: 8, ppid: 1, cmdline: '/bin/daemon'},
      ],
      threads: {tid: 70, tgid: 7, name: 'render'},
    },
  },
  callstacks(['main', 'load'], ['main', 'draw']),
  [
    [1000, 1, 7, 70],
    [2000, 2, 7, 70],
    [3000, 2, 7, 71],
    [4000, 2, 8, 80],
    [5000, 2, 7, 70],
  ].map(([timestamp, stack, pid, tid]) => ({timestamp, ...cpuSample(stack, {pid, tid})})),
);

const column = (stacks, index) =>
  Object.fromEntries(
    Object.entries(stacks).flatMap(([stack, values]) => (values.at(index) ? [[stack, values.at(index)]] : [])),
  );

test('speedscope and folded stacks have the values of pprof, for each kind', async () => {
  const inPprof = Object.values(await exported(TRACE, {format: 'pprof'}));
  const inSpeedscope = Object.values(await exported(TRACE, {format: 'speedscope'}));
  assert.equal(inPprof.length, 7);
  assert.deepEqual(
    Object.values(await exported(TRACE)),
    inPprof.map((stacks) => column(stacks, -1)),
  );
  assert.deepEqual(
    Object.values(await exported(TRACE, {value: 'count'})),
    inPprof.map((stacks) => column(stacks, 0)),
  );
  assert.deepEqual(
    inSpeedscope.map(Object.values),
    inPprof.map((stacks) => Object.values(stacks)[0].map((_, index) => column(stacks, index))),
  );
  for (const format of ['speedscope', 'folded'])
    assert.ifError((await runEverywhere(TRACE, {mode: 'export_profiles', format})).error);
});

test("the full mode's pprof files are those of the viewer's mode", async () => {
  const basic = await runEverywhere(TRACE, {mode: 'profile'});
  const full = async (options) => (await runEverywhere(TRACE, {mode: 'export_profiles', ...options})).output;
  assert.deepEqual([await full({}), await full({memory: 1})], [basic.output, basic.output]);
  // Through the timeline, CPU samples come in time order.
  const contentOf = (output) => splitFiles(output).map(({name, profile, stacks}) => [name, profile, stacks]);
  assert.deepEqual(contentOf(await full({allKinds: true, memory: 1})), contentOf(basic.output));
});

test('inlined functions are frames, and a name cannot break a line of folded stacks', async () => {
  const lines = [{function_name: 'inner'}, {function_name: 'outer'}];
  const input = trace(sampled(['a;b\nc "d"', {rel_pc: 4}]), {
    module_symbols: {path: '/lib/libapp.so', address_symbols: {address: 4, lines}},
  });
  assert.deepEqual(await exported(input), {'profile.1.pid.7.folded': {'a:b c "d";outer;inner': 1}});
  assert.deepEqual(await exported(input, {format: 'speedscope'}), {
    'profile.1.pid.7.speedscope.json': {samples: {'a;b\nc "d";outer;inner': 1}},
  });
});

test('a process is chosen by name, and a span counts from the first sample where there is no event', async () => {
  assert.deepEqual(await exported(SYSTEM, {process: 'daemon'}), {'profile.1.pid.8.folded': {'main;draw': 1}});
  assert.deepEqual(await exported(SYSTEM, {from: '1us', to: '2us'}), {'profile.1.pid.7.folded': {'main;draw': 2}});
  assert.deepEqual(runProfile(SYSTEM, ['--process', 'app', '--to', '@2000']).stacks, {
    'main;load': [1],
    'main;draw': [1],
  });
  await assert.rejects(exported(SYSTEM, {process: 'none'}), /no process is called "none"/);
  await assert.rejects(exported(SYSTEM, {from: '1s'}), /no profile matches. The trace holds: perf of pid 7 app/);
});

test("a span takes V8's samples by their own times, and dumps by theirs", async () => {
  assert.deepEqual(Object.values(await exported(v8Json(), {from: '20us', to: '30us'})), [{'main;draw': 2}]);
  const dumps = await exported(TRACE, {format: 'pprof', process: 'com.example.app', from: '@1150', to: '@1500'});
  assert.deepEqual(Object.values(dumps), [...MIXED_STACKS.dumps.slice(1), MIXED_STACKS.graphs[0]]);
});

test('a combined profile has the process and thread at the root', async () => {
  assert.deepEqual(await exported(SYSTEM, {combined: true}), {
    'profile.combined.folded': {
      'app (pid 7);render (tid 70);main;load': 1,
      'app (pid 7);render (tid 70);main;draw': 2,
      'app (pid 7);(tid 71);main;draw': 1,
      '/bin/daemon (pid 8);(tid 80);main;draw': 1,
    },
  });
  const {files} = await convertProfiles(TRACE, {combined: true});
  assert.deepEqual(
    files.map(({name, pid}) => [name, pid]),
    [['profile.combined.pb', 0]],
  );
  assert.ifError((await runEverywhere(SYSTEM, {mode: 'export_profiles', combined: true})).error);
});

test("Google's pprof selects by the labels of a combined profile", needing(findProgram('go'), 'go'), () => {
  const folder = tempDir();
  cli(['profile', '--combined', '--output-dir', folder], {input: SYSTEM, env: cleanEnv()});
  for (const [label, count] of Object.entries({'process=app': 4, 'thread=render': 3, 'pid=8': 1, 'tid=71': 1})) {
    const top = execFileSync(
      'go',
      ['tool', 'pprof', '-top', `-tagfocus=${label}`, path.join(folder, 'profile.combined.pb')],
      {stdio: 'pipe'},
    );
    assert.match(String(top), new RegExp(`accounting for ${count}, .* of 5 total`));
  }
});

test('a difference holds what was allocated and not freed between two dumps', async () => {
  const input = trace(
    clocks(),
    callstacks(['leak'], ['churn'], ['shrink'], ['old']),
    dump(100, [
      [1, 1, 10],
      [2, 1, 10],
      [3, 2, 20],
      [4, 1, 5],
    ]),
    dump(200, [
      [1, 2, 30],
      [2, 3, 30, 2, 20],
    ]),
    dump(200, [[1, 1, 7]], {heap_name: 'pool'}),
    dump(300, [
      [1, 3, 70],
      [3, 2, 20, 1, 10],
    ]),
    dump(400, [[1, 9, 900]]),
    dump(300, [[1, 1, 1]], {pid: 8}),
  );
  const {files} = runProfile(input, ['--diff', '100,300']);
  assert.deepEqual(Object.keys(files), ['heap_diff.1.7.libc.malloc.pb', 'heap_diff.2.7.pool.pb']);
  assert.deepEqual(
    Object.values(files).map(({stacks}) => stacks),
    [{leak: [2, 60, 2, 60], churn: [2, 20, 0, 0]}, {leak: [1, 7, 1, 7]}],
  );
  await assert.rejects(exported(input, {diff: [100n, 301n]}), /no profile matches.* at 100, 200, 300, 400/);
});

test('the difference of two heap graphs holds what each path of classes has gained', async () => {
  const input = trace(
    heapGraph({1: ['App', 16, 2, 3], 2: ['View', 8], 3: ['Gone', 4]}, [1], {timestamp: 10}),
    heapGraph({1: ['App', 16, 2, 3, 4], 2: ['View', 8], 3: ['View', 8], 4: ['Cache', 32, 5], 5: ['View', 8]}, [1], {
      timestamp: 20,
    }),
  );
  const root = 'App [ROOT_JNI_GLOBAL]';
  assert.deepEqual(await exported(input, {diff: [10, 20]}), {
    'java_heap_diff.1.7.folded': {[`${root};View`]: 8, [`${root};Cache`]: 32, [`${root};Cache;View`]: 8},
  });
  assert.ifError((await runEverywhere(input, {mode: 'export_profiles', diff: [10, 20]})).error);
});

test('options that do not go together are refused', () => {
  for (const [args, message] of [
    [['--diff', '2,1'], /--diff must be the times of two dumps/],
    [['--diff', '1'], /--diff must be the times of two dumps/],
    [['--diff', '1,2', '--perf'], /--diff must be used for heap dumps/],
    [['--combined', '--alloc'], /--combined must be used for CPU samples/],
    [['--value', 'size'], /--value must be used with the format folded/],
    [['--format', 'svg'], /--format must be/],
  ])
    assertRefused(cli(['profile', ...args], {input: TRACE, env: cleanEnv()}), message);
});
