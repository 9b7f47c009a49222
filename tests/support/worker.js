// Drives dist/traceconv_bundle.js in Chromium, as a viewer's page does.
import fs from 'node:fs';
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

/** The worker's script, after some code of the test's own. */
export const workerAfter = (prelude) => ({
  body: `${prelude};\n${fs.readFileSync(path.join(ROOT, 'dist/traceconv_bundle.js'))}`,
});

/** The kinds of the messages in order, with a job status as its value and a run of statuses as one. */
export const outline = (messages) =>
  messages
    .map(({kind, status}) => (kind === 'updateJobStatus' ? status : kind))
    .filter((kind, index, kinds) => kind !== 'updateStatus' || kinds[index - 1] !== kind);

/**
 * Posts the requests to one worker, and gives its messages once `isLast` has been true for one message per request.
 * A request's `trace` may be bytes or `{url}`, which become a Blob.
 * A result's `buffer` comes back as a Buffer, with `bufferType`.
 */
export async function askWorker(
  page,
  requests,
  {
    url = '/dist/traceconv_bundle.js',
    isLast = (message) => message.status === 'NotRunning' || message.kind === 'jobCompleted',
  } = {},
) {
  const sendable = requests.map((request) =>
    request.trace instanceof Uint8Array
      ? {...request, trace: {base64: Buffer.from(request.trace).toString('base64')}}
      : request,
  );
  const messages = await page.evaluate(
    async ({sendable, url, isLastSource}) => {
      const isLast = (0, eval)(isLastSource);
      for (const request of sendable) {
        if (request.trace?.base64 !== undefined)
          request.trace = new Blob([Uint8Array.fromBase64(request.trace.base64)]);
        else if (request.trace?.url) request.trace = await (await fetch(request.trace.url)).blob();
      }
      const worker = new Worker(url);
      const messages = [];
      await new Promise((resolve, reject) => {
        worker.onerror = (event) => reject(new Error(event.message));
        worker.onmessage = ({data}) => {
          messages.push(data);
          if (messages.filter(isLast).length === sendable.length) setTimeout(resolve, 50);
        };
        for (const request of sendable) worker.postMessage(request);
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
