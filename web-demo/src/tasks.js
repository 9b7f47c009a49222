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
const ESTIMATE_AFTER_S = 0.4;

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
  const [bar, rate] = [byId('task-progress'), byId('task-rate')];
  /** Speed is counted from the first report, since starting the worker says nothing about it. */
  let first = {fraction: 1, time: 0};
  /** @type {Controls['onProgress']} */
  function draw({fraction}) {
    const time = performance.now();
    if (fraction < first.fraction || fraction === 1) first = {fraction, time};
    const seconds = (time - first.time) / 1000;
    const speed = (fraction - first.fraction) / seconds;
    const isKnown = speed > 0 && fraction < 1 && seconds > ESTIMATE_AFTER_S;
    rate.textContent = isKnown
      ? `${formatBytes(traceBytes * speed)}/s, about ${Math.ceil((1 - fraction) / speed)} s left`
      : '';
    // What follows the end, such as a query on the trace just loaded, takes a time that nobody knows.
    if (fraction < 1) bar.value = fraction;
    else bar.removeAttribute('value');
  }
  draw({fraction: 1});
  return draw;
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
