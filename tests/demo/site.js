// The built demo in Chromium, served from a folder that is not the server's root.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {afterEach} from 'node:test';
import {ROOT} from '../support/run.js';
import {openPage} from '../support/worker.js';

export const SITE = path.join(ROOT, 'build/demo');

/** The page may load from `otherOrigins` too. */
export async function openDemo({routes, otherOrigins = []} = {}) {
  const page = await openPage({...routes, '/demo/': SITE, '/favicon.ico': {body: ''}});
  page.setDefaultTimeout(120e3);
  const url = new URL('/demo/', page.url()).href;
  const requests = [];
  const problems = [];
  page.on('pageerror', ({message}) => problems.push(message));
  page.context().on('request', (request) => {
    requests.push(request.url());
    const isExpected = ['blob:', 'data:', url, ...otherOrigins].some((start) => request.url().startsWith(start));
    if (request.method() !== 'GET' || !isExpected) problems.push(request.url());
  });
  afterEach(() => assert.deepEqual(problems.splice(0), [], 'no exception, and nothing is sent anywhere'));

  const devtools = await page.context().newCDPSession(page);
  const button = (name) => page.getByRole('button', {name});
  const idle = () => page.locator('#task').waitFor({state: 'hidden'});
  async function click(name) {
    await button(name).click();
    await idle();
  }
  return {
    page,
    devtools,
    requests,
    button,
    idle,
    click,
    surveyed: () => page.locator('#cut[aria-busy=false]').waitFor({state: 'attached'}),
    /** The names in the flame graph, once one has `text`. */
    async flameNames(text) {
      const labels = page.locator('.d3-flame-graph-label');
      await labels.filter({hasText: text}).first().waitFor({state: 'attached'});
      return (await labels.allTextContents()).map((label) => label.replace(/ \([^(]*\)$/, ''));
    },
    message: () => page.locator('#message').innerText(),
    /** Starts afresh, with that file or else the sample. */
    async open(file) {
      requests.length = 0;
      await page.goto(url);
      if (!file) return click('Load the sample');
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button('Choose a trace').click()]);
      await chooser.setFiles(file);
      await idle();
    },
    async download(action) {
      const [download] = await Promise.all([page.waitForEvent('download'), action()]);
      await idle();
      return {name: download.suggestedFilename(), bytes: fs.readFileSync(await download.path())};
    },
    /** As from a file manager: the browser itself makes the events, and would leave the page if nothing took the files. */
    async drop(selector, ...files) {
      await page.locator(selector).scrollIntoViewIfNeeded();
      const {x, y} = await page.locator(selector).boundingBox();
      const drag = {x: x + 8, y: y + 8, data: {items: [], files, dragOperationsMask: 1}};
      for (const type of ['dragEnter', 'dragOver']) await devtools.send('Input.dispatchDragEvent', {type, ...drag});
      await page.locator('.over').waitFor();
      await devtools.send('Input.dispatchDragEvent', {type: 'drop', ...drag});
      await page.locator('.over').waitFor({state: 'detached'});
    },
  };
}
