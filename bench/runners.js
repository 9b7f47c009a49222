// The ways in which rows run a job: a worker in Chromium, or the command line in Node. Each run is a new process.
import {spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {text} from 'node:stream/consumers';
import {findProgram} from '../tools/chromium.js';
import {BENCH_CACHE, referenceFile, ROOT, sharedFile} from './inputs.js';
import {Missing} from './row.js';

/** @import {Measurement, Row} from './row.js' */

export const OUR_WORKER = path.join(ROOT, 'dist/traceconv_bundle.js');
const WORKER_TIMEOUT_S = 1800;

/** The longest time for which the status line stayed the same. @param {{ms: number, status?: string}[]} messages */
function longestPauseMs(messages) {
  const changes = messages.filter(({status}, index) => status !== messages[index - 1]?.status);
  return Math.max(...changes.map(({ms}, index) => ms - (changes[index - 1]?.ms ?? 0)));
}

/**
 * From the worker's start to its result.
 * @param {string} bundle @param {string} trace @param {string[]} args Those of run-worker.mjs. @returns {Measurement}
 */
export function runWorker(bundle, trace, args) {
  const command = [sharedFile('tools/run-worker.mjs'), bundle, trace, '--timeout', String(WORKER_TIMEOUT_S), ...args];
  if (!process.env.CHROMIUM && !findProgram('chromium')) throw new Missing('chromium is not on PATH; set $CHROMIUM');
  const {status, stdout, stderr} = spawnSync(process.execPath, command, {
    cwd: ROOT,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) throw new Error(stdout ? (JSON.parse(stdout).errors[0] ?? 'no output') : stderr.trim());
  const {wallMs, inputBytes, outputBytes, peakRssMiB, idleRssMiB, browserPeakRssMiB, messages} = JSON.parse(stdout);
  const details = {
    'tab growth, MiB': peakRssMiB - idleRssMiB,
    'browser process, MiB': browserPeakRssMiB,
    'longest pause in status, ms': longestPauseMs(messages),
  };
  return {wallMs, peakMiB: peakRssMiB, inputBytes, outputBytes, details};
}

/**
 * The runners of a row that gives both workers the same request.
 * @param {() => string} trace @param {string[]} args Those of run-worker.mjs. @returns {Required<Pick<Row, 'ours' | 'reference'>>}
 */
export const bothWorkers = (trace, args) => ({
  ours: () => runWorker(OUR_WORKER, trace(), args),
  reference: () => runWorker(referenceFile('traceconv_bundle.js'), trace(), args),
});

/**
 * Runs `traceconv ARGS TRACE`, start-up included. The output goes to a pipe, or to a file that is then deleted.
 * @param {string[]} args @param {string} trace @param {'pipe' | 'file'} [sink] @returns {Promise<Measurement>}
 */
export async function runCli(args, trace, sink = 'pipe') {
  const output = path.join(BENCH_CACHE, `output-${process.pid}`);
  fs.mkdirSync(BENCH_CACHE, {recursive: true});
  const node = ['--import', new URL('peak-rss.js', import.meta.url).href, path.join(ROOT, 'js/cli.js')];
  const start = performance.now();
  const child = spawn(process.execPath, [...node, ...args, trace, ...(sink === 'file' ? [output] : [])], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  try {
    const [stdout, stderr, peakPipe] = /** @type {import('node:stream').Readable[]} */ (child.stdio.slice(1));
    let pipedBytes = 0;
    stdout.on('data', (chunk) => (pipedBytes += chunk.length));
    const [[status], errors, peakKiB] = await Promise.all([once(child, 'close'), text(stderr), text(peakPipe)]);
    const wallMs = performance.now() - start;
    if (status !== 0) throw new Error(errors.trim() || 'it was killed');
    const inputBytes = fs.statSync(trace).size;
    const outputBytes = sink === 'file' ? fs.statSync(output).size : pipedBytes;
    const details = {'input, MB/s': inputBytes / 1e3 / wallMs};
    return {wallMs, peakMiB: Number(peakKiB) / 1024, inputBytes, outputBytes, details};
  } finally {
    fs.rmSync(output, {force: true});
  }
}
