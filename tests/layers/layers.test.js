// Which folder may use which, in src/ and in js/. docs/architecture.md gives the reasons.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {ROOT} from '../support/run.js';

/** A folder may include those that its row names, and whatever they may. */
const C_LAYERS = {
  base: [],
  wire: ['base'],
  job: ['base'],
  timeline: ['wire', 'job'],
  input: ['timeline'],
  output: ['timeline'],
  pipeline: ['input'],
  profile: ['input'],
  packets: ['pipeline'],
  inspect: ['pipeline'],
  engine: ['pipeline', 'profile'],
  modes: ['output', 'packets', 'inspect', 'engine'],
};
const MAX_C_FOLDERS = 12;

/** The code that reads or writes protobuf, and so may know the trace's field numbers. */
const PROTOBUF_FOLDERS = [
  'wire',
  'input',
  'output/pftrace',
  'profile',
  'packets',
  'inspect/info',
  'engine/import',
  'engine/rpc',
  'modes/tools',
];

/** A feature reaches its host only through a `#` name of package.json, which stands for Node's or a browser's. */
const JS_LAYERS = {
  core: [],
  // The features
  engine: ['core'],
  profiles: ['core'],
  api: ['engine', 'profiles'],
  // The hosts
  node: ['engine', 'profiles'],
  browser: ['engine', 'profiles'],
  worker: ['engine', 'profiles'],
  // What only Node can do
  serve: ['node'],
  'install-ui': ['node'],
  cli: ['api', 'serve', 'install-ui'],
  // The entries
  'index.js': ['api'],
  'cli.js': ['cli'],
};

const topOf = (file) => file.split('/')[0];

/** All that `layer` may use. It holds `layer` itself only if the table has a cycle. */
function reachOf(layers, layer, reached = new Set()) {
  for (const next of layers[layer] ?? []) {
    if (!reached.has(next)) reachOf(layers, next, reached.add(next));
  }
  return reached;
}

/** Each match of `reference` in the files of a folder, as `{file, name}`. */
function referencesIn(folder, extension, reference) {
  const files = fs.readdirSync(path.join(ROOT, folder), {recursive: true}).filter((file) => extension.test(file));
  return files.flatMap((file) => {
    const text = fs.readFileSync(path.join(ROOT, folder, file), 'utf8');
    return [...text.matchAll(reference)].map(([, name]) => ({file, name}));
  });
}

/** The file of src/ that an include means, if any. A compiler looks beside the including file first. */
const includedFile = ({file, name}) =>
  [path.join(path.dirname(file), name), path.normalize(name)].find((candidate) =>
    fs.existsSync(path.join(ROOT, 'src', candidate)),
  );

const includes = referencesIn('src', /\.(c|h|inc|def)$/, /^\s*#\s*include\s*["<](.+?)[">]/gm);
const cUses = includes.map((include) => ({...include, used: includedFile(include)})).filter(({used}) => used);

// Types in comments are left out: they bring no code with them.
const imports = referencesIn('js', /\.js$/, /(?:^(?:import|export|\}).* from |^import |await import\()'(.+?)'/gm);
const jsUses = imports
  .filter(({name}) => name.startsWith('.'))
  .map(({file, name}) => ({file, used: path.join(path.dirname(file), name)}));

const describe = ({file, name, used = name}) => `${file} uses ${used}`;

for (const [folder, layers, uses] of [
  ['src', C_LAYERS, cUses],
  ['js', JS_LAYERS, jsUses],
]) {
  test(`${folder}/ has the folders of the table, which has no cycle`, () => {
    const entries = fs.readdirSync(path.join(ROOT, folder)).filter((name) => !name.startsWith('.'));
    assert.deepEqual(entries.sort(), Object.keys(layers).sort());
    const inCycle = entries.filter((layer) => reachOf(layers, layer).has(layer));
    assert.deepEqual(inCycle, []);
  });

  test(`a file of ${folder}/ uses only what the table allows its folder`, () => {
    const crossings = uses.filter(({file, used}) => topOf(file) !== topOf(used));
    assert.ok(crossings.length > 50, 'the references have been found');
    const forbidden = crossings.filter(({file, used}) => !reachOf(layers, topOf(file)).has(topOf(used)));
    assert.deepEqual(forbidden.map(describe), []);
  });
}

test(`src/ has at most ${MAX_C_FOLDERS} folders`, () => assert.ok(Object.keys(C_LAYERS).length <= MAX_C_FOLDERS));

test("no writer may include a reader's header, nor a reader a writer's", () => {
  assert.ok(!reachOf(C_LAYERS, 'output').has('input'));
  assert.ok(!reachOf(C_LAYERS, 'input').has('output'));
});

test('only the code that reads or writes protobuf includes its field numbers', () => {
  const users = includes.filter(({name}) => name === 'fields.h');
  assert.ok(users.length > 0);
  const forbidden = users.filter(({file}) => !PROTOBUF_FOLDERS.some((folder) => file.startsWith(`${folder}/`)));
  assert.deepEqual(forbidden.map(describe), []);
});

test("what runs in a browser imports none of Node's modules", () => {
  const inBrowser = new Set(['index.js', 'browser', 'worker'].flatMap((top) => [top, ...reachOf(JS_LAYERS, top)]));
  const forbidden = imports.filter(({file, name}) => name.startsWith('node:') && inBrowser.has(topOf(file)));
  assert.deepEqual(forbidden.map(describe), []);
});
