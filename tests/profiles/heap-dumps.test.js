import assert from 'node:assert/strict';
import {test} from 'node:test';
import {trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';
import {callstacks, clocks, dump, MIXED, MIXED_STACKS, on, profilesOf, runProfile} from './support.js';

const START = [clocks(), callstacks(['main', 'a'], ['main', 'b'])];
const stacksOf = ({files}) => files.map(({stacks}) => stacks);

test('each dump holds the totals so far, also of stacks that it does not repeat', async () => {
  const {files, warnings} = await profilesOf(trace(MIXED), {kind: 'alloc', pid: 7});
  assert.deepEqual(stacksOf({files}), MIXED_STACKS.dumps);
  assert.deepEqual(
    files.map(({name}) => name),
    [1, 2, 3].map((number) => `heap_dump.${number}.7.libc.malloc.pb`),
  );
  assert.deepEqual(files[0].profile, {
    kind: 'alloc',
    pid: 7,
    time: '1100',
    processName: 'com.example.app',
    heap: 'libc.malloc',
  });
  assert.deepEqual(warnings, []);
});

test('heaps are apart, and each has its sample types', async () => {
  const heaps = ['libc.malloc', 'com.android.art', ''];
  const dumps = heaps.map((heap_name, index) => dump(10, [[1, 3 + index, 30, 1, 10]], {heap_name}));
  const {files} = await profilesOf(trace(START, dumps));
  const byHeap = Object.fromEntries(
    files.map(({profile, types, stacks}) => [profile.heap, [types.join(), stacks['main;a']]]),
  );
  assert.deepEqual(byHeap, {
    'libc.malloc': [
      'Total malloc count/count,Total malloc size/bytes,Unreleased malloc count/count,Unreleased malloc size/bytes',
      [3, 30, 2, 20],
    ],
    'com.android.art': ['Total allocation count/count,Total allocation size/bytes', [4, 30]],
    unknown: ['Total count/count,Total size/bytes,Unreleased count/count,Unreleased size/bytes', [5, 30, 4, 20]],
  });
});

test('a dump that changes nothing gives no file, and a total that falls is ignored', async () => {
  const result = await profilesOf(trace(START, dump(10, [[1, 2, 20]]), dump(20, [[1, 2, 20]]), dump(30, [[1, 3, 5]])));
  assert.deepEqual(stacksOf(result), [{'main;a': [2, 20, 2, 20]}]);
  assert.deepEqual(result.counters, {heap_total_fell: 1});
});

test('two ids for one stack, two sequences and a cleared state are all separate series', async () => {
  const twice = callstacks(['f'], ['f']);
  const input = trace(
    clocks(),
    on(1, [
      twice,
      dump(10, [
        [1, 1, 100],
        [2, 1, 10],
      ]),
    ]),
    on(2, [twice, dump(10, [[1, 1, 1]])]),
    on(1, [twice, dump(20, [[1, 1, 7]])]),
  );
  assert.deepEqual(stacksOf(await profilesOf(input)), [{f: [3, 111, 3, 111]}, {f: [4, 118, 4, 118]}]);
});

test('a peak may fall, and its count is trusted only from newer producers', async () => {
  const peak = (self_max) => [{callstack_id: 1, self_max, self_max_count: 4}];
  const newer = {orig_sampling_interval_bytes: 1};
  const input = trace(START, dump(10, peak(90), newer), dump(20, peak(60), newer), dump(10, peak(50), {pid: 8}));
  assert.deepEqual(
    stacksOf(await profilesOf(input)).map((stacks) => stacks['main;a']),
    [
      [4, 90, 4, 90],
      [4, 60, 4, 60],
      [0, 50, 0, 50],
    ],
  );
});

test('callstacks and the clock may come after the samples that need them', async () => {
  const {interned_data} = callstacks(['late']);
  const input = trace(
    {incremental_state_cleared: true},
    dump(10, [[1, 1, 8]], {packet: {continued: true}}),
    {interned_data, ...dump(10, [])},
    clocks(5),
  );
  const {files, warnings} = await profilesOf(input);
  assert.deepEqual(
    [files.length, files[0].stacks, files[0].profile.time, warnings],
    [1, {late: [1, 8, 1, 8]}, '15', []],
  );
});

test("Android 10's tables come before the sequence's, and last for one dump", async () => {
  const packet = {
    strings: [
      {iid: 1, str: 'old'},
      {iid: 2, str: 'libold.so'},
    ],
    mappings: {iid: 1, path_string_ids: 2},
    frames: {iid: 1, function_name_id: 1, mapping_id: 1},
  };
  const input = trace(clocks(), callstacks(['new']), dump(10, [[1, 1, 8]], {packet}), dump(20, [[1, 1, 2]]));
  const {files} = await profilesOf(input);
  assert.deepEqual(stacksOf({files}), [{old: [1, 8, 1, 8]}, {old: [1, 8, 1, 8], new: [1, 2, 1, 2]}]);
  assert.equal(files[0].mappings[0].name, '/libold.so');
});

test('incomplete dumps are written, and each trouble is told once', async () => {
  const troubles = {buffer_corrupted: true, client_error: 'CLIENT_ERROR_HIT_TIMEOUT'};
  const input = trace(
    callstacks(['f']),
    dump(
      10,
      [
        [1, 1, 8],
        [9, 1, 8],
      ],
      {...troubles, packet: {index: 0}},
    ),
    dump(10, [], {pid: 8, rejected_concurrent: true, packet: {index: 1}}),
    dump(20, [[1, 2, 9]], {...troubles, packet: {index: 5, continued: true}}),
  );
  const {files, warnings, counters} = await profilesOf(input);
  assert.deepEqual(stacksOf({files}), [{f: [1, 8, 1, 8]}, {f: [2, 9, 2, 9]}]);
  assert.deepEqual(warnings.slice(0, 3), [
    'the heap profile of pid 7 ended early: its buffer was corrupt',
    'the heap profile of pid 7 ended early: its buffer was full',
    'the heap profile of pid 8 was rejected: the process was already being profiled',
  ]);
  assert.deepEqual(counters, {
    profile_sample_unresolved: 1,
    heap_profile_interrupted: 3,
    heap_dump_gap: 1,
    heap_dump_unfinished: 1,
    profile_time_unconverted: 2,
  });
  const {error} = await runEverywhere(input, {mode: 'profile', pid: 8});
  assert.match(error.message, /no profile matches.*alloc of pid 7.*pid 8 was rejected/);
});

test('a dump of many steps gives the same files when its changes spill to storage', async () => {
  const count = 20_000;
  const interned = callstacks(['f']);
  interned.interned_data.callstacks = Array.from({length: count}, (_, index) => ({iid: index + 1, frame_ids: 1}));
  const samples = (size) => Array.from({length: count}, (_, index) => [index + 1, 1, size]);
  const input = trace(clocks(), interned, dump(10, samples(2)), dump(20, samples(3)));
  const expected = [2, 3].map((size) => ({f: [count, count * size, count, count * size]}));
  assert.deepEqual(stacksOf(await profilesOf(input, {memory: 1})), expected);
});

test('dumps are chosen by heap and time, and a time without a dump is named', async () => {
  const result = await profilesOf(trace(MIXED), {heap: 'libc.malloc', pid: 7, timestamps: ['1300', 1100, 5]});
  assert.deepEqual(stacksOf(result), [MIXED_STACKS.dumps[0], MIXED_STACKS.dumps[2]]);
  assert.deepEqual(result.warnings, ['there is no dump at 5']);
});

test('the error for no match lists what the trace holds, briefly', async () => {
  const messageFor = async (input, options) =>
    (await runEverywhere(input, {mode: 'profile', ...options})).error.message;
  assert.equal(
    await messageFor(trace(MIXED), {pid: 9}),
    'no profile matches. The trace holds: alloc of pid 7 com.example.app, heap libc.malloc, at 1100, 1200, 1300; ' +
      'alloc of pid 8, heap libc.malloc, at 1200; java-heap of pid 7 com.example.app, at 1500, 1600; perf of pid 7 com.example.app',
  );
  const many = Array.from({length: 100}, (_, index) => [
    dump(index + 1, [[1, index + 1, 1]]),
    dump(1, [[1, 1, 1]], {pid: 100 + index}),
  ]);
  assert.match(
    await messageFor(trace(START, many), {kind: 'perf'}),
    /at 1, 2, 3, 4, 5, 6, 7, 8, 9, \.\.\., 100; .*; \d+ more$/,
  );
  assert.match(await messageFor(trace(START)), /^the trace holds no profile/);
  assert.match(await messageFor(trace(START), {timestamps: ['1.5']}), /option timestamps must be/);
  assert.match(await messageFor(trace(START), {pid: -1}), /option pid must be/);
});

test('a heap name stays within one file name', () => {
  const names = ['../../x', 'a\\b:c\n\0d', Buffer.from([0x61, 0xff]), 'é'.repeat(200)];
  const dumps = names.map((heap_name) => dump(10, [[1, 1, 1]], {heap_name}));
  const written = Object.keys(runProfile(trace(START, dumps)).files).map((name) => name.slice('heap_dump.1.7.'.length));
  assert.deepEqual(written, ['.._.._x.pb', 'a_b_c__d.pb', 'a_.pb', `${'é'.repeat(64)}.pb`]);
});
