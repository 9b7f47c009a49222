import assert from 'node:assert/strict';
import {test} from 'node:test';
import {tempFile} from '../support/run.js';
import {longTrace} from '../support/traces.js';
import {openDemo} from './site.js';

const {page, button, idle, click, message, open} = await openDemo();
// The real viewer takes a long time over 140 MiB. This one keeps what it was given.
await page.route('**/catapult_trace_viewer.html', (route) =>
  route.fulfill({
    contentType: 'text/html',
    body: `<x-profiling-view></x-profiling-view><script>
      const viewer = document.querySelector('x-profiling-view');
      viewer.timelineView = {builtPromise: Promise.resolve(), model: {}};
      viewer.setActiveTrace = (name, json) => (parent.given = json);
    </script>`,
  }),
);
await open(tempFile(longTrace(100e6, 'x'.repeat(150)), 'long.pftrace'));

test('a conversion can be cancelled, and downloads nothing then', async () => {
  const downloads = [];
  page.on('download', (download) => downloads.push(download));
  // From inside the page, so that the job cannot win the race.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (!document.getElementById('task-progress').value) return;
      document.getElementById('cancel').click();
      observer.disconnect();
    });
    observer.observe(document.getElementById('task-progress'), {attributes: true});
  });
  await click('Download as JSON');
  assert.match(await message(), /^Cancelled/);
  assert.deepEqual(downloads, []);
  await click('Dismiss');
  assert.equal(await page.isVisible('#message'), false);
});

test('during a 100 MB conversion the page draws its progress, with rate and time left', async () => {
  await page.evaluate(() => {
    // However fast the machine, the job seems slow enough for an estimate.
    const now = performance.now.bind(performance);
    performance.now = () => now() * 10;
    window.drawnFrames = [];
    (function note() {
      const [task, bar, rate] = ['task', 'task-progress', 'task-rate'].map((id) => document.getElementById(id));
      if (!task.hidden) window.drawnFrames.push({fraction: bar.value, rate: rate.textContent});
      requestAnimationFrame(note);
    })();
  });
  const [download] = await Promise.all([page.waitForEvent('download'), button('Download as systrace').click()]);
  await idle();
  await download.cancel();
  assert.match(await message(), /long\.systrace, \d{3} MB/);
  const drawn = await page.evaluate(() => window.drawnFrames.filter(({fraction}) => fraction > 0 && fraction < 1));
  assert.ok(new Set(drawn.map(({fraction}) => fraction)).size >= 2, 'frames were drawn while it ran');
  assert.match(drawn.at(-1).rate, /^[\d.]+ [kMG]B\/s, about \d+ s left$/);
});

test('JSON too big for the legacy viewer leads to the choice of an end to keep', async () => {
  await click('Open in legacy viewer');
  await click('Neither');
  assert.equal(await page.isVisible('#viewer'), false);
  const firstTimes = [];
  for (const choice of ['Keep the start', 'Keep the end']) {
    await click('Open in legacy viewer');
    await button(choice).click();
    await page.waitForFunction(() => Boolean(window.given));
    const [length, firstTime] = await page.evaluate(() => {
      const {given} = window;
      window.given = undefined;
      return [given.length, Number(/(\d+\.\d+): tracing_mark_write: B/.exec(given)[1])];
    });
    assert.ok(length > 120 * 2 ** 20 && length <= 140 * 2 ** 20, `${length} characters`);
    assert.match(await page.innerText('#viewer-notes'), /kept/i);
    firstTimes.push(firstTime);
    await click('Close the viewer');
  }
  assert.ok(firstTimes[0] < firstTimes[1]);
});
