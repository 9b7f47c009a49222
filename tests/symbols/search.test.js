// Breakpad's lines, and what a search says of itself.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {gzipSync} from 'node:zlib';
import {convertProfiles} from '../../js/index.js';
import {armElf} from '../profiles/binaries.js';
import {withBinaries} from '../profiles/lending.js';
import {runProfile, sampled} from '../profiles/support.js';
import {trace} from '../support/encode.js';
import {tempFile} from '../support/run.js';

const ID = '0123456789ABCDEF0123456789ABCDEF0';
const BREAKPAD = `MODULE Linux arm64 ${ID} libapp.so
FILE 0 src/cart.cc
FILE 7 C:\\my code\\item.h
INLINE_ORIGIN 3 Item::cost() const
INLINE_ORIGIN 4 _RNvC4shop3tax
FUNC 100 10 0 unused
100 10 1 0
FUNC m 1a0 30 0 total(int, int)
INLINE 0 12 0 3 1a4 8 1b8 4
INLINE 1 5 7 4 1a8 4
1a0 4 11 0
1a4 4 4 7
1a8 4 30 0
1b8 4 6 7
PUBLIC 200 0 exported
`;
const FRAMES = trace(sampled([0x1a0, 0x1a4, 0x1ab, 0x1b0, 0x1b8, 0x200].map((rel_pc) => ({build: ID, rel_pc}))));

test("a Breakpad file's line and inline records are used, whatever its line ends", async () => {
  const cost = 'total(int, int)@src/cart.cc:12+Item::cost() const@C:\\my code\\item.h';
  const frames = [
    'total(int, int)@src/cart.cc:11',
    `${cost}:4`,
    `${cost}:5+shop::tax@src/cart.cc:30`,
    'total(int, int)',
    `${cost}:6`,
    'exported',
  ];
  for (const text of [BREAKPAD, `\ufeff${BREAKPAD.replaceAll('\n', '\r\n')}`]) {
    const {stacks, warnings} = await withBinaries(FRAMES, text);
    assert.deepEqual([stacks, warnings], [[frames.join(';')], []]);
  }
});

test('a record that names what the file lacks gives a warning', async () => {
  const {stacks, warnings} = await withBinaries(FRAMES, BREAKPAD.replace('INLINE_ORIGIN 4', 'INLINE_ORIGIN 9'));
  assert.match(stacks[0], /item.h:5\+\?\?@src\/cart.cc:30/);
  assert.match(warnings[0], /some of its line or inline records are damaged/);
});

test('a compressed file is named as such', async () => {
  const {warnings} = await withBinaries(FRAMES, gzipSync(BREAKPAD));
  assert.equal(warnings[0], 'skipped symbol file 1: it is compressed; unpack it first');
});

test('records that overlap without end cost only the lines', async () => {
  const text = BREAKPAD.replace('1a0 4 11 0\n', '1a0 30 11 0\n'.repeat(5000));
  const {report} = await convertProfiles(FRAMES, {symbolFiles: [new Blob([text])]});
  const [{named, withLines, problem}] = report.symbols;
  assert.deepEqual([named, withLines, problem], [6, 0, 'too many of its records cover the same addresses']);
});

const MAPPINGS = trace(
  sampled([
    {path: '/lib/served.so', build: 'abcd', rel_pc: 8},
    {path: '/lib/served.so', build: 'abcd', rel_pc: 64},
    {path: '/lib/stale.so', build: 'efgh'},
    {path: '/lib/absent.so', build: 'ijkl'},
    {path: '/lib/bare.so'},
  ]),
);
const SERVED = armElf('abcd', [['found', 8, 4]]);

test('the report says which file served which mapping, and progress says how far the search is', async () => {
  const activities = [];
  const {report} = await convertProfiles(MAPPINGS, {
    symbolFiles: [new File([SERVED], 'app.debug')],
    onProgress: ({activity}) => activities.push(activity),
  });
  const none = {addresses: 1, named: 0, withLines: 0};
  assert.deepEqual(report.symbols, [
    {path: '/lib/served.so', buildId: '61626364', addresses: 2, named: 1, withLines: 0, file: 'app.debug'},
    {path: '/lib/stale.so', buildId: '65666768', ...none, problem: 'no file has its build id'},
    {path: '/lib/absent.so', buildId: '696a6b6c', ...none, problem: 'no file has its build id'},
    {path: '/lib/bare.so', buildId: '', ...none, problem: 'the trace has no build id for it'},
  ]);
  assert.ok(activities.includes('Listing symbol files') && activities.includes('Symbolizing mappings: 1 of 4'));
  assert.equal(activities.at(-1), undefined);
});

test('the command prints the same', () => {
  const [served, stale] = [tempFile(SERVED, 'app.debug'), tempFile(armElf('wxyz', []), 'stale.so')];
  const {stderr} = runProfile(MAPPINGS, ['--symbol-paths', `${served},${stale}`], {PATH: ''});
  assert.deepEqual(stderr.match(/^Symbols .*/gm), [
    `Symbols for /lib/served.so: 1 of 2 addresses, 0 with lines, from ${served}`,
    'Symbols for /lib/stale.so: none, as the file of its name has another build id (it needs 65666768)',
    'Symbols for /lib/absent.so: none, as no file has its build id (it needs 696a6b6c)',
    'Symbols for /lib/bare.so: none, as the trace has no build id for it',
  ]);
});
