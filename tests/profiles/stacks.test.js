// CPU samples, and how any profile's frames are resolved and named.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {trace} from '../support/encode.js';
import {callstacks, cpuSample, profilesOf, sampled} from './support.js';

const stackNames = async (input, options) => Object.keys((await profilesOf(input, options)).stacks);

test('CPU samples are counted by process and stack, and losses are totalled', async () => {
  const skipped = ['READ_STAGE', 'UNWIND_STAGE', 'UNWIND_ENQUEUE', 'NOT_IN_SCOPE'];
  const input = trace(
    callstacks(['a', 'b'], ['a'], []),
    [cpuSample(1), cpuSample(1, {tid: 9, unwind_error: 1}), cpuSample(2), cpuSample(2, {pid: 8})],
    [cpuSample(3), cpuSample(4, {pid: 9}), cpuSample(1, {producer_event: {}})],
    [3, 0, 3].map((cpu) => cpuSample(1, {cpu, kernel_records_lost: 5})),
    skipped.map((reason) => cpuSample(undefined, {sample_skipped_reason: `PROFILER_SKIP_${reason}`})),
  );
  const {files, counters, warnings} = await profilesOf(input);
  assert.deepEqual(
    files.map(({name, types, stacks}) => [name, types, stacks]),
    [
      ['profile.1.pid.7.pb', ['samples/count'], {'a;b': [2], a: [1]}],
      ['profile.2.pid.8.pb', ['samples/count'], {a: [1]}],
    ],
  );
  assert.deepEqual(counters, {
    profile_sample_unresolved: 2,
    perf_records_lost: 15,
    perf_sample_not_unwound: 2,
    perf_sample_overload: 1,
  });
  assert.equal(warnings[0], 'the kernel lost records: 5 on CPU 0, 10 on CPU 3');
});

test('a callstack that failed resolves once its frame has arrived, and a clear forgets it', async () => {
  const input = trace(
    {incremental_state_cleared: true, interned_data: {callstacks: {iid: 1, frame_ids: 1}}},
    [cpuSample(1), cpuSample(1)],
    {interned_data: {frames: {iid: 1, function_name_id: 1}, function_names: {iid: 1, str: 'late'}}, ...cpuSample(1)},
    {incremental_state_cleared: true, ...cpuSample(1)},
  );
  const {stacks, counters} = await profilesOf(input);
  assert.deepEqual([stacks, counters], [{late: [1]}, {profile_sample_unresolved: 3}]);
});

test('mappings have their name, build id and range', async () => {
  const textId = '0123456789ABCDEF0123456789ABCDEF0';
  const mapping = {start: 4096, end: 8192, exact_offset: 512};
  const interned = callstacks([
    {name: 'a', build: Buffer.from([0x0a, 0xff]), mapping},
    {name: 'b', build: textId},
    'c',
  ]);
  interned.interned_data.mapping_paths.push({iid: 50, str: '/rooted'});
  interned.interned_data.mappings[2].path_string_ids = [50, 99, 1];
  assert.deepEqual((await profilesOf(trace(interned, cpuSample(1)))).files[0].mappings, [
    {name: '/lib/libapp.so', build: '0aff', start: 4096, end: 8192, offset: 512},
    {name: '/lib/libapp.so', build: textId, start: 0, end: 0, offset: 0},
    {name: '/rooted', build: '', start: 0, end: 0, offset: 0},
  ]);
});

test('only C++ names are demangled, and the raw name is kept beside', async () => {
  const deepest = `_Z1f${'P'.repeat(5000)}i`;
  const names = ['_ZN3app4drawEi', 'f', '_Znonsense', deepest];
  const {files, stacks} = await profilesOf(trace(sampled([...names, {name: 'own', file: 'a.c', line: 3}])));
  assert.deepEqual(Object.keys(stacks), [`app::draw(int);f;_Znonsense;${deepest};own@a.c:3`]);
  assert.deepEqual(files[0].systemNames, [...names, 'own']);
});

test('module symbols apply wherever they stand; the later wins, and a nameless one is skipped', async () => {
  const symbols = (address, lines, build_id = 'id') => ({
    module_symbols: {path: '/lib/libapp.so', build_id, address_symbols: {address, lines}},
  });
  const frames = [1, 2, 3, 4].map((rel_pc) => ({name: `raw${rel_pc}`, build: 'id', rel_pc}));
  const input = trace(
    symbols(1, [
      {function_name: 'inner', source_file_name: 'a.h', line_number: 2},
      {function_name: 'outer', line_number: 9},
    ]),
    symbols(2, {function_name: 'replaced'}),
    sampled(frames),
    symbols(2, {function_name: 'later'}),
    symbols(3, {function_name: '', source_file_name: '??'}),
    symbols(4, {function_name: 'another build'}, 'other'),
  );
  assert.deepEqual(await stackNames(input), ['outer+inner@a.h:2;later;raw3;raw4']);
});

test("ART's frames are tagged by how they ran", async () => {
  const art = (name) => ({name, path: '/apex/lib64/libart.so'});
  const stack = [
    [art('start'), 'start'],
    [{name: 'A.a', path: '/app/base.apk'}, 'A.a [interp]'],
    [art('nterp_helper'), 'nterp_helper [common-frame-interp]'],
    [art('start'), 'start [common-frame]'],
    [{name: 'B.b', path: '/memfd:jit-cache (deleted)'}, 'B.b [jit]'],
    [{name: 'C.c', path: '/system/boot.oat'}, 'C.c [aot]'],
    [{name: '', path: '/system/boot.oat'}, ''],
    [{name: 'art_jni_trampoline', path: '/system/boot.oat'}, 'art_jni_trampoline [common-frame]'],
    [art('Thread_sleep'), 'Thread_sleep'],
    [{name: 'native', path: '/app/base.apk!libx.so'}, 'native'],
  ];
  const input = trace(sampled(stack.map(([frame]) => frame)));
  assert.deepEqual(await stackNames(input), [stack.map(([, name]) => name).join(';')]);
  assert.deepEqual(await stackNames(input, {annotations: false}), [stack.map(([{name}]) => name).join(';')]);
});
