import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {assertRefused} from '../cli/support.js';
import {cli, ROOT, tempDir} from '../support/run.js';
import {integrityOf, writeUi} from '../support/ui.js';

const VERSION = 'v47.0-0123abcde';

/** Every entry below a folder, with its mode and its bytes. */
const snapshot = (root) =>
  fs
    .readdirSync(root, {recursive: true})
    .sort()
    .map((name) => {
      const stats = fs.lstatSync(path.join(root, name));
      return [name, stats.mode, stats.isFile() && fs.readFileSync(path.join(root, name), 'latin1')];
    });

function newUi() {
  const root = tempDir();
  const folder = writeUi(root, VERSION, 'v41');
  return {root, folder, file: (name) => path.join(folder, name)};
}

function installUi(...args) {
  const {status, stdout, stderr} = cli(['install-ui', ...args]);
  assert.equal(status, 0, stderr);
  return stdout + stderr;
}

function assertInstalled(folder) {
  const read = (...parts) => fs.readFileSync(path.join(...parts));
  assert.ok(read(folder, 'traceconv.wasm').equals(read(ROOT, 'dist/traceconv.wasm')));
  assert.equal(read(folder, 'traceconv_bundle.js').indexOf(read(ROOT, 'dist/traceconv_bundle.js')), 0);
  assertHashesHold(folder);
}

function assertHashesHold(folder) {
  const {resources} = JSON.parse(new TextDecoder().decode(fs.readFileSync(path.join(folder, 'manifest.json'))));
  assert.equal(Object.keys(resources).length, 4);
  for (const [name, hash] of Object.entries(resources)) {
    assert.equal(integrityOf(fs.readFileSync(path.join(folder, name))), hash, name);
  }
}

test('it can be run twice, and --undo restores every byte', () => {
  const {root, folder, file} = newUi();
  fs.chmodSync(file('traceconv.wasm'), 0o444);
  const before = snapshot(root);
  assert.equal(installUi(root), `Installed in ${folder}, for pages of v41 to v48\n`);
  assertInstalled(folder);
  const installed = snapshot(root);
  installUi(folder);
  assert.deepEqual(snapshot(root), installed);
  assert.equal(installUi(root, '--undo'), `Restored ${folder}\n`);
  assert.deepEqual(snapshot(root), before);
  assert.equal(installUi('--undo', root), `Nothing to undo in ${folder}\n`);
  assert.deepEqual(snapshot(root), before);
});

test('each channel of a site gets its own dialect, once', () => {
  const root = tempDir();
  const folders = [writeUi(root, 'v39.0-a', 'v17'), writeUi(root, 'v50.0-b', 'v49')];
  fs.symlinkSync('v50.0-b', path.join(root, 'latest'));
  assert.deepEqual(
    installUi(root)
      .match(/pages of .*/g)
      .sort(),
    ['pages of v17 to v40', 'pages of v49 and later'],
  );
  folders.forEach(assertInstalled);
});

test('a manifest keeps its BOM, its line ends and its layout', () => {
  const {root, folder, file} = newUi();
  const plain = fs.readFileSync(file('manifest.json'), 'utf8');
  const text = `\ufeff${plain.replaceAll('\n', '\r\n').replaceAll('": ', '"\t:')}`;
  fs.writeFileSync(file('manifest.json'), text);
  installUi(root);
  assertInstalled(folder);
  const withoutHashes = (manifest) => manifest.replace(/sha256-[^"]*/g, '');
  assert.equal(withoutHashes(fs.readFileSync(file('manifest.json'), 'utf8')), withoutHashes(text));
  installUi(root, '--undo');
  assert.equal(fs.readFileSync(file('manifest.json'), 'utf8'), text);
});

test('a UI that was built again over an installation has new originals', () => {
  const {root, folder, file} = newUi();
  installUi(root);
  writeUi(root, VERSION, 'v41');
  fs.writeFileSync(file('traceconv.wasm'), 'newer');
  installUi(root);
  assertInstalled(folder);
  installUi(root, '--undo');
  assert.equal(fs.readFileSync(file('traceconv.wasm'), 'utf8'), 'newer');
});

test('--undo keeps what the host has changed since', () => {
  const {root, folder, file} = newUi();
  installUi(root);
  const oldHash = integrityOf(fs.readFileSync(file('index.html')));
  fs.writeFileSync(file('index.html'), 'branded');
  const manifest = fs.readFileSync(file('manifest.json'), 'utf8');
  fs.writeFileSync(file('manifest.json'), manifest.replace(oldHash, integrityOf('branded')));
  installUi(root, '--undo');
  assertHashesHold(folder);
});

test('it warns of a compressed copy that would hide the new file', () => {
  const {root, file} = newUi();
  fs.writeFileSync(file('traceconv.wasm.br'), '');
  assert.match(installUi(root), /Warning: .*traceconv\.wasm\.br/);
});

for (const [what, spoil, pattern, ...flags] of [
  ['no page', ({file}) => fs.rmSync(file('frontend_bundle.js')), /not a built Perfetto UI.*frontend_bundle\.js/],
  ['no converter', ({file}) => fs.rmSync(file('traceconv.wasm')), /has no traceconv\.wasm/],
  ['no manifest', ({file}) => fs.rmSync(file('manifest.json')), /has no manifest\.json/],
  ['a broken manifest', ({file}) => fs.truncateSync(file('manifest.json'), 99), /cannot read .*manifest\.json: .*JSON/],
  ["a web app's manifest", ({file}) => fs.writeFileSync(file('manifest.json'), '{"name":"x"}'), /has no hash/],
  [
    'one bad channel beside a good one',
    ({root}) => fs.rmSync(path.join(writeUi(root, 'v50.0-b', 'v49'), 'manifest.json')),
    /v50\.0-b is not/,
  ],
  [
    'a lost original',
    ({root, file}) => installUi(root) && fs.rmSync(file('traceconv.wasm.original')),
    /cannot read .*traceconv\.wasm\.original/,
    '--undo',
  ],
]) {
  test(`a folder with ${what} is refused untouched`, () => {
    const ui = newUi();
    spoil(ui);
    const before = snapshot(ui.root);
    assertRefused(cli(['install-ui', ui.root, ...flags]), pattern);
    assert.deepEqual(snapshot(ui.root), before);
  });
}

test('a path that is no folder is named', () => {
  const {file} = newUi();
  assertRefused(cli(['install-ui', file('absent')]), /cannot read .*absent: no such file/);
  assertRefused(cli(['install-ui', file('index.html')]), /cannot read .*index\.html: not a directory/);
});
