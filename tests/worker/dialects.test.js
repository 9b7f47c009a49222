import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {cli, ROOT, tempDir} from '../support/run.js';
import {SAMPLE_PATH} from '../support/traces.js';
import {writeUi} from '../support/ui.js';
import {openPage} from '../support/worker.js';

const site = tempDir();
const page = await openPage({'/site/': site, '/sample': SAMPLE_PATH});

const ERROR = 'error: the file is empty (ERR:fmt)';
const withJobStatuses = [
  ['InProgress', 'trace.json', 'NotRunning'],
  ['InProgress', ERROR, 'NotRunning'],
];
const EXPECTED = {
  v17: withJobStatuses,
  v41: withJobStatuses,
  v49: [
    ['trace.json', 'completed'],
    [ERROR, 'completed'],
  ],
};

async function assertUnderstood(version, dialect) {
  await page.goto(new URL(`/site/${version}/`, page.url()).href);
  const notes = await page.evaluate(async () => [
    await window.convert(await (await fetch('/sample')).blob()),
    await window.convert(new Blob()),
  ]);
  assert.deepEqual(notes, EXPECTED[dialect]);
}

// The folders' names mislead, so only install-ui's look at the page can be right.
for (const [version, dialect] of [
  ['v50.0-aaaaaaaaa', 'v17'],
  ['v30.0-aaaaaaaaa', 'v41'],
  ['v45.0-aaaaaaaaa', 'v49'],
]) {
  test(`after install-ui a page of dialect ${dialect} understands success and failure`, async () => {
    assert.equal(cli(['install-ui', writeUi(site, version, dialect)]).status, 0);
    await assertUnderstood(version, dialect);
  });
}

for (const [version, dialect] of [
  ['v34.0-0123abcde', 'v17'],
  ['v40.0-0123abcde', 'v17'],
  ['v40.0-fffffffff', 'v41'],
  ['v47.0-0123abcde', 'v41'],
  ['v48.1-0123abcde', 'v41'],
  ['v48.1-fffffffff', 'v49'],
  ['v58.2-0123abcde', 'v49'],
  ['v2.0', 'v41'],
]) {
  test(`files copied by hand into ${version} find dialect ${dialect}`, async () => {
    const folder = writeUi(site, version, dialect);
    for (const name of ['traceconv_bundle.js', 'traceconv.wasm']) {
      fs.copyFileSync(path.join(ROOT, 'dist', name), path.join(folder, name));
    }
    await assertUnderstood(version, dialect);
  });
}
