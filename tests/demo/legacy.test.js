import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {heapGraph} from '../profiles/support.js';
import {trace} from '../support/encode.js';
import {needing} from '../support/optional.js';
import {tempFile} from '../support/run.js';
import {openDemo, SITE} from './site.js';

const {page, button, click, message, open} = await openDemo();
const WITH_VIEWER = needing(fs.existsSync(path.join(SITE, 'legacy')), 'the viewer');

test(
  'the legacy viewer opens with the trace in it, and its button, Back and Escape close it',
  WITH_VIEWER,
  async () => {
    await open();
    for (const close of [
      () => button('Close the viewer').click(),
      () => page.evaluate(() => history.back()),
      (frame) => frame.evaluate(() => focus()).then(() => page.keyboard.press('Escape')),
    ]) {
      await click('Open in legacy viewer');
      const frame = await (await page.$('#viewer iframe')).contentFrame();
      const names = await frame.waitForFunction(() =>
        window.profilingView.timelineView.model?.getAllThreads().map(({name}) => name),
      );
      assert.ok((await names.jsonValue()).includes('RenderThread'));
      await close(frame);
      await page.locator('iframe').waitFor({state: 'detached'});
      await page.waitForFunction(() => !history.state);
      assert.ok(await page.isVisible('#trace'));
    }
  },
);

test('a trace of which it can draw nothing gets the reason, and what to use instead', WITH_VIEWER, async () => {
  await open(tempFile(trace(heapGraph({1: ['a', 8]}, [1]))));
  await click('Open in legacy viewer');
  await page.locator('#message.error').waitFor();
  assert.match(await message(), /found nothing that it can draw.*Use "Open in Perfetto UI"/);
  assert.equal(await page.isVisible('#viewer'), false);
});
