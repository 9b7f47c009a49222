// Loads a trace for a command, under a progress bar.
import path from 'node:path';
import {acceptReport} from './report.js';
import {inputNamed} from './run.js';
import {printReport, ProgressBar} from './terminal.js';

/** @param {import('../engine/client.js').Engine} engine @param {string} inputName @param {AbortSignal} signal */
export async function loadNamed(engine, inputName, signal) {
  const bar = new ProgressBar();
  await engine
    .load(inputNamed(inputName), {
      name: inputName === '-' ? 'standard input' : path.basename(inputName),
      onProgress: (progress) => bar.draw({...progress, outputBytes: 0}),
      signal,
    })
    .finally(() => bar.end());
  printReport(await acceptReport(engine.report));
}
