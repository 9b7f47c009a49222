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

  const button = (name) => page.getByRole('button', {name});
  const idle = () => page.locator('#task').waitFor({state: 'hidden'});
  async function click(name) {
    await button(name).click();
    await idle();
  }
  return {
    page,
    requests,
    button,
    idle,
    click,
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
    async drop(selector, name, bytes) {
      const dataTransfer = await page.evaluateHandle(
        ([name, base64]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
          return transfer;
        },
        [name, Buffer.from(bytes).toString('base64')],
      );
      await page.dispatchEvent(selector, 'drop', {dataTransfer});
      await idle();
    },
  };
}
