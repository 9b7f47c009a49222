// One long task at a time, with its progress bar, its cancel button and its outcome.
import {TraceconvError} from 'traceconv-wasm';
import {byId} from './dom.js';
import {formatBytes} from './format.js';
import {sentence, showMessage} from './message.js';
import {findUnreadableFile} from './trace.js';

/** @import {Progress} from 'traceconv-wasm' */
/** @import {Outcome} from './message.js' */
/** @import {Trace} from './trace.js' */

/**
 * @typedef {object} Controls
 * @property {AbortSignal} signal
 * @property {(progress: Pick<Progress, 'fraction'>) => void} onProgress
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

/** @type {(() => void) | undefined} */
let waiting;

/** @param {unknown} error @param {Trace} trace */
async function inPlainWords(error, trace) {
  const unreadable = await findUnreadableFile(trace);
  if (unreadable)
    return `Cannot read ${unreadable.name}: it has changed on disk, has gone, or is a folder. Open it again.`;
  const message = error instanceof Error ? error.message : String(error);
  const advice = error instanceof TraceconvError ? ADVICE[error.code] : undefined;
  return `${sentence(message.replace(' (ERR:fmt)', ''))} ${advice ?? ''}`.trim();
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
 * @param {string} name @param {Trace} trace @param {(controls: Controls) => Promise<Outcome | void>} work
 * @param {string} [cancelled] What to say after a cancel.
 */
export async function runTask(name, trace, work, cancelled = 'Cancelled') {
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
    outcome = task.signal.aborted ? {text: cancelled} : {text: await inPlainWords(error, trace), isError: true};
  }
  if (running !== task) return;
  if (document.activeElement === byId('cancel')) origin?.focus();
  setRunning(undefined);
  const next = waiting;
  waiting = undefined;
  // A task clears the message as it starts, so this one's comes after.
  next?.();
  if (outcome.text || outcome.notes?.length || outcome.warnings?.length) showMessage(outcome);
}

/** Calls `start` now, or else when the running task has ended. Only the latest call waits. @param {() => void} start */
export function afterTask(start) {
  if (running) waiting = start;
  else start();
}

/** Ends the running task without a word, to make way for another. */
export function abandonTask() {
  running?.abort();
  waiting = undefined;
  setRunning(undefined);
}

byId('cancel').onclick = () => running?.abort();
document.addEventListener('keydown', ({key}) => key === 'Escape' && (running ? running.abort() : showMessage({})));
