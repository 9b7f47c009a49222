// A record of what users depend on, so that a break shows. After a deliberate change, run this file with
// UPDATE_SURFACE=1 and review the difference in the records beside it.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {COMMON_FLAGS} from '../../js/cli/common-flags.js';
import {CLI, cli, ROOT, tempFile} from '../support/run.js';
import {longTrace, SAMPLE, SAMPLE_PATH} from '../support/traces.js';
import {askWorker, openPage, workerAfter} from '../support/worker.js';

const read = (...parts) => fs.readFileSync(path.join(ROOT, ...parts), 'utf8');

function assertRecorded(name, lines) {
  const text = `${lines.join('\n')}\n`;
  if (process.env.UPDATE_SURFACE) fs.writeFileSync(new URL(name, import.meta.url), text);
  assert.equal(text, read('tests/surface', name));
}

test('the package has the same entries and exports, in Node and in browsers', async () => {
  const {bin, exports} = JSON.parse(read('package.json'));
  assert.deepEqual(Object.keys(bin), ['traceconv']);
  assert.deepEqual(Object.keys(exports), ['.', './dist/*', './samples/*', './package.json']);
  for (const entry of [exports['.'].node, exports['.'].default]) {
    assert.deepEqual(Object.keys(await import(path.join(ROOT, entry))), [
      'Engine',
      'TraceconvError',
      'connectEngine',
      'convert',
      'convertProfiles',
      'info',
      'listProfiles',
      'openEngine',
      'openInPerfetto',
      'setAssets',
    ]);
  }
});

test('the types are as recorded', () => {
  const api = fs.readdirSync(path.join(ROOT, 'js/api')).map((file) => `api/${path.basename(file, '.js')}`);
  const modules = [
    'index',
    ...api.sort(),
    'core/assets',
    'core/error',
    'core/trace-info',
    'core/types',
    'engine/client',
    'engine/query-result',
  ];
  const declarations = (module) =>
    read('dist/types', `${module}.d.ts`)
      .replace(/\/\*\*[^]*?\*\//g, '')
      .split('\n')
      .filter((line) => line.trim());
  assertRecorded(
    'types.txt',
    modules.flatMap((module) => [`# ${module}`, ...declarations(module)]),
  );
});

test('the modes, operands and flags are as recorded', async () => {
  const folder = path.join(ROOT, 'js/cli/commands');
  const linesOf = (flags) =>
    Object.entries(flags).map(
      ([name, {short, value, multiple}]) =>
        `  ${[`--${name}`, short && `-${short}`, value, multiple && '...'].filter(Boolean).join(' ')}`,
    );
  const lines = ['each mode that has IN', ...linesOf(COMMON_FLAGS)];
  for (const file of fs.readdirSync(folder).sort()) {
    const {operands, flags} = (await import(path.join(folder, file))).command;
    lines.push(`${path.basename(file, '.js')} ${operands}`, ...linesOf(flags));
  }
  assertRecorded('cli.txt', lines);
});

test('exit codes: 0 for success or a warning, 1 for a failure, and 128 more than a signal', async () => {
  const cases = [
    [0, '--version'],
    [0, 'json', SAMPLE_PATH],
    [0, 'json', tempFile(SAMPLE.subarray(0, -1))],
    [1, 'json', tempFile('no trace')],
    [1, 'json', '--no-such-flag'],
  ];
  assert.deepEqual(
    cases.map(([, ...args]) => cli(args).status),
    cases.map(([status]) => status),
  );
  // It cannot finish first, since nothing reads its output.
  const child = spawn(process.execPath, [CLI, 'systrace', tempFile(longTrace(2e6))]);
  await once(child.stdout, 'readable');
  child.kill('SIGTERM');
  const [status, signal] = await once(child, 'exit');
  child.stdout.destroy();
  assert.ok(status === 143 || signal === 'SIGTERM', `${status} ${signal}`);
});

test("the worker's messages are as recorded, in each dialect", async () => {
  const dialects = ['v17', 'v41', 'v49'];
  const page = await openPage(
    Object.fromEntries(
      dialects.map((dialect) => [`/dist/${dialect}.js`, workerAfter(`self.traceconvDialect = '${dialect}'`)]),
    ),
  );
  const requests = [
    {kind: 'ConvertTraceAndDownload', trace: SAMPLE, format: 'json'},
    {kind: 'ConvertTraceAndDownload', trace: SAMPLE, format: 'systrace', truncate: 'end'},
    {kind: 'ConvertTraceAndOpenInLegacy', trace: SAMPLE},
    {kind: 'ConvertTraceToPprof', trace: SAMPLE, pid: 4200},
    {kind: 'ConvertTraceAndOpenInLegacy', trace: Buffer.from('no trace')},
  ];
  const describe = ({kind, bufferType, ...fields}) => {
    const parts = Object.entries(fields).map(([key, value]) => {
      if (key === 'buffer') return `buffer: ${bufferType}`;
      if (key === 'name' || kind === 'updateJobStatus') return `${key}: '${value}'`;
      return `${key}: ${typeof value === 'object' ? `{${Object.keys(value).sort().join(', ')}}` : typeof value}`;
    });
    return `  ${[kind, ...parts.sort()].join('; ')}`;
  };
  const lines = [];
  for (const dialect of dialects) {
    const messages = (await askWorker(page, requests, {url: `/dist/${dialect}.js`})).map(describe);
    lines.push(dialect, ...messages.filter((line, index) => line !== messages[index - 1]));
  }
  assertRecorded('worker.txt', lines);
});
