// Runs a job of the core for a command.
import fs from 'node:fs';
import {finishJob, unlessAborted} from '../core/job.js';
import {moduleOf} from '../core/modules.js';
import {startJob} from '../node/host.js';
import {naming} from '../node/io-error.js';
import {UsageError} from './command.js';
import {openOutput} from './output.js';
import {targetOf} from './paths.js';
import {acceptReport} from './report.js';
import {printReport, ProgressBar} from './terminal.js';

/** @import {Hooks, Inputs, JobEvent, JobOptions} from '../core/types.js' */

/** What a user who has named several files must hear of, although any archive may have it. */
const NOTES_ON_SOURCES = ['skipped_zip_entry', 'placed_by_guess', 'timeline_moved'];

/** @param {string} [name] Standard input if absent or `-`. @returns {import('../core/types.js').Input} */
export function inputNamed(name = '-') {
  if (name !== '-' && naming('read', name, () => targetOf(name)) !== 0) return name;
  if (process.stdin.isTTY) throw new UsageError('no input: name a file, or pipe one in');
  return fs.fstatSync(0).isFile() ? fs.createReadStream('', {fd: 0, highWaterMark: 1 << 20}) : process.stdin;
}

/**
 * Runs a job under a progress bar, and returns its report, which --report and --strict have seen.
 * @param {string | Inputs | undefined} inputName
 * @param {JobOptions} options
 * @param {Hooks & {onEvent?: (event: JobEvent) => unknown, printsToTerminal?: boolean}} hooks
 *   With `printsToTerminal` the bar ends at the first event, since it would overwrite the output.
 */
export async function runWithProgress(inputName, options, {onEvent, printsToTerminal, ...hooks}) {
  const bar = new ProgressBar();
  const input = Array.isArray(inputName) ? inputName : inputNamed(inputName);
  const inputSize = input instanceof fs.ReadStream ? fs.fstatSync(0).size : undefined;
  const job = startJob(
    input,
    {...options, inputSize},
    {module: moduleOf(options.mode), ...hooks, onProgress: bar.draw},
  );
  const running = finishJob(job, (event) => {
    if (printsToTerminal) bar.end();
    return onEvent?.(event);
  });
  return acceptReport(await running.finally(() => bar.end()));
}

/**
 * The usual command: IN to OUT, with the warnings on stderr. Returns the report.
 * @param {string[] | [Inputs, string]} operands
 * @param {JobOptions} options
 * @param {Hooks & {isBinary?: boolean}} hooks A terminal is refused binary output.
 */
export async function runToOutput([inputName, outputName], options, {isBinary, ...hooks}) {
  const output = openOutput(outputName, {isBinary});
  try {
    const onEvent = (/** @type {JobEvent} */ {bytes}) => unlessAborted(output.write(bytes), hooks.signal);
    const report = await runWithProgress(inputName, options, {...hooks, onEvent, printsToTerminal: output.isTerminal});
    await unlessAborted(output.commit(), hooks.signal);
    printReport(report, Array.isArray(inputName) ? NOTES_ON_SOURCES : []);
    return report;
  } finally {
    output.discard();
  }
}
