// Runs a job of the core for a command.
import fs from 'node:fs';
import {finishJob, unlessAborted} from '../core/job.js';
import {startJob} from '../node/host.js';
import {UsageError} from './command.js';
import {openOutput} from './output.js';
import {printReport, ProgressBar} from './terminal.js';

/** @import {Hooks, JobEvent, JobOptions} from '../core/types.js' */

/** @param {string} [name] Standard input if absent or `-`. @returns {import('../core/types.js').Input} */
export function inputNamed(name = '-') {
  if (name !== '-') return name;
  if (process.stdin.isTTY) throw new UsageError('no input: name a file, or pipe one in');
  return fs.fstatSync(0).isFile() ? fs.createReadStream('', {fd: 0, highWaterMark: 1 << 20}) : process.stdin;
}

/**
 * Runs a job under a progress bar, and returns its report.
 * @param {string | undefined} inputName
 * @param {JobOptions} options
 * @param {Hooks & {module?: string, onEvent?: (event: JobEvent) => unknown}} hooks
 */
export async function runWithProgress(inputName, options, {onEvent, ...hooks}) {
  const bar = new ProgressBar();
  try {
    return await finishJob(startJob(inputNamed(inputName), options, {...hooks, onProgress: bar.draw}), onEvent);
  } finally {
    bar.erase();
    // A read that still waits on a pipe would keep the process alive.
    if ((inputName ?? '-') === '-') process.stdin.destroy();
  }
}

/**
 * The usual command: IN to OUT, with the warnings on stderr. Returns the report.
 * @param {string[]} operands
 * @param {JobOptions} options
 * @param {Hooks & {module?: string}} hooks
 */
export async function runToOutput([inputName, outputName], options, hooks) {
  const output = openOutput(outputName);
  try {
    const onEvent = (/** @type {JobEvent} */ {bytes}) => unlessAborted(output.write(bytes), hooks.signal);
    const report = await runWithProgress(inputName, options, {...hooks, onEvent});
    output.commit();
    printReport(report);
    return report;
  } finally {
    output.discard();
  }
}
