// Loads a trace for a command, under a progress bar.
import path from 'node:path';
import {printable} from '../core/printable.js';
import {inputNamed} from './run.js';
import {ProgressBar} from './terminal.js';

/** @param {import('../engine/client.js').Engine} engine @param {string} inputName @param {AbortSignal} signal */
export async function loadNamed(engine, inputName, signal) {
  const bar = new ProgressBar();
  const {warnings} = await engine
    .load(inputNamed(inputName), {
      name: inputName === '-' ? 'standard input' : path.basename(inputName),
      onProgress: (progress) => bar.draw({...progress, outputBytes: 0}),
      signal,
    })
    .finally(() => bar.end());
  for (const warning of warnings) console.error(`Warning: ${printable(warning)}`);
}
