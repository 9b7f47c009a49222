// One long task at a time, with its progress bar, its cancel button and its outcome.
import {TraceconvError} from 'traceconv-wasm';
import {byId, fillList} from './dom.js';
import {capitalised, formatBytes} from './format.js';

/** @import {Progress} from 'traceconv-wasm' */

/**
 * @typedef {object} Controls
 * @property {AbortSignal} signal
 * @property {(progress: Pick<Progress, 'fraction'>) => void} onProgress
 *
 * @typedef {{text?: string, notes?: string[], warnings?: string[], isError?: boolean}} Outcome
 */

/** An estimate from less than this is noise. */
const ESTIMATE_AFTER_S = 0.3;

/** @type {Record<string, string>} */
const ADVICE = {
  BAD_FORMAT: 'This page reads Perfetto traces, Chrome JSON and systrace.',
  NO_MEMORY: 'Close other tabs, or use the command line.',
  STORAGE: 'Free some disk space, or leave private browsing.',
};

/** @type {AbortController | undefined} */
let running;

/** @param {string} text */
const sentence = (text) => capitalised(text).replace(/(?<![.?!])$/, '.');

/** @param {unknown} error */
function inPlainWords(error) {
  const message = error instanceof Error ? error.message : String(error);
  const advice = error instanceof TraceconvError ? ADVICE[error.code] : undefined;
  return `${sentence(message.replace(' (ERR:fmt)', ''))} ${advice ?? ''}`.trim();
}

/** @param {Outcome} outcome */
function showMessage({text, notes = [], warnings = [], isError = false}) {
  byId('message-text').textContent = [text ?? [], notes].flat().map(sentence).join(' ');
  fillList(byId('message-warnings'), warnings.map(capitalised));
  byId('message').classList.toggle('error', isError);
  byId('message').hidden = !text && !notes.length && !warnings.length;
}

/** @param {AbortController | undefined} task */
function setRunning(task) {
  running = task;
  byId('task').hidden = !task;
  // A button that is really disabled would lose the keyboard's focus.
  for (const button of document.querySelectorAll('.task')) button.ariaDisabled = String(Boolean(task));
}

/** @param {number} traceBytes @returns {Controls['onProgress']} */
function progressBar(traceBytes) {
  const start = performance.now();
  const [bar, rate] = [byId('task-progress'), byId('task-rate')];
  bar.removeAttribute('value');
  rate.textContent = '';
  return ({fraction}) => {
    const seconds = (performance.now() - start) / 1000;
    bar.value = fraction;
    // What follows, such as a query on the trace just loaded, takes a time that nobody knows.
    if (fraction === 1) bar.removeAttribute('value');
    const speed = fraction / seconds;
    const isKnown = fraction > 0 && fraction < 1 && seconds > ESTIMATE_AFTER_S;
    rate.textContent = isKnown
      ? `${formatBytes(traceBytes * speed)}/s, about ${Math.ceil((1 - fraction) / speed)} s left`
      : '';
  };
}

/**
 * Runs `work`, unless a task is running, and shows how it ended.
 * @param {string} name @param {Blob} trace @param {(controls: Controls) => Promise<Outcome | void>} work
 */
export async function runTask(name, trace, work) {
  if (running) return;
  const task = new AbortController();
  const origin = /** @type {HTMLElement | null} */ (document.activeElement);
  showMessage({});
  byId('task-name').textContent = name;
  setRunning(task);
  /** @type {Outcome} */
  let outcome;
  try {
    outcome = (await work({signal: task.signal, onProgress: progressBar(trace.size)})) ?? {};
  } catch (error) {
    outcome = task.signal.aborted ? {text: 'Cancelled'} : {text: inPlainWords(error), isError: true};
  }
  if (running !== task) return;
  if (document.activeElement === byId('cancel')) origin?.focus();
  setRunning(undefined);
  showMessage(outcome);
}

/** Ends the running task without a word, to make way for another. */
export function abandonTask() {
  running?.abort();
  setRunning(undefined);
}

byId('cancel').onclick = () => running?.abort();
byId('dismiss').onclick = () => showMessage({});
document.addEventListener('keydown', ({key}) => key === 'Escape' && (running ? running.abort() : showMessage({})));
