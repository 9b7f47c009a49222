import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {runWasm, tempFile} from '../support/run.js';
import {longTrace} from '../support/traces.js';
import {workerAfter} from '../support/worker.js';
import {openDemo, SITE} from './site.js';

const LONG = longTrace(6e6);
const workerName = fs.readdirSync(path.join(SITE, 'assets')).find((name) => name.startsWith('traceconv_bundle'));
// With a small budget, a small trace spills as a huge one would.
const worker = workerAfter(`addEventListener('message', ({data: {session: {options}}}) => {
  if (options.mode === 'systrace') options.memory = '1M';
})`);
const {page, devtools, button, click, message, open, download} = await openDemo({
  routes: {[`/demo/assets/${workerName}`]: worker},
});

test('storage that fills up during a spill gets advice and no download, and the next try works', async () => {
  await open(tempFile(LONG));
  const {origin} = new URL(page.url());
  const downloads = [];
  page.on('download', (download) => downloads.push(download));
  await devtools.send('Storage.overrideQuotaForOrigin', {origin, quotaSize: 2e6});
  await click('Download as systrace');
  assert.match(await message(), /^Temporary storage failed.*Free some disk space/);
  await devtools.send('Storage.overrideQuotaForOrigin', {origin});
  const {bytes} = await download(() => button('Download as systrace').click());
  assert.ok(bytes.equals((await runWasm(LONG, {mode: 'systrace'})).output));
  assert.equal(downloads.length, 1);
});
