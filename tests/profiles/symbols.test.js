import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {convertProfiles} from '../../js/index.js';
import {assertRefused} from '../cli/support.js';
import {trace} from '../support/encode.js';
import {cli, tempDir, tempFile} from '../support/run.js';
import {armElf, machO} from './binaries.js';
import {lend, withBinaries} from './lending.js';
import {BUILD_ID, compile, DEVICE_PATH, FUNCTIONS, linesIn, traceIntoLibrary} from './library.js';
import {callstacks, cleanEnv, readPprof, runProfile, sampled, splitFiles} from './support.js';

const {library, source} = compile();
const LIBRARY = fs.readFileSync(library);
const TRACE = traceIntoLibrary();
const LINES = linesIn(source);
const WITHOUT_LLVM = {PATH: tempDir()};

function folderOf(files) {
  const folder = tempDir();
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), {recursive: true});
    fs.writeFileSync(path.join(folder, name), content, {mode: 0o755});
  }
  return folder;
}

const framesAt = (build, addresses, mapping) =>
  trace(sampled(addresses.map((rel_pc) => ({name: 'raw', build, rel_pc, mapping}))));

test('llvm-symbolizer gives functions, inlined frames and lines, whatever the file is called', () => {
  const stripped = fs.readFileSync(compile({flags: ['-s']}).library);
  const folder = folderOf({
    'a/libshop.so': stripped,
    'b/"odd" $(name)\n.so': LIBRARY,
    'c.so': stripped,
    'notes.txt': 'text',
  });
  fs.symlinkSync(folder, path.join(folder, 'loop'));
  const {stacks, stderr} = runProfile(TRACE, ['--symbol-paths', `${tempDir()},${folder}`]);
  assert.deepEqual(stacks, {[LINES]: [1]});
  assert.match(stderr, /^Symbols for .*libshop.so: 2 of 2 addresses, 2 with lines, from .*odd.*\nWrote profiles to/);
});

test('without llvm-symbolizer the result is the same', async () => {
  const {stacks} = runProfile(TRACE, [], {
    ...WITHOUT_LLVM,
    PERFETTO_BINARY_PATH: `${tempDir()}:${path.dirname(library)}`,
  });
  assert.deepEqual(stacks, {[LINES]: [1]});
  assert.deepEqual((await withBinaries(TRACE, LIBRARY)).stacks, [LINES]);
});

test('without debug information the symbol table gives the functions', async () => {
  assert.deepEqual((await withBinaries(TRACE, fs.readFileSync(compile({flags: []}).library))).stacks, [FUNCTIONS]);
});

test('an llvm-symbolizer that fails is reported, and the file is read without it', () => {
  const PATH = folderOf({'llvm-symbolizer': '#!/bin/sh\nexit 3\n'});
  const {stacks, stderr} = runProfile(TRACE, ['--symbol-paths', library], {PATH});
  assert.deepEqual(stacks, {[LINES]: [1]});
  assert.match(stderr, /llvm-symbolizer failed on .*libshop.so.*status 3/);
});

test("an address that llvm-symbolizer cannot name keeps the frame's own name", () => {
  const answers = [
    {FunctionName: 'named', FileName: '', Line: 0},
    {FunctionName: '', FileName: '', Line: 0},
  ];
  const env = {SYMBOLIZER_OUTPUT: answers.map((line) => JSON.stringify({Symbol: [line]})).join('\n')};
  const {output, message} = lend(
    'run',
    {mode: 'profile', symbolize: true},
    framesAt('abcd', [1, 2]),
    [armElf('abcd', [])],
    env,
  );
  assert.deepEqual(
    [splitFiles(output)[0].stacks, message.counters],
    [{'named@??:0;raw': [1]}, {frame_without_symbol: 1}],
  );
});

test('symbolize writes packets that name the frames once appended, and then has nothing to add', () => {
  const symbolize = (input) => cli(['symbolize', '--symbol-paths', library], {input, env: cleanEnv()});
  const {status, stdout, stderr} = symbolize(TRACE);
  assert.deepEqual(
    [status, stderr],
    [0, `Symbols for ${DEVICE_PATH}: 2 of 2 addresses, 2 with lines, from ${library}\n`],
  );
  const symbolized = Buffer.concat([TRACE, stdout]);
  assert.deepEqual(runProfile(symbolized).stacks, {[LINES]: [1]});
  assert.equal(symbolize(symbolized).stdout.length, 0);
  assertRefused(cli(['symbolize', tempFile(TRACE)], {env: cleanEnv()}), /needs --symbol-paths/);
});

test('symbolize covers frames that no profile uses', () => {
  const input = trace(callstacks([{build: 'abcd', rel_pc: 8}]));
  const {output} = lend('run', {mode: 'symbolize'}, input, [armElf('abcd', [['found', 8, 4]])]);
  const address_symbols = {address: 8, lines: {function_name: 'found'}};
  assert.deepEqual(output, trace({module_symbols: {path: '/lib/libapp.so', build_id: 'abcd', address_symbols}}));
});

test('find mode looks in the usual places only', () => {
  const places = [
    'data/app/shop/base.apk!libshop.so',
    'data/app/shop/libshop.so',
    'libshop.so',
    `.build-id/00/${BUILD_ID.slice(2)}.debug`,
  ];
  for (const place of [...places, 'elsewhere/libshop.so']) {
    const env = {...WITHOUT_LLVM, PERFETTO_SYMBOLIZER_MODE: 'find', PERFETTO_BINARY_PATH: folderOf({[place]: LIBRARY})};
    assert.deepEqual(Object.keys(runProfile(TRACE, [], env).stacks), [places.includes(place) ? LINES : ';'], place);
  }
});

test('broken and mismatched binaries are skipped with a warning', () => {
  const otherBuild = fs.readFileSync(compile({buildId: 'ff'.repeat(20)}).library);
  const folder = folderOf({'libshop.so': otherBuild, 'cut.so': LIBRARY.subarray(0, 2000)});
  const {stacks, stderr} = runProfile(TRACE, ['--symbol-paths', `${folder},${folder}/absent`]);
  assert.deepEqual(stacks, {';': [1]});
  assert.match(stderr, /the symbol path .*absent does not exist/);
  assert.match(stderr, /skipped .*cut.so: it is cut short or damaged/);
  assert.match(stderr, new RegExp(`skipped .*libshop.so: it lacks the build id ${BUILD_ID}`));
  assert.match(stderr, /no file has their build id: 2/);
});

test('a chosen file that is of no use is named', async () => {
  const bigEndian = armElf('abcd', []).fill(2, 5, 6);
  const {warnings, counters} = await withBinaries(
    trace(sampled(['no id', {build: 'abcd'}])),
    'text',
    armElf('wxyz', []),
    bigEndian,
  );
  assert.deepEqual(warnings.slice(0, 4), [
    'skipped symbol file 1: it is no ELF, Mach-O or Breakpad file',
    'skipped symbol file 2: no frame that lacks symbols has its build id',
    'skipped symbol file 3: it is not little-endian',
    'no symbol file for libapp.so',
  ]);
  assert.deepEqual(counters, {frame_without_build_id: 1, frame_without_binary: 1, symbol_file_skipped: 3});
});

test('a binary of gigabytes is read only in small parts', async () => {
  let readBytes = 0;
  class HugeFile extends Blob {
    get size() {
      return 5e9;
    }
    slice(start, end) {
      readBytes += end - start;
      return super.slice(start, end);
    }
  }
  const {files} = await convertProfiles(TRACE, {symbolFiles: [new HugeFile([LIBRARY])]});
  assert.deepEqual(readPprof(Buffer.from(await files[0].blob.arrayBuffer())).stacks, {[LINES]: [1]});
  assert.ok(readBytes < 10_000, `${readBytes} bytes`);
});

test('32-bit ARM: Thumb addresses, nested functions, gaps, and a table of several chunks', async () => {
  const filler = Array.from({length: 25_000}, () => ['filler', 0x9000, 4]);
  const symbols = [['outer', 0x101, 0x20], ['inner', 0x108, 4], ...filler, ['last', 0x201, 4]];
  const {stacks, counters} = await withBinaries(
    framesAt('abcd', [0xff, 0x100, 0x104, 0x108, 0x10c, 0x120, 0x200]),
    armElf('abcd', symbols),
  );
  assert.deepEqual([stacks, counters], [['raw;outer;outer;inner;outer;raw;last'], {frame_without_symbol: 2}]);
});

test('a load bias that the recorder missed is added', async () => {
  const binary = armElf(
    'abcd',
    [
      ['unbiased', 0x10, 4],
      ['biased', 0x2010, 4],
    ],
    {loadAddress: 0x3040},
  );
  const stacksWith = async (load_bias) =>
    (await withBinaries(framesAt('abcd', [0x10], {exact_offset: 0x5020, start_offset: 0x4000, load_bias}), binary))
      .stacks;
  assert.deepEqual([await stacksWith(0), await stacksWith(0x2000)], [['biased'], ['unbiased']]);
});

test('Mach-O files are matched by UUID, and a dSYM is preferred', async () => {
  const uuid = '0123456789abcdef';
  const dsym = machO(
    uuid,
    [
      ['_first', 0x10],
      ['__Z6secondv', 0x40],
    ],
    {isDsym: true},
  );
  assert.deepEqual(
    (await withBinaries(framesAt(uuid, [0x8, 0x20, 0x30, 0x50]), machO(uuid, [['_stripped', 0]]), dsym)).stacks,
    ['raw;first;first;second()'],
  );
});

test("a Breakpad file is matched by its CODE_ID, which is its binary's build id", async () => {
  const build = Buffer.from('0102030405060708090a0b0c0d0e0f1011121314', 'hex');
  const stacksWith = async (codeId, end = '\n') => {
    const lines = [
      'MODULE Linux arm64 0403020106050807090A0B0C0D0E0F100 lib.so',
      'INFO GENERATOR x',
      `INFO CODE_ID ${codeId}`,
    ];
    return (await withBinaries(framesAt(build, [0x1a4]), [...lines, 'FUNC 1a0 10 0 real'].join(end))).stacks;
  };
  assert.deepEqual(await stacksWith(build.toString('hex').toUpperCase()), ['real']);
  assert.deepEqual(await stacksWith(build.toString('hex'), '\r\n'), ['real']);
  assert.deepEqual(await stacksWith(`${build.toString('hex')} lib.so`), ['real']);
  assert.deepEqual(await stacksWith(build.toString('hex').replace(/14$/, '15')), ['raw']);
});

test('files whose numbers round to the same double, as on Windows, are told apart', () => {
  const preload = tempFile(
    `const fs = require('node:fs');
    const {statSync} = fs;
    let count = 0n;
    fs.statSync = (name, options) => {
      const stats = statSync(name, options);
      const ino = 2n ** 62n + count++;
      return stats && Object.assign(stats, {ino: options?.bigint ? ino : Number(ino)});
    };`,
    'preload.cjs',
  );
  const folder = folderOf({'a.txt': 'text', 'b.so': LIBRARY});
  const {stacks} = runProfile(TRACE, ['--symbol-paths', folder], {
    ...WITHOUT_LLVM,
    NODE_OPTIONS: `--require=${preload}`,
  });
  assert.deepEqual(stacks, {[LINES]: [1]});
});

test('Breakpad files are matched by their module id or their name', async () => {
  const id = '0123456789ABCDEF0123456789ABCDEF0';
  const text = `MODULE Linux arm64 ${id} libapp.so\r\nFILE 0 a.cc\r\nFUNC m 1a0 10 0 app::run(int, int)\r\n1a0 4 7 0\r\nPUBLIC 200 0 exported`;
  assert.deepEqual((await withBinaries(framesAt(id, [0x1a4, 0x1b0, 0x210]), text)).stacks, [
    'app::run(int, int);raw;exported',
  ]);
  const {stacks} = runProfile(framesAt('abcd', [0x1a4]), [], {
    BREAKPAD_SYMBOL_DIR: folderOf({'61626364.breakpad': text}),
  });
  assert.deepEqual(stacks, {'app::run(int, int)': [1]});
});
