// Functions, inlined frames, files and lines are those of llvm-symbolizer, natively, in Node and in Chromium.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import {test} from 'node:test';
import {convertProfiles, setAssets} from '../../js/index.js';
import {withBinaries} from '../profiles/lending.js';
import {readPprof, runProfile} from '../profiles/support.js';
import {needing} from '../support/optional.js';
import {tempFile} from '../support/run.js';
import {openPage} from '../support/worker.js';
import {compileCpp, compileRust, plainName, run, sampledAllOver} from './programs.js';

const WITH_RUST = needing(!spawnSync('rustc', ['--version']).error, 'rustc');
const page = await openPage({});
const loaded = [];
page.context().on('request', (request) => loaded.push(request.url()));

function assertSameStacks(actual, expected) {
  const found = new Map(actual.map((stack) => [stack.split(';')[0], plainName(stack)]));
  assert.equal(found.size, expected.length);
  for (const stack of expected) assert.equal(found.get(stack.split(';')[0]), stack);
}

async function inChromium(input, ...symbolFiles) {
  const {pprof, warnings} = await page.evaluate(
    async (texts) => {
      const {convertProfiles} = await import('/dist/traceconv.js');
      const [trace, ...symbolFiles] = texts.map((text) => new Blob([Uint8Array.fromBase64(text)]));
      const {files, report} = await convertProfiles(trace, {symbolFiles});
      return {pprof: new Uint8Array(await files[0].blob.arrayBuffer()).toBase64(), warnings: report.warnings};
    },
    [input, ...symbolFiles].map((bytes) => bytes.toString('base64')),
  );
  return {stacks: Object.keys(readPprof(Buffer.from(pprof, 'base64')).stacks), warnings};
}

async function assertAsLlvm({input, expected}, file) {
  assert.ok(expected.filter((stack) => stack.split('+').length > 3).length > 100, 'many addresses are deeply inlined');
  const bytes = fs.readFileSync(file);
  for (const {stacks, warnings} of [await withBinaries(input, bytes), await inChromium(input, bytes)]) {
    assertSameStacks(stacks, expected);
    assert.deepEqual(
      warnings.filter((warning) => !warning.includes('has no build id')),
      [],
    );
  }
}

function copied(program, ...flags) {
  const copy = tempFile('', 'shop.debug');
  run('objcopy', [...flags, program, copy]);
  return copy;
}

const PROGRAM = compileCpp('g++', '-gdwarf-5');
const SAMPLES = sampledAllOver(PROGRAM);

test('the module is loaded only for a file that has debug information', async () => {
  const loadsModule = async (...files) => {
    loaded.length = 0;
    await inChromium(SAMPLES.input, ...files.map((file) => fs.readFileSync(file)));
    return loaded.some((url) => url.endsWith('traceconv_symbols.wasm'));
  };
  const stripped = copied(PROGRAM, '--strip-debug');
  assert.deepEqual(
    [await loadsModule(), await loadsModule(stripped), await loadsModule(PROGRAM)],
    [false, false, true],
  );
});

test('C++ from g++, DWARF 5', () => assertAsLlvm(SAMPLES, PROGRAM));

const CPP_BUILDS = [
  ['g++', '-gdwarf-4', '-flto'],
  ['clang++', '-gdwarf-5', '-ffunction-sections'],
  ['clang++', '-gdwarf-4', '-gdwarf64', '-fdebug-types-section'],
];
for (const command of CPP_BUILDS) {
  test(`C++ from ${command.join(' ')}`, async () => {
    const program = compileCpp(...command);
    await assertAsLlvm(sampledAllOver(program), program);
  });
}

for (const method of ['zlib', 'zlib-gnu', 'zstd']) {
  test(`a separate debug file, compressed with ${method}`, async () => {
    const file = copied(PROGRAM, '--only-keep-debug', `--compress-debug-sections=${method}`);
    assert.ok(fs.statSync(file).size < 0.7 * fs.statSync(PROGRAM).size);
    await assertAsLlvm(SAMPLES, file);
    // Whether or not the llvm-symbolizer on PATH knows the method.
    assertSameStacks(Object.keys(runProfile(SAMPLES.input, ['--symbol-paths', file]).stacks), SAMPLES.expected);
  });
}

for (const mangling of ['v0', 'legacy']) {
  test(`Rust, with ${mangling} names`, WITH_RUST, async () => {
    const program = compileRust('-Zunstable-options', `-Csymbol-mangling-version=${mangling}`);
    await assertAsLlvm(sampledAllOver(program), program);
  });
}

test('a damaged unit costs only itself, with a warning', async () => {
  const bytes = fs.readFileSync(PROGRAM);
  const [, offset] = run('readelf', ['--sections', '--wide', PROGRAM]).match(/\.debug_info +\w+ +\w+ +(\w+)/);
  const versionOffset = parseInt(offset, 16) + 4;
  bytes[versionOffset] = 9;
  const {stacks, warnings, symbols} = await withBinaries(SAMPLES.input, bytes);
  assert.match(warnings[0], /of symbol file 1 are missing: part of its debug information is damaged/);
  assert.equal(symbols[0].named, SAMPLES.expected.length);
  const inMain = (stack) => stack.includes(';main@');
  assert.ok(SAMPLES.expected.some(inMain) && !stacks.some((stack) => stack.includes('cart.cc')));
  assertSameStacks(stacks.filter(inMain), SAMPLES.expected.filter(inMain));
});

test('split debug information gives lines, and a warning about the rest', async () => {
  const program = compileCpp('g++', '-gsplit-dwarf');
  const {warnings, symbols} = await withBinaries(SAMPLES.input, fs.readFileSync(program));
  assert.match(warnings[0], /inlined calls are in .dwo or .dwp files/);
  assert.equal(symbols[0].withLines, SAMPLES.expected.length);
});

test('setAssets says where the module is; without it the functions are still named', async (t) => {
  t.after(() => setAssets({}));
  const outcomeWith = async (symbolsWasm) => {
    setAssets({symbolsWasm});
    const {report} = await convertProfiles(SAMPLES.input, {symbolFiles: [new Blob([fs.readFileSync(PROGRAM)])]});
    const [{named, withLines, problem}] = report.symbols;
    return [named, withLines, problem?.match(/cannot read .*absent.wasm/)?.[0]];
  };
  const count = SAMPLES.expected.length;
  const wasm = fs.readFileSync(new URL('../../dist/traceconv_symbols.wasm', import.meta.url));
  assert.deepEqual(await outcomeWith(wasm), [count, count, undefined]);
  assert.deepEqual(await outcomeWith('absent.wasm'), [count, 0, 'cannot read absent.wasm']);
});
