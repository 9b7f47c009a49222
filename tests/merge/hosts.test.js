// Several traces through the command line, the API and the worker.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {buffer} from 'node:stream/consumers';
import {test} from 'node:test';
import {convert, info, openEngine} from '../../js/index.js';
import {cli, tempDir, tempFile} from '../support/run.js';
import {askWorker, openPage} from '../support/worker.js';
import {tar} from '../unwrap/archives.js';
import {A, B, GUESS, manifestOf, merged} from './support.js';

const BOTH = ['a @1+4 in app [a]', 'b @2+7 in app [b]'];
const [PATH_A, PATH_B] = [tempFile(A, 'a'), tempFile(B, 'b')];
const namesIn = (json) =>
  JSON.parse(json)
    .traceEvents.filter(({name}) => name === 'process_name')
    .map(({args}) => args.name);

function succeed(...args) {
  const {status, stdout, stderr} = cli(args);
  assert.equal(status, 0, stderr);
  return {stdout: String(stdout), stderr};
}

test('merge writes protobuf, and says what it has guessed', async () => {
  const output = path.join(tempDir(), 'out');
  assert.match(succeed('merge', '--output', output, PATH_A, PATH_B).stderr, /^Note: nothing links the clock of "b"/);
  assert.deepEqual((await merged(fs.readFileSync(output))).slices, BOTH);
  succeed('merge', '-o', output, '--offset', 'b=1ms', '--from', '500us', PATH_A, PATH_B);
  assert.deepEqual((await merged(fs.readFileSync(output))).slices, ['b @1002+7 in app [b]']);
});

test('a folder gives its traces in natural order, and not an earlier output', () => {
  const folder = tempDir();
  for (const name of ['r10', 'r9', '.hidden']) fs.writeFileSync(path.join(folder, name), A);
  const output = path.join(folder, 'all.json');
  for (let run = 0; run < 2; run++) succeed('merge', '--format', 'json', '-o', output, folder);
  assert.deepEqual(namesIn(fs.readFileSync(output)), ['app [r9]', 'app [r10]']);
});

test('inputs of one name stay apart', () => {
  assert.deepEqual(namesIn(succeed('merge', '--format', 'json', '-o', '-', PATH_A, PATH_A).stdout), [
    'app [a]',
    'app [a (2)]',
  ]);
});

test('merge refuses to replace an input, and mistakes in its flags', () => {
  for (const [args, reason] of [
    [['-o', PATH_A], /would replace the input/],
    [[], /name the output/],
    [['-o', '-', '--format', 'png'], /--format must be/],
    [['-o', '-', '--offset', '2ms'], /--offset needs a name/],
    [['-o', '-', '--format', 'json', '--offset', 'a=2'], /time with its unit/],
  ]) {
    assert.match(cli(['merge', ...args, PATH_A, PATH_B]).stderr, reason);
  }
  assert.deepEqual(fs.readFileSync(PATH_A), Buffer.from(A));
});

test('util merge packs the files as they are, with a manifest', async () => {
  const output = path.join(tempDir(), 'out.tar');
  const manifest = tempFile(manifestOf([{path: 'b', machine: {name: 'watch'}}])[1]);
  succeed('util', 'merge', '-o', output, '--manifest', manifest, PATH_A, PATH_B);
  const archive = fs.readFileSync(output);
  assert.ok(archive.includes(A) && archive.includes(B));
  assert.deepEqual((await merged(archive, {counters: GUESS})).slices, [BOTH[0], 'b @2+7 in app [watch]']);
  assert.match(succeed('info', output).stdout, /Sources: 2\n.* a, on a \(timeline\)\n.* b, on watch \(guess\)/);
});

test('the API takes an array of inputs', async () => {
  const inputs = [PATH_A, new File([B], 'b'), A, {name: 'named', data: B}];
  const names = ['a', 'b', 'input 3', 'named'];
  assert.deepEqual(
    namesIn(await buffer(convert(inputs).stream)),
    names.map((name) => `app [${name}]`),
  );
  assert.deepEqual(
    (await info(inputs)).sources.map(({name}) => name),
    names,
  );
  const engine = await openEngine();
  await engine.load(inputs);
  assert.deepEqual((await engine.query('select name from machine').all()).rows.flat(), names);
  await engine.close();
  await assert.rejects(info([new Blob([A]).stream()]), /each of several inputs must be/);
});

test('the worker converts a TAR, and the API in a page an array', async () => {
  const page = await openPage({
    '/both': {
      body: tar([
        ['a', A],
        ['b', B],
      ]),
    },
  });
  const messages = await askWorker(page, [{kind: 'ConvertTraceAndDownload', format: 'json', trace: {url: '/both'}}]);
  const json = String(messages.find(({kind}) => kind === 'downloadFile').buffer);
  assert.deepEqual(namesIn(json), ['app [a]', 'app [b]']);
  const fromApi = await page.evaluate(
    async (contents) => {
      const api = await import('/dist/traceconv.js');
      const files = contents.map((bytes, index) => new File([new Uint8Array(bytes)], 'ab'[index]));
      return new Response(api.convert(files).stream).text();
    },
    [[...A], [...B]],
  );
  assert.equal(fromApi, json);
});
