// Drives dist/traceconv_bundle.js in Chromium, as a viewer's page does.
import path from 'node:path';
import {after} from 'node:test';
import {launchChromium, serve} from '../../tools/chromium.js';
import {ROOT} from './run.js';

/** A page on a server that has dist/ at `/dist/`, and `routes`. It closes when the file's tests end. */
export async function openPage(routes) {
  const server = await serve({...routes, '/dist/': path.join(ROOT, 'dist')});
  const context = await launchChromium(server.origin);
  after(async () => {
    await context.close();
    server.close();
  });
  const page = await context.newPage();
  await page.goto(server.origin);
  return page;
}

/**
 * Posts the requests to one worker, and gives its messages once `isLast` has been true for one message per request.
 * A request's `trace` may be bytes, which become a Blob. A result's `buffer` comes back as a Buffer, with `bufferType`.
 */
export async function askWorker(
  page,
  requests,
  {url = '/dist/traceconv_bundle.js', isLast = (message) => message.status === 'NotRunning'} = {},
) {
  const sendable = requests.map((request) =>
    request.trace instanceof Uint8Array
      ? {...request, trace: {base64: Buffer.from(request.trace).toString('base64')}}
      : request,
  );
  const messages = await page.evaluate(
    async ({sendable, url, isLastSource}) => {
      const isLast = (0, eval)(isLastSource);
      const worker = new Worker(url);
      const messages = [];
      await new Promise((resolve, reject) => {
        worker.onerror = (event) => reject(new Error(event.message));
        worker.onmessage = ({data}) => {
          messages.push(data);
          if (messages.filter(isLast).length === sendable.length) setTimeout(resolve, 50);
        };
        for (const request of sendable) {
          const base64 = request.trace?.base64;
          worker.postMessage(
            base64 === undefined ? request : {...request, trace: new Blob([Uint8Array.fromBase64(base64)])},
          );
        }
      });
      worker.terminate();
      for (const message of messages.filter(({buffer}) => buffer)) {
        message.bufferType = message.buffer.constructor.name;
        message.buffer = (await new Blob([message.buffer]).bytes()).toBase64();
      }
      return messages;
    },
    {sendable, url, isLastSource: String(isLast)},
  );
  return messages.map((message) =>
    message.bufferType ? {...message, buffer: Buffer.from(message.buffer, 'base64')} : message,
  );
}
