// Handing a trace to a Perfetto UI, for which a small page on another loopback port stands in.
import assert from 'node:assert/strict';
import path from 'node:path';
import {after, test} from 'node:test';
import {openInPerfetto} from 'traceconv-wasm';
import {serve} from '../../tools/chromium.js';
import {ROOT, runWasm} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {openDemo} from './site.js';

// Like the real one, it listens only some time after it has loaded.
const MOCK_UI = `<!doctype html><link rel="icon" href="data:,"><script>
  setTimeout(() => addEventListener('message', ({data, source}) => {
    if (data === 'PING') return source.postMessage('PONG', '*');
    (window.received ??= []).push({...data.perfetto, buffer: [...new Uint8Array(data.perfetto.buffer)]});
  }), 300);
</script>`;

const elsewhere = await serve({'/index.html': {body: MOCK_UI}});
const ui = await serve({
  '/index.html': {body: MOCK_UI},
  '/silent.html': {body: '<!doctype html><link rel="icon" href="data:,">'},
  '/moved.html': {body: `<script>location.replace('${elsewhere.origin}')</script>`},
});
after(() => [ui, elsewhere].forEach((server) => server.close()));

const {page, button, idle, click, message, open, download} = await openDemo({
  routes: {'/demo/dist/': path.join(ROOT, 'dist'), '/demo/plain.html': {body: '<!doctype html>'}},
  otherOrigins: [ui.origin, elsewhere.origin],
});

const receivedBy = async (window) => (await window.waitForFunction(() => globalThis.received)).jsonValue();
const closing = (tab) => tab.isClosed() || tab.waitForEvent('close');

async function openWith(address) {
  await page.getByLabel('UI address').fill(address);
  const [tab] = await Promise.all([page.waitForEvent('popup'), button('Open in Perfetto UI').click()]);
  return tab;
}

test('the chosen span downloads as protobuf, and goes to the UI at the given address, once', async () => {
  await open();
  assert.equal(await page.getByLabel('UI address').inputValue(), 'https://ui.perfetto.dev');
  assert.match(await page.innerText('#ui-privacy'), /stays in your browser/);
  await page.fill('#from', '500');
  await page.fill('#to', '900');
  const name = 'gallery.500-900ms.pftrace';
  const {output} = await runWasm(SAMPLE, {mode: 'pftrace', from: '500000000ns', to: '900000000ns'});
  assert.deepEqual(await download(() => button('Download .pftrace').click()), {name, bytes: output});
  const tab = await openWith(ui.origin);
  await idle();
  assert.match(await message(), /^Handed to the Perfetto UI: gallery\.500-900ms\.pftrace/);
  assert.deepEqual(await receivedBy(tab), [{title: name, fileName: name, buffer: [...output]}]);
  await tab.close();
});

test('a tab that is closed, or has moved to another origin, gets no trace, and the page says why', async () => {
  await open();
  await (await openWith(`${ui.origin}/silent.html`)).close();
  await idle();
  assert.match(await message(), /window was closed/);
  await closing(await openWith(`${ui.origin}/moved.html`));
  await idle();
  assert.match(await message(), new RegExp(`has moved to ${elsewhere.origin}, and was not given the trace`));
});

test('a cancel and a failed cut close the tab again', async () => {
  await open();
  const tab = await openWith(`${ui.origin}/silent.html`);
  await click('Cancel');
  await closing(tab);
  await page.fill('#from', '5000');
  await click('Open in Perfetto UI');
  assert.match(await message(), /selects no event/);
  await Promise.all(
    page
      .context()
      .pages()
      .filter((other) => other.url().startsWith(ui.origin))
      .map(closing),
  );
});

test('an address that is not on the web is refused', async () => {
  await open();
  await page.getByLabel('UI address').fill('javascript:opener.close()');
  await click('Open in Perfetto UI');
  assert.match(await message(), /must start with https:\/\/ or http:\/\//);
});

test('the API posts bytes to a frame, leaves them to their owner, and gives up on a silent page', async () => {
  // A page without the demo's policy, which allows no frame of another origin.
  await page.goto(new URL('/demo/plain.html', page.url()).href);
  const outcome = await page.evaluate(async (origin) => {
    const {openInPerfetto} = await import('/demo/dist/traceconv.js');
    const frameOf = (src) =>
      document.body.appendChild(Object.assign(document.createElement('iframe'), {src})).contentWindow;
    const bytes = Uint8Array.of(1, 2, 3, 4);
    await openInPerfetto(bytes.subarray(1, 3), {url: origin, target: frameOf(origin)});
    const url = `${origin}/silent.html`;
    const error = await openInPerfetto(bytes, {url, target: frameOf(url), timeoutMs: 200}).catch((error) => error);
    return [bytes.length, error.code, error.message];
  }, ui.origin);
  assert.deepEqual(outcome, [4, 'IO', `no Perfetto UI answers at ${ui.origin}`]);
  assert.deepEqual(await receivedBy(page.frames()[1]), [{title: 'Trace', fileName: 'Trace', buffer: [2, 3]}]);
});

test('outside a page it says that it needs one', async () => {
  await assert.rejects(openInPerfetto(SAMPLE, {url: ui.origin}), {code: 'BAD_OPTION', message: /only a page/});
});
