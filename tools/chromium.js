// A loopback file server, and a Chromium that can reach nothing else. For the tests and the benchmark.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import {pipeline} from 'node:stream';
import {setTimeout} from 'node:timers/promises';
import {chromium} from 'playwright-core';

/** @import {BrowserContext} from 'playwright-core' */

/** What an idle browser uses in half a second, at most. */
const QUIET_CPU_SECONDS = 0.03;

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** @param {string} name @returns {string | undefined} */
export const findProgram = (name) =>
  (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find(fs.existsSync);

/**
 * @param {Record<string, string | {body: string | Uint8Array, headers?: object}>} routes By URL path: a file, a body,
 *   or, for a path that ends in `/`, a folder. The first that has something to give wins. `/` is a blank page unless a
 *   route has it.
 * @param {(request: http.IncomingMessage) => void} [onPost] Hears what a page posts.
 * @returns {Promise<{origin: string, close: () => void}>}
 */
export async function serve(routes, onPost) {
  /** @param {string} wanted */
  function contentOf(wanted) {
    for (const [route, target] of Object.entries(routes)) {
      if (typeof target !== 'string') {
        if (route === wanted) return target.body;
      } else if (route.endsWith('/') ? wanted.startsWith(route) : route === wanted) {
        const file = path.join(target, wanted.slice(route.length));
        if (fs.statSync(file, {throwIfNoEntry: false})?.isFile()) return fs.createReadStream(file);
      }
    }
    return wanted === '/index.html' ? '<!doctype html><input type="file">' : undefined;
  }
  const server = http.createServer((request, response) => {
    if (request.method === 'POST') onPost?.(request);
    const wanted = new URL(request.url ?? '/', 'http://127.0.0.1').pathname.replace(/\/$/, '/index.html');
    const content = contentOf(wanted);
    const route = routes[wanted];
    response.writeHead(content === undefined ? 404 : 200, {
      'content-type': CONTENT_TYPES[path.extname(wanted)] ?? 'application/octet-stream',
      ...(typeof route === 'object' && route.headers),
    });
    if (content instanceof fs.ReadStream) pipeline(content, response, () => {});
    else response.end(content);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
  const {port} = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections()};
}

/**
 * Starts $CHROMIUM, or `chromium` from PATH. Its profile is on disk, since a private window keeps Blobs and OPFS in
 * memory. Close the context that it returns.
 * @param {string} origin
 * @param {Parameters<typeof chromium.launchPersistentContext>[1]} [settings]
 */
export function launchChromium(origin, settings) {
  const executablePath = process.env.CHROMIUM ?? findProgram('chromium');
  if (!executablePath) throw new Error('no chromium on PATH; install it, or set $CHROMIUM');
  const offline = [
    '--disable-quic',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    `--gaia-url=${origin}`,
  ];
  return chromium.launchPersistentContext('', {...settings, executablePath, args: ['--disable-gpu', ...offline]});
}

/** @param {BrowserContext} context Gives a function that lists the browser's processes as they are then. */
async function processLister(context) {
  const session = await /** @type {import('playwright-core').Browser} */ (context.browser()).newBrowserCDPSession();
  return async () => (await session.send('SystemInfo.getProcessInfo')).processInfo;
}

/** Waits until the browser has finished starting, as a user's has, or for 15 s. @param {BrowserContext} context */
export async function untilQuiet(context) {
  const listProcesses = await processLister(context);
  const usedSeconds = async () => (await listProcesses()).reduce((sum, {cpuTime}) => sum + cpuTime, 0);
  for (let round = 0; round < 30; round++) {
    const before = await usedSeconds();
    await setTimeout(500);
    if ((await usedSeconds()) - before < QUIET_CPU_SECONDS) return;
  }
}

/** The peak RSS of the largest renderer, which is the tab's. Linux only. @param {BrowserContext} context */
export async function tabPeakMiB(context) {
  const listProcesses = await processLister(context);
  const renderers = (await listProcesses()).filter(({type}) => type === 'renderer');
  const peaksKiB = renderers.map(({id}) =>
    Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]),
  );
  return Math.max(...peaksKiB) / 1024;
}
