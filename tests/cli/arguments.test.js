import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {cli, ROOT, runWasm, tempDir} from '../support/run.js';
import {SAMPLE, SAMPLE_PATH} from '../support/traces.js';
import {assertRefused} from './support.js';

const {output: SYSTRACE} = await runWasm(SAMPLE, {mode: 'systrace'});

test('IN and OUT are standard input and output if absent or "-"', () => {
  const file = fs.openSync(SAMPLE_PATH);
  for (const [args, settings] of [
    [[], {input: SAMPLE}],
    [['-', '-'], {input: SAMPLE}],
    [[], {stdio: [file]}],
    [[SAMPLE_PATH], {}],
  ]) {
    const {status, stdout} = cli(['systrace', ...args], settings);
    assert.deepEqual([status, stdout], [0, SYSTRACE]);
  }
  fs.closeSync(file);
});

test('options go before or after the paths, and --full-sort changes nothing', async () => {
  const {output} = await runWasm(SAMPLE, {mode: 'systrace', truncate: 'end', maxSize: '20K'});
  assert.ok(output.length < SYSTRACE.length);
  for (const args of [
    ['systrace', '--truncate', 'end', '--max-size=20K', SAMPLE_PATH],
    ['systrace', SAMPLE_PATH, '-', '-t', 'end', '--full-sort', '--max-size', '20K'],
    ['--truncate', 'end', 'systrace', '--max-size', '20K', '--', SAMPLE_PATH],
  ]) {
    const {status, stdout, stderr} = cli(args);
    assert.deepEqual([status, stdout], [0, output]);
    assert.match(stderr, /kept/i);
  }
});

test('after "--" a path may look like an option', () => {
  const cwd = tempDir();
  assert.equal(cli(['systrace', '--', SAMPLE_PATH, '--help'], {cwd}).status, 0);
  assert.deepEqual(fs.readFileSync(path.join(cwd, '--help')), SYSTRACE);
});

test('--help lists every mode, and the manual has every mode and its options', async () => {
  const overview = String(cli(['--help']).stdout);
  const docs = path.join(ROOT, 'docs');
  const pages = fs.readdirSync(docs).filter((name) => name.endsWith('.md'));
  const manual = pages.map((name) => fs.readFileSync(path.join(docs, name), 'utf8')).join('');
  const missing = [];
  for (const file of fs.readdirSync(path.join(ROOT, 'js/cli/commands'))) {
    const mode = path.basename(file, '.js');
    const {command} = await import(`../../js/cli/commands/${file}`);
    assert.match(overview, new RegExp(`^  ${mode} +\\S`, 'm'));
    const words = [mode, ...Object.keys(command.flags).map((flag) => `--${flag}`)];
    missing.push(...words.filter((word) => !manual.includes(word)).map((word) => `${mode}: ${word}`));
  }
  assert.deepEqual(missing, []);
});

test("a mode's --help lists its options, and --version is the package's", () => {
  assert.match(String(cli(['json', '-h']).stdout), /^Usage: traceconv json [^]*-t, --truncate start\|end /);
  const {version} = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json')));
  assert.deepEqual(cli(['--version']), {status: 0, stdout: Buffer.from(`${version}\n`), stderr: ''});
});

for (const [args, pattern] of [
  [[], /no mode given/],
  [['xml', SAMPLE_PATH], /unknown mode 'xml'/],
  [['--fast'], /no mode given/],
  [['json', '--fast', SAMPLE_PATH], /Unknown option '--fast'/],
  [['json', SAMPLE_PATH, 'out', 'more'], /surplus argument 'more'/],
  [['json', SAMPLE_PATH, '--truncate'], /--truncate.*missing/],
  [['json', SAMPLE_PATH, 'out', '--truncate', 'middle'], /option --truncate .*start/],
  [['json', SAMPLE_PATH, 'out', '-t', 'end', '--max-size', 'big'], /option --max-size /],
  [['install-ui'], /install-ui needs DIR/],
]) {
  test(`"${args.map((arg) => path.basename(arg)).join(' ')}" is refused`, () => {
    const cwd = tempDir();
    assertRefused(cli(args, {cwd}), pattern);
    assert.deepEqual(fs.readdirSync(cwd), []);
  });
}
