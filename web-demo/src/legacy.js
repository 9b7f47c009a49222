// Opens catapult's trace viewer. It gets a frame and not a window, which a popup blocker would stop after a long job.
import {convert} from 'traceconv-wasm';
import {chosenCut} from './cut.js';
import {byId, element} from './dom.js';
import {runTask} from './tasks.js';

const VIEWER_URL = 'legacy/catapult_trace_viewer.html';
const MAX_JSON_BYTES = 140 * 2 ** 20;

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

/** @param {string} name @param {string} json */
async function openViewer(name, json) {
  const frame = element('iframe', {src: VIEWER_URL, title: 'Legacy viewer'});
  byId('viewer').append(frame);
  show(byId('viewer')).then(() => frame.remove());
  await new Promise((resolve) => {
    frame.onload = resolve;
    byId('viewer').addEventListener('close', resolve, {once: true});
  });
  if (!byId('viewer').open) return;
  const viewer = /** @type {any} */ (frame.contentDocument?.querySelector('x-profiling-view'));
  if (viewer) return viewer.setActiveTrace(name, json);
  byId('viewer').close();
  throw new Error('this site was built without the legacy viewer: download the JSON, and open it in chrome://tracing');
}

/** @param {File} trace @param {'start' | 'end'} [truncate] */
async function openInLegacy(trace, truncate) {
  const cut = chosenCut();
  if (!cut) return;
  let isTooBig = false;
  await runTask('Converting for the legacy viewer', trace, async (controls) => {
    const {stream, report} = convert(trace, {
      ...cut,
      ...(truncate && {truncate, maxSize: MAX_JSON_BYTES}),
      ...controls,
    });
    const json = await textIfSmall(stream);
    if (typeof json !== 'string') return void (isTooBig = true);
    const {notes = [], warnings} = await report;
    byId('viewer-notes').textContent = notes.join('. ');
    await openViewer(trace.name, json);
    return {notes, warnings};
  });
  if (!isTooBig) return;
  const choice = await show(byId('too-big'));
  if (choice === 'start' || choice === 'end') await openInLegacy(trace, choice);
}

/** @param {File} trace */
export function offerLegacyViewer(trace) {
  byId('open-legacy').onclick = () => openInLegacy(trace);
}
