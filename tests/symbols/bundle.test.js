import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {assertRefused} from '../cli/support.js';
import {armElf} from '../profiles/binaries.js';
import {compile, linesIn, traceIntoLibrary} from '../profiles/library.js';
import {cleanEnv, heapGraph, runProfile, sampled} from '../profiles/support.js';
import {trace} from '../support/encode.js';
import {cli, tempDir, tempFile} from '../support/run.js';

const {library, source} = compile();
const TRACE = Buffer.concat([traceIntoLibrary(), trace(heapGraph({1: ['a', 8]}, [1]))]);
const MAP = 'shop.Cart -> a:\n';

/** Runs it in a folder of its own, which is also its home and holds `files`. Gives the members by name. */
function bundle(input, args, {files = {}, env} = {}) {
  const cwd = tempDir();
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), {recursive: true});
    fs.writeFileSync(path.join(cwd, name), content);
  }
  const {status, stderr} = cli(['bundle', ...args, tempFile(input), 'out.tar'], {
    cwd,
    env: cleanEnv({HOME: cwd, ...env}),
  });
  assert.equal(status, 0, stderr);
  const tar = (...words) => execFileSync('tar', ['-f', 'out.tar', ...words], {cwd});
  const names = String(tar('-t')).trimEnd().split('\n');
  const archive = fs.readFileSync(path.join(cwd, 'out.tar'));
  return {names, contents: names.map((name) => tar('-xO', name)), archive, stderr};
}

const stacksIn = (input) => Object.values(runProfile(input).files).flatMap(({stacks}) => Object.keys(stacks));
const NAMED = ['shop.Cart [ROOT_JNI_GLOBAL]', linesIn(source)];

test('GNU tar lists the trace, its symbols and its maps, which name its frames', () => {
  const {names, contents, archive, stderr} = bundle(TRACE, [
    '--symbol-paths',
    library,
    '--proguard-map',
    tempFile(MAP),
  ]);
  assert.deepEqual(names, ['trace.perfetto', 'symbols.pb', 'deobfuscation.pb']);
  assert.deepEqual(contents[0], TRACE);
  assert.deepEqual(stacksIn(archive), NAMED);
  assert.match(stderr, /^Symbols for .*libshop.so: 2 of 2 addresses/);
});

test('symbols are found in the usual places, unless that is turned off', () => {
  const binary = armElf('abcd', [['found', 0, 8]]);
  const frameIn = (path) => trace(sampled([{build: 'abcd', path}]));
  const hasSymbols = (input, settings) =>
    [[], ['--no-auto-symbol-paths']].map((args) => bundle(input, args, settings).names.includes('symbols.pb'));
  const gradle = ['cmake', 'merged_native_libs'].map((name) => `app/build/intermediates/${name}`);
  for (const folder of ['.debug', 'product/symbols', '.build-id', ...gradle]) {
    const settings = {files: {[`${folder}/deep/any`]: binary}, env: {ANDROID_PRODUCT_OUT: 'product'}};
    assert.deepEqual(hasSymbols(frameIn('/absent/libapp.so'), settings), [true, false], folder);
  }
  assert.deepEqual(hasSymbols(frameIn(tempFile(binary))), [true, false]);
});

test('maps are found in the usual places; one that is given wins, and a broken one is skipped', () => {
  const files = {
    'app/build/outputs/mapping/debug/mapping.txt': 'no map',
    'app/build/outputs/mapping/release/mapping.txt': 'found.Cart -> a:',
  };
  const classIn = ({contents}) => stacksIn(Buffer.concat(contents))[0].split(' ')[0];
  const found = bundle(TRACE, [], {files});
  assert.equal(classIn(found), 'found.Cart');
  assert.match(found.stderr, /Found and added the map app.*release.*\n[^]*Warning: skipped a map: .*debug.mapping.txt/);
  assert.equal(classIn(bundle(TRACE, ['--proguard-map', tempFile(MAP)], {files})), 'shop.Cart');
  const env = {PERFETTO_PROGUARD_MAP: tempFile(MAP)};
  assert.equal(classIn(bundle(TRACE, [], {env})), 'shop.Cart');
  assert.deepEqual(bundle(TRACE, ['--no-auto-proguard-maps'], {files, env}).names, ['trace.perfetto']);
});

test('--verbose lists what is tried', () => {
  const {stderr} = bundle(TRACE, ['--verbose', '--no-auto-symbol-paths', '--symbol-paths', path.dirname(library)]);
  assert.ok(stderr.includes(`Note: searching ${path.dirname(library)} for symbols\nNote: trying ${library}\n`), stderr);
});

test('a JSON trace is bundled as it is', () => {
  const json = Buffer.from('[{"ph":"X","name":"a","ts":1,"dur":1,"pid":1,"tid":1}]');
  assert.deepEqual(bundle(json, []).contents, [json]);
});

test('bad input leaves no bundle', () => {
  const output = path.join(tempDir(), 'out.tar');
  const refusals = [
    [['-'], /IN must be a regular file/],
    [[tempDir()], /IN must be a regular file/],
    [[tempFile('no trace')], /not a trace|ERR:fmt/],
    [[tempFile(TRACE), '--proguard-map', 'absent.txt'], /absent.txt/],
    [[tempFile(TRACE), '--proguard-map', tempFile('no map', 'bad.txt')], /bad.txt/],
  ];
  for (const [args, message] of refusals) {
    assertRefused(cli(['bundle', '--no-auto-symbol-paths', ...args, output], {env: cleanEnv()}), message);
    assert.deepEqual(fs.readdirSync(path.dirname(output)), []);
  }
});
