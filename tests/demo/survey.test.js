// Janky frames, and processes without events.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {bundle, marker} from '../convert/packets.js';
import {frame, frameEnd} from '../data/packets.js';
import {trace} from '../support/encode.js';
import {tempFile} from '../support/run.js';
import {openDemo} from './site.js';

const {page, requests, button, click, message, open, download, surveyed} = await openDemo();

const [NO_JANK, APP_DEADLINE_MISSED] = [1, 64];
const frameAt = (ms, durationMs, jank_type) => [
  frame(ms * 1000, 'actual_surface', {cookie: ms, token: ms, display_frame_token: ms, pid: 10, jank_type}),
  frameEnd((ms + durationMs) * 1000, ms),
];
const TRACE = trace(
  {process_tree: {processes: ['app', 'idle', 'marker'].map((cmdline, index) => ({pid: 10 + index, ppid: 1, cmdline}))}},
  bundle(0, [marker(100e3, 12, 'I|12|first'), marker(2100e3, 12, 'I|12|last')]),
  frameAt(300, 8, NO_JANK),
  frameAt(600, 40, APP_DEADLINE_MISSED),
  frameAt(1590, 20, APP_DEADLINE_MISSED),
  frameAt(1600, 70, APP_DEADLINE_MISSED),
);
const offered = () => page.locator('#process option').allTextContents();

test('one click on a janky frame selects the time around it, and close frames share a mark', async () => {
  await open(tempFile(TRACE, 'scroll.pftrace'));
  await surveyed();
  assert.match(await page.innerText('#jank-hint'), /^3 janky frames/);
  assert.equal(await button('Janky frame of').count(), 2);
  const mark = button('Janky frame of 70 ms in app: App Deadline Missed');
  await mark.click();
  const [{x, width}, selection] = [await mark.boundingBox(), await page.locator('#selection').boundingBox()];
  assert.ok(x + width / 2 > selection.x && x + width / 2 < selection.x + selection.width);
  assert.equal((await download(() => button('Download .pftrace').click())).name, 'scroll.1450-1620ms.pftrace');
  await click('Load the sample');
  assert.deepEqual([await page.isVisible('#jank'), await page.isVisible('#jank-hint')], [false, false]);
});

test('a process without events is not offered', async () => {
  await open(tempFile(TRACE));
  await surveyed();
  assert.deepEqual(await offered(), ['All processes', 'app 10', 'marker 12']);
});

test('a big trace is loaded into the engine only on request, and until then an empty process is named as such', async () => {
  const padding = trace({for_testing: {str: 'x'.repeat(1e6)}});
  await open(tempFile(Buffer.concat([TRACE, ...Array(65).fill(padding)])));
  await page.selectOption('#process', '11');
  await click('Download as JSON');
  assert.match(await message(), /^There is no event of idle 11 for this format/);
  assert.ok(!requests.some((url) => url.includes('engine')));
  await click('Mark janky frames');
  assert.equal(await button('Janky frame of').count(), 2);
});

test('a trace that has only frames gets the chart and its marks too', async () => {
  await open(tempFile(trace(frameAt(300, 8, NO_JANK), frameAt(600, 40, APP_DEADLINE_MISSED))));
  await surveyed();
  await click('Janky frame of 40 ms');
  assert.deepEqual([await page.inputValue('#from'), await page.inputValue('#to')], ['250', '390']);
});
