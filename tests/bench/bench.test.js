import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {formatResult} from '../../bench/table.js';
import {writeTrackEvents} from '../../bench/track-events.js';
import {info} from '../../js/index.js';
import {ROOT, tempDir, tempFile} from '../support/run.js';

function bench(...args) {
  const env = {...process.env, SHARED: tempDir(), CACHE: tempDir()};
  return spawnSync(process.execPath, [path.join(ROOT, 'bench/run.js'), ...args], {env, encoding: 'utf8'});
}

const RESULT = {
  name: 'job',
  title: 'A <big> job',
  ours: {wallMs: 2000, peakMiB: 200, outputBytes: 90e6},
  reference: {wallMs: 80_000, peakMiB: 1700, outputBytes: 100e6},
};

test('the generated trace has the size and the events that the generator says, and no damage', async () => {
  const [file, again] = [tempFile(''), tempFile('')];
  const {begins, ends, instants, counters} = writeTrackEvents(file, 15e6);
  const found = await info(file);
  assert.ok(found.fileBytes >= 15e6 && found.fileBytes < 15.2e6);
  assert.deepEqual(Object.fromEntries(found.events.map(({kind, count}) => [kind, count])), {
    ...{slice_begin: begins, slice_end: ends, instant: instants, counter: counters},
  });
  assert.deepEqual([begins, found.warnings, found.processes.length], [ends, [], 4]);
  assert.ok(found.sizes.find(({kind}) => kind === 'clock_snapshot').count > 24, 'some sequences have cleared again');
  writeTrackEvents(again, 15e6);
  assert.ok(fs.readFileSync(file).equals(fs.readFileSync(again)));
});

test('a row shows both sides and their ratios', () => {
  const lines = formatResult(RESULT).split('\n');
  assert.deepEqual(
    lines.map((line) => line.trim().replace(/ +/g, ' ')),
    ['A <big> job ours 2 s 200 MiB 90 MB', 'reference 80 s 1700 MiB 100 MB', 'ratio 40x 8.5x 90%'],
  );
});

test('without the shared kit, a row says what is missing', () => {
  const json = tempFile('');
  const {status, stdout} = bench('--json', json, 'android2-json');
  assert.equal(status, 1);
  assert.match(stdout, /skipped: .* is missing; set SHARED=DIR/);
  assert.deepEqual(
    JSON.parse(fs.readFileSync(json)).results.map(({name}) => name),
    ['android2-json'],
  );
});

test('rows have distinct names, and an unknown one is refused', () => {
  const names = bench('--list').stdout.match(/^\S+/gm);
  assert.deepEqual([...new Set(names)], names);
  assert.match(bench('nothing').stderr, /no row's name starts with "nothing"/);
});

test('the chart is drawn from saved results', () => {
  const svg = tempFile('');
  bench('--json', tempFile(JSON.stringify({results: [RESULT]})), '--chart', svg);
  assert.match(fs.readFileSync(svg, 'utf8'), /A &lt;big> job.*2 s \(40x faster\).*200 MiB \(8.5x less\)/s);
});
