// Under the sanitizers: each allocation fails in turn, and each byte of each kind of input is damaged.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {trace} from '../support/encode.js';
import {armElf, machO} from './binaries.js';
import {lend} from './lending.js';
import {CHROME_PACKETS, EVENT_PACKETS, PERF_SCRIPT, V8_PACKETS, v8Json} from './samples.js';
import {dump, MIXED, on, sampled} from './support.js';

const UUID = '0123456789abcdef';
const BREAKPAD_ID = 'A'.repeat(33);
const BINARIES = [
  armElf('abcd', [['_Z1fv', 0, 8]]),
  machO(UUID, [['_g', 0]]),
  `MODULE a b ${BREAKPAD_ID} c\nFUNC 0 8 0 h\n`,
];
const MAP = 'A -> App:\n  int x -> a\n  1:2:void B.f():3:4 -> a\n  1:2:void g():5 -> a\n';
const FRAMES = sampled([
  ...['abcd', UUID, BREAKPAD_ID, 'none'].map((build) => ({build})),
  {name: 'App.a', line: 1},
  'App.a',
]);
const EVERYTHING = trace(
  MIXED,
  on(2, FRAMES),
  dump(400, [[1, 9, 99]], {packet: {strings: {iid: 1, str: 'own'}}}),
  {module_symbols: {path: '/lib/libapp.so', address_symbols: {address: 4, lines: {function_name: 'f'}}}},
  {deobfuscation_mapping: {obfuscated_classes: {obfuscated_name: 'View', deobfuscated_name: 'Real'}}},
);
const WITH_MAP = {mode: 'profile', proguardMaps: [{name: 'map'}]};
const WITH_BINARIES = {mode: 'profile', symbolize: true};

test('every failed allocation fails the job cleanly', () => {
  const jobs = [
    [WITH_MAP, [MAP]],
    [WITH_BINARIES, BINARIES],
    [{mode: 'list_profiles'}],
    [{mode: 'symbolize'}, BINARIES],
    [{...WITH_MAP, mode: 'deobfuscate'}, [MAP]],
  ];
  for (const [options, files] of jobs) {
    const {succeeded, failed} = lend('starve', options, EVERYTHING, files);
    assert.ok(succeeded === 0 && failed > 10, `${options.mode}: ${succeeded} succeeded, ${failed} failed`);
  }
});

test('so does each one in the other formats, kinds and inputs', () => {
  const allKinds = trace(MIXED, V8_PACKETS, CHROME_PACKETS, EVENT_PACKETS);
  const jobs = [
    [{mode: 'firefox'}, v8Json()],
    [{mode: 'firefox'}, Buffer.from(PERF_SCRIPT)],
    [{mode: 'export_profiles', format: 'speedscope', combined: true, allKinds: true}, allKinds],
    [{mode: 'export_profiles', format: 'folded', diff: [1500, 1600]}, allKinds],
  ];
  for (const [options, input] of jobs) {
    const {succeeded, failed} = lend('starve', options, input);
    assert.ok(succeeded === 0 && failed > 10, `${JSON.stringify(options)}: ${succeeded} succeeded, ${failed} failed`);
  }
});

test('a damaged binary never fails the job', () => {
  for (const binary of BINARIES)
    assert.deepEqual(lend('corrupt', WITH_BINARIES, trace(FRAMES), [binary]), {
      succeeded: 3 * binary.length,
      failed: 0,
    });
});

test('a damaged map or trace ends in a result or an error', () => {
  for (const {succeeded, failed} of [
    lend('corrupt', WITH_MAP, trace(FRAMES), [MAP]),
    lend('corrupt', {mode: 'profile'}, EVERYTHING),
  ])
    assert.ok(succeeded && failed);
});
