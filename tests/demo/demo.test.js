import assert from 'node:assert/strict';
import {test} from 'node:test';
import {convertProfiles} from 'traceconv-wasm';
import {trace} from '../support/encode.js';
import {runWasm, tempFile} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {openDemo} from './site.js';

const {page, button, idle, click, message, open, download, drop, flameNames} = await openDemo();

async function assertDownloads(name, options) {
  const {bytes, name: fileName} = await download(() => button(name).click());
  assert.ok(bytes.equals((await runWasm(SAMPLE, options)).output));
  return fileName;
}

test('the sample gets a summary and charts, and downloads as JSON and systrace', async () => {
  await open();
  assert.match(await page.innerText('#facts'), /Format\s+Perfetto\s+Size\s+[\d.]+ kB\s+Duration\s+1\.\d+ s/);
  assert.match(await page.innerText('#device'), /SAMPLE/);
  assert.match(await page.getAttribute('#sizes canvas', 'aria-label'), /^Kernel events: [\d.]+ kB; /);
  assert.match(await page.getAttribute('#kinds canvas', 'aria-label'), /Thread switches: \d+/);
  assert.equal(await assertDownloads('Download as JSON', {mode: 'json'}), 'gallery.json');
  assert.equal(await assertDownloads('Download as systrace', {mode: 'systrace'}), 'gallery.systrace');
  await page.getByLabel('Portable JSON').check();
  await assertDownloads('Download as JSON', {mode: 'json', flavor: 'portable'});
});

test('a drag over the chart cuts the download, and a click takes the cut away', async () => {
  await open();
  const {x, y, width} = await page.locator('#activity').boundingBox();
  await page.mouse.move(x + width * 0.7, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.4, y + 60, {steps: 3});
  await page.mouse.up();
  const [from, to] = [await page.inputValue('#from'), await page.inputValue('#to')];
  assert.ok(from > 450 && from < 600 && to > 950 && to < 1100, `${from} to ${to} ms`);
  const selection = await page.locator('#selection').boundingBox();
  assert.ok(Math.abs(selection.x - x - width * 0.4) < 2 && Math.abs(selection.width - width * 0.3) < 2);
  await assertDownloads('Download as systrace', {mode: 'systrace', from: `${from}ms`, to: `${to}ms`});
  await page.click('#activity');
  assert.equal(await page.isVisible('#selection'), false);
  await assertDownloads('Download as systrace', {mode: 'systrace'});
});

test('the keyboard alone loads, cuts and downloads', async () => {
  await open();
  await page.reload();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    await idle();
  };
  await press('Tab', 'Tab', 'Enter');
  await press('Tab', ...'500', 'Tab', ...'900', 'Tab', 'End', 'Tab', 'c', 'Tab', 'Tab');
  const {bytes} = await download(() => press('Enter'));
  const cut = {from: '500ms', to: '900ms', pid: 4200, category: 'codec'};
  assert.ok(bytes.equals((await runWasm(SAMPLE, {mode: 'json', ...cut})).output));
  await press('Shift+Tab', 'Enter');
  await assertDownloads('Download as JSON', {mode: 'json'});
});

test('a cut that is backwards or empty says so', async () => {
  await open();
  await page.fill('#from', '5000');
  await click('Download as JSON');
  assert.match(await message(), /selects no event/);
  await page.fill('#to', '100');
  await click('Download as JSON');
  assert.match(await page.evaluate(() => document.activeElement.validationMessage), /must come after/);
});

test('each profile downloads, and shows as a flame graph that the keyboard can zoom', async () => {
  await open();
  for (const [label, kind, frame] of [
    ['Java heap', 'java-heap', 'android.util.LruCache'],
    ['Allocations', 'alloc', 'gallery::Bitmap::Allocate'],
    ['CPU samples', 'perf', 'decode_mcu'],
  ]) {
    const {files} = await convertProfiles(SAMPLE, {kind});
    const {name, bytes} = await download(() => button(`Download pprof, ${label}`).click());
    assert.deepEqual(bytes, Buffer.from(await files[0].blob.arrayBuffer()));
    assert.match(name, new RegExp(`^gallery\\.${kind}\\.com\\.example\\.gallery_4200.*\\.pb$`));
    await click(`Flame graph, ${label}`);
    assert.ok((await flameNames(frame)).includes(frame));
  }
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowRight');
  assert.equal(await page.innerText('#flame-details'), '__libc_init: 34 samples, 25.4%');
});

test('the ready-made queries give rows, and the engine outlives an error and a cancel', async () => {
  await open();
  for (const [name, pattern] of [
    ['Time by slice name', /DecodeJpeg/],
    ['Longest slices', /bindApplication\t.*\texample\.gallery/],
    ['CPU time by thread', /RenderThread\t.*\tcom\.example\.gallery/],
    ['Counters', /Bitmap cache/],
  ]) {
    await click(name);
    assert.match(await page.innerText('#rows'), pattern);
  }

  const submit = async (sql) => {
    await page.fill('#sql', sql);
    await page.press('#sql', 'Control+Enter');
  };
  await submit('SELECT * FROM nowhere');
  await idle();
  assert.match(await message(), /no such table: nowhere/i);
  await submit('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n');
  await click('Cancel');
  assert.match(await message(), /views that you made are gone/);
  await page.fill('#sql', 'SELECT id FROM ftrace_event LIMIT 600');
  await click('Run query');
  assert.equal(await page.innerText('#row-count'), '600 rows; the first 500 are shown');
});

test('a file that is not a trace gets plain words, and a damaged one a warning', async () => {
  await open(tempFile('Dear diary,', 'diary.txt'));
  assert.match(await message(), /^Cannot open diary\.txt: the file is not a trace[^]*This page reads Perfetto traces/);
  assert.doesNotMatch(await message(), /ERR:/);
  assert.equal(await page.isVisible('#trace'), false);
  await drop('header', tempFile(Buffer.concat([SAMPLE, SAMPLE.subarray(0, 9)]), 'short.pftrace'));
  await idle();
  assert.equal(await page.innerText('#trace-name'), 'short.pftrace');
  assert.match(await page.innerText('#trace-warnings'), new RegExp(`byte ${SAMPLE.length}`));
  assert.equal(await page.isVisible('#message'), false);
});

test('names that hold HTML are shown as text', async () => {
  const html = '<marquee>';
  const named = [
    {system_info: {android_build_fingerprint: html}},
    {process_tree: {processes: {pid: 5, ppid: 1, cmdline: html}}},
    {track_descriptor: {uuid: 1, thread: {pid: 5, tid: 5, thread_name: html}}},
    {timestamp: 1, track_event: {track_uuid: 1, type: 'TYPE_SLICE_BEGIN', categories: html, name: html}},
    {timestamp: 9, track_event: {track_uuid: 1, type: 'TYPE_SLICE_END'}},
    {
      timestamp: 9,
      heap_graph: {
        pid: 5,
        types: {id: 1, class_name: html},
        objects: {id: 1, type_id: 1, self_size: 8},
        roots: {object_ids: 1},
      },
    },
  ];
  await open(tempFile(trace(named.map((packet) => ({trusted_packet_sequence_id: 1, ...packet}))), `${html}.pftrace`));
  await click('Flame graph');
  await flameNames(html);
  await click('Longest slices');
  await download(() => button('Download as JSON').click());
  for (const id of ['trace-name', 'device', 'process', 'category', 'profile-list', 'flame-graph', 'rows', 'message']) {
    assert.ok((await page.textContent(`#${id}`)).includes(html), id);
  }
  assert.equal(await page.locator('marquee').count(), 0);
});

test('it fits a phone, and follows the colour scheme', async () => {
  await page.setViewportSize({width: 340, height: 700});
  await open();
  await click('Flame graph, Allocations');
  await click('Longest slices');
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  const reds = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({colorScheme});
    reds.push(await page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor))));
  }
  assert.ok(reds[0] > 200 && reds[1] < 50);
});
