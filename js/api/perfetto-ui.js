// Hands a trace to a Perfetto UI in another window, by the UI's postMessage handshake. Nothing is uploaded.
import {TraceconvError} from '../core/error.js';

/**
 * @typedef {object} PerfettoUiOptions
 * @property {string | URL} [url] The UI's address. `https://ui.perfetto.dev` by default.
 * @property {string} [title] What the UI calls the trace.
 * @property {Window} [target] A window or frame that is loading the UI from `url`, in place of a new tab.
 * @property {number} [timeoutMs] How long the UI may take to answer once the trace is ready. 60,000 by default.
 * @property {AbortSignal} [signal]
 */

const DEFAULT_URL = 'https://ui.perfetto.dev';
const PING_INTERVAL_MS = 100;

/** Any other scheme could run script in this page. @param {string | URL} url */
function webAddress(url) {
  const address = URL.canParse(url, location.href) ? new URL(url, location.href) : undefined;
  if (address?.protocol === 'https:' || address?.protocol === 'http:') return address;
  throw new TraceconvError('BAD_OPTION', 'the address of the Perfetto UI must start with https:// or http://');
}

/**
 * The UI drops what is posted before it listens, so this asks until it answers.
 * @param {Window} ui @param {string} origin @param {number} timeoutMs @param {AbortSignal} [signal]
 */
async function untilReady(ui, origin, timeoutMs, signal) {
  /** @type {string | undefined} */
  let answeringOrigin;
  const listen = (/** @type {MessageEvent} */ event) => {
    if (event.source === ui && event.data === 'PONG') answeringOrigin = event.origin;
  };
  addEventListener('message', listen);
  try {
    for (const deadline = performance.now() + timeoutMs; !answeringOrigin; signal?.throwIfAborted()) {
      if (ui.closed)
        throw new TraceconvError('IO', "the Perfetto UI's window was closed, or is cut off from this page");
      if (performance.now() > deadline) throw new TraceconvError('IO', `no Perfetto UI answers at ${origin}`);
      // To any origin, since the window has another until its page has loaded.
      ui.postMessage('PING', '*');
      await new Promise((resolve) => setTimeout(resolve, PING_INTERVAL_MS));
    }
  } finally {
    removeEventListener('message', listen);
  }
  if (answeringOrigin !== origin) {
    throw new TraceconvError(
      'IO',
      `the page at ${origin} has moved to ${answeringOrigin}, and was not given the trace`,
    );
  }
}

/**
 * Opens a trace in a Perfetto UI. Call it in the handler of a click, with a promise if the trace is still being made:
 * a browser blocks a tab that opens later. It resolves once the trace is posted. On failure it closes its tab.
 * @param {Blob | ArrayBuffer | ArrayBufferView<ArrayBuffer> | Promise<Blob | ArrayBuffer | ArrayBufferView<ArrayBuffer>>} trace
 * @param {PerfettoUiOptions} [options]
 * @returns {Promise<void>}
 */
export async function openInPerfetto(trace, options = {}) {
  const {url = DEFAULT_URL, title = 'Trace', target, timeoutMs = 60_000, signal} = options;
  // A failure below is the one to report, even if the trace then fails too.
  Promise.resolve(trace).catch(() => {});
  if (typeof window === 'undefined') throw new TraceconvError('BAD_OPTION', 'only a page can open a Perfetto UI');
  const address = webAddress(url);
  signal?.throwIfAborted();
  const ui = target ?? window.open(address);
  if (!ui) throw new TraceconvError('IO', "the browser blocked the Perfetto UI's tab: allow pop-ups for this page");
  try {
    const buffer = await new Blob([await trace]).arrayBuffer();
    await untilReady(ui, address.origin, timeoutMs, signal);
    ui.postMessage({perfetto: {buffer, title, fileName: title}}, address.origin, [buffer]);
  } catch (error) {
    if (!target) ui.close();
    throw error;
  }
}
