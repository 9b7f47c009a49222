// Inputs far past what the reference can take. The 5 GB rows need about 35 GB of disk, in the cache and in $TMPDIR.
import {convert} from '../../js/index.js';
import {androidTrace, trackEventTrace} from '../inputs.js';
import {OUR_WORKER, runCli, runWorker} from '../runners.js';

/** @import {Measurement, Row} from '../row.js' */

const KINDS = [
  {name: 'ftrace', title: 'ftrace', trace: androidTrace, megabytes: 5000, format: /** @type {const} */ ('systrace')},
  {
    name: 'trackevent',
    title: 'TrackEvent',
    trace: trackEventTrace,
    megabytes: 2000,
    format: /** @type {const} */ ('json'),
  },
];
const CANCELS = 9;

/** @param {typeof KINDS[0]} kind @param {'file' | 'pipe'} sink @returns {Row} */
const flatMemoryRow = ({name, title, trace, megabytes, format}, sink) => ({
  name: `scale-${name}-${sink}`,
  title: `${megabytes / 1000} GB of ${title} to a ${sink}, Node`,
  isOptIn: true,
  async ours() {
    const tenth = await runCli([format], trace(megabytes / 10), sink);
    const whole = await runCli([format], trace(megabytes), sink);
    const msPerByte = (/** @type {Measurement} */ {wallMs, inputBytes = 0}) => wallMs / inputBytes;
    const details = {
      'time per MB against a tenth of the size': msPerByte(whole) / msPerByte(tenth),
      'peak at a tenth of the size, MiB': tenth.peakMiB ?? 0,
    };
    return {...whole, details: {...whole.details, ...details}};
  },
});

/** So much TrackEvent fits the store's budget. */
const UNSPILLED_MEGABYTES = 100;

/** @type {Row} */
const spillRow = {
  name: 'scale-trackevent-spill',
  title: '2 GB of TrackEvent, against no spilling, Node',
  isOptIn: true,
  async ours() {
    const small = await watchedRun(trackEventTrace(UNSPILLED_MEGABYTES), 'json');
    if (small.spilledBytes)
      throw new Error(`${UNSPILLED_MEGABYTES} MB were spilled, so there is nothing to compare with`);
    const {longestPauseMs, ...big} = await watchedRun(trackEventTrace(2000), 'json');
    const details = {
      'time per MB against a trace that is not spilled':
        big.wallMs / big.inputBytes / (small.wallMs / small.inputBytes),
      'longest pause in progress, ms': longestPauseMs,
    };
    return {...big, details};
  },
};

/** Converts, and notes the longest time for which progress stood still. @param {string} trace @param {'json' | 'systrace'} format @param {AbortSignal} [signal] */
async function watchedRun(trace, format, signal) {
  const start = performance.now();
  let last = {fraction: 0, at: start};
  let longestPauseMs = 0;
  const {stream, report} = convert(trace, {
    format,
    signal,
    onProgress({fraction}) {
      if (fraction === last.fraction) return;
      longestPauseMs = Math.max(longestPauseMs, performance.now() - last.at);
      last = {fraction, at: performance.now()};
    },
  });
  await stream.pipeTo(new WritableStream());
  const {inputBytes, outputBytes, spilledBytes} = await report;
  return {wallMs: performance.now() - start, inputBytes, outputBytes, spilledBytes, longestPauseMs};
}

/** The time counts from when the cancel was due, so a long step that delays the timer shows. @param {typeof KINDS[0]} kind @returns {Row} */
const cancelRow = ({name, title, trace, megabytes, format}) => ({
  name: `scale-${name}-cancel`,
  title: `${megabytes / 10} MB of ${title}, cancelled, Node`,
  isOptIn: true,
  async ours() {
    const file = trace(megabytes / 10);
    const {longestPauseMs, ...whole} = await watchedRun(file, format);
    /** @type {number[]} */
    const latencies = [];
    for (let count = 1; count <= CANCELS; count++) {
      const delayMs = Math.round((whole.wallMs * count) / (CANCELS + 1));
      const due = performance.now() + delayMs;
      await watchedRun(file, format, AbortSignal.timeout(delayMs)).catch((error) => {
        if (error.name !== 'TimeoutError') throw error;
        latencies.push(performance.now() - due);
      });
    }
    const details = {
      'cancels, spread over the job': latencies.length,
      'slowest cancel, ms': Math.max(...latencies),
      'longest pause in progress, ms': longestPauseMs,
    };
    return {...whole, details};
  },
});

/** @type {Row[]} */
export const rows = [
  ...KINDS.flatMap((kind) => [flatMemoryRow(kind, 'file'), flatMemoryRow(kind, 'pipe'), cancelRow(kind)]),
  spillRow,
  {
    name: 'scale-chromium',
    title: '1 GB of ftrace to systrace',
    isOptIn: true,
    ours: () => runWorker(OUR_WORKER, androidTrace(1000), ['--format', 'systrace']),
  },
];
