// Opens catapult's trace viewer. It gets a frame and not a window, which a popup blocker would stop after a long job.
import {convert} from 'traceconv-wasm';
import {chosenCut} from './cut.js';
import {byId, element} from './dom.js';
import {remarksOf, showMessage} from './message.js';
import {runTask} from './tasks.js';

/** @import {Trace} from './trace.js' */

const VIEWER_URL = 'legacy/catapult_trace_viewer.html';
const MAX_JSON_BYTES = 140 * 2 ** 20;
const NOTHING_TO_SHOW = `the legacy viewer found nothing that it can draw: it shows only slices, scheduling and counters. \
Use "Open in Perfetto UI" instead, or this page's SQL and flame graphs`;

/** The whole text, or nothing as soon as it is too big. @param {ReadableStream<Uint8Array>} stream */
async function textIfSmall(stream) {
  const reader = stream.getReader();
  const decoder = new TextDecoder();
  let text = '';
  for (let size = 0, next; !(next = await reader.read()).done;) {
    size += next.value.length;
    if (size > MAX_JSON_BYTES) return reader.cancel();
    text += decoder.decode(next.value, {stream: true});
  }
  return text;
}

/** @param {HTMLDialogElement} dialog @returns {Promise<string>} The value of the button that closed it. */
function show(dialog) {
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** The viewer would show a blank page. No event tells when it has read the trace. @param {any} viewer @param {HTMLElement} frame */
async function closeIfEmpty(viewer, frame) {
  const timeline = viewer.timelineView;
  while (frame.isConnected && !timeline.builtPromise) await new Promise(requestAnimationFrame);
  await timeline.builtPromise;
  if (!frame.isConnected || timeline.model) return;
  byId('viewer').close();
  showMessage({text: NOTHING_TO_SHOW, isError: true});
}

/** @param {string} name @param {string} json */
async function openViewer(name, json) {
  const frame = element('iframe', {src: VIEWER_URL, title: 'Legacy viewer'});
  byId('viewer').append(frame);
  // An entry of its own lets Back close the viewer, and not leave the page.
  history.pushState({isViewer: true}, '');
  onpopstate = () => byId('viewer').close();
  show(byId('viewer')).then(() => {
    frame.remove();
    if (history.state?.isViewer) history.back();
  });
  await new Promise((resolve) => {
    frame.onload = resolve;
    byId('viewer').addEventListener('close', resolve, {once: true});
  });
  if (!byId('viewer').open) return;
  // Keys go to the frame, which the dialog does not hear.
  frame.contentWindow?.addEventListener('keydown', ({key}) => key === 'Escape' && byId('viewer').close(), true);
  const viewer = /** @type {any} */ (frame.contentDocument?.querySelector('x-profiling-view'));
  if (!viewer) {
    byId('viewer').close();
    throw new Error(
      'this site was built without the legacy viewer: download the JSON, and open it in chrome://tracing',
    );
  }
  viewer.setActiveTrace(name, json);
  closeIfEmpty(viewer, frame);
}

/** @param {Trace} trace @param {'start' | 'end'} [truncate] */
async function openInLegacy(trace, truncate) {
  const cut = chosenCut();
  if (!cut) return;
  let isTooBig = false;
  await runTask('Converting for the legacy viewer', trace, async (controls) => {
    const {stream, report} = convert(trace, {
      ...cut.options,
      ...(truncate && {truncate, maxSize: MAX_JSON_BYTES}),
      ...controls,
    });
    const json = await textIfSmall(stream).catch(cut.explainError);
    if (typeof json !== 'string') return void (isTooBig = true);
    const {notes, warnings} = remarksOf(await report);
    byId('viewer-notes').textContent = notes.join('. ');
    await openViewer(trace.name, json);
    return {notes, warnings};
  });
  if (!isTooBig) return;
  const choice = await show(byId('too-big'));
  if (choice === 'start' || choice === 'end') await openInLegacy(trace, choice);
}

/** @param {Trace} trace */
export function offerLegacyViewer(trace) {
  byId('open-legacy').onclick = () => openInLegacy(trace);
}
