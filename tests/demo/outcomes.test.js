// The demo says what it has done, and what it could not do.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import {test} from 'node:test';
import {A, B} from '../merge/support.js';
import {trace} from '../support/encode.js';
import {tempDir, tempFile} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {openDemo} from './site.js';

const {page, button, idle, click, message, open, download, drop} = await openDemo();
const save = (name) => download(() => button(name).click());

test('several dropped files go on one timeline', async () => {
  await open();
  await drop('header', tempFile(A, 'a.pftrace'), tempFile(B, 'b.pftrace'));
  await idle();
  assert.match(await page.innerText('#facts'), /^Files\s+2\s/);
  assert.match(await page.innerText('#sources'), /^a\.pftrace gives the timeline.*\nb\.pftrace keeps its own times/);
  const {name, bytes} = await save('Download as JSON');
  assert.equal(name, 'a and 1 more.json');
  assert.match(String(bytes), /app \[a\.pftrace\][^]*app \[b\.pftrace\]/);
  await click('Longest slices');
  assert.equal(await page.innerText('#row-count'), '2 rows');
});

test("a download's name and message show the cut", async () => {
  await open(tempFile(SAMPLE, 'com.example.app'));
  assert.equal((await save('Download as JSON')).name, 'com.example.app.json');
  await page.fill('#from', '500');
  await page.selectOption('#process', '4200');
  assert.equal((await save('Download as JSON')).name, 'com.example.app.500-end.com.example.gallery_4200.json');
  assert.match(await message(), /with only com\.example\.gallery 4200\. Kept 0\.5/);
  assert.match(await message(), /Not converted: \d+ perf_sample/);
  await page.fill('#from', '5000');
  await click('Download as JSON');
  assert.match(await message(), /no event of com\.example\.gallery 4200 in that span/);
});

test('the next trace starts at the top, and without the tick for portable JSON', async () => {
  await open();
  await page.getByLabel('Portable JSON').check();
  await drop('#sql', tempFile(SAMPLE, 'next.pftrace'));
  await idle();
  assert.equal(await page.innerText('#trace-name'), 'next.pftrace');
  assert.deepEqual([await page.isChecked('#portable'), await page.evaluate(() => scrollY)], [false, 0]);
});

test('the Firefox Profiler and speedscope get their own formats', async () => {
  await open();
  assert.ok(JSON.parse((await save('For Firefox Profiler')).bytes).threads.length);
  assert.match(JSON.parse((await save('For speedscope, CPU samples')).bytes).$schema, /speedscope/);
});

test('the summary names the data that no output but protobuf holds', async () => {
  await open(tempFile(Buffer.concat([A, trace({timestamp: 1, trusted_packet_sequence_id: 5, statsd_atom: {}})])));
  assert.equal(await page.innerText('#unconverted'), 'Not converted, and kept only in a .pftrace: Statsd atom (1).');
});

test('a file that has changed on disk, and a folder, are named in plain words', async () => {
  const file = tempFile(SAMPLE, 'changing.pftrace');
  await open(file);
  fs.appendFileSync(file, SAMPLE);
  fs.utimesSync(file, 1, 1);
  for (const action of ['Download as JSON', 'Run query', 'Flame graph, Java heap']) {
    await click(action);
    assert.match(await message(), /^Cannot read changing\.pftrace: it has changed on disk/, action);
  }
  await drop('header', tempDir());
  await idle();
  assert.match(await message(), /^Cannot read .* is a folder/);
});

test('on a phone, the message leaves the button that was used in view, and the end of the page too', async () => {
  await page.setViewportSize({width: 340, height: 700});
  await open();
  const isUncovered = (id) =>
    page.waitForFunction((id) => {
      const {top, bottom} = document.getElementById(id).getBoundingClientRect();
      return top >= 0 && bottom <= document.querySelector('footer').getBoundingClientRect().top;
    }, id);
  await button('Download as JSON').evaluate((node) => node.scrollIntoView({block: 'end'}));
  await save('Download as JSON');
  assert.ok(await page.isVisible('#message'));
  await isUncovered('download-json');
  await page.keyboard.press('End');
  await isUncovered('run-query');
});
