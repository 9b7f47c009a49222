import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import {CLI, tempFile} from '../support/run.js';

const WASM_PAGES_IN_1_GB = 16384;
const CPU_SECONDS = 10;

/**
 * Runs the command line with at most 1 GB for the core and 10 s of CPU time, which a busy machine does not stretch.
 * Gives the status, stderr and, if it is wanted, the output.
 */
export function runCapped(mode, input, {wantsOutput = false, operands = []} = {}) {
  const file = tempFile(input);
  const command = [process.execPath, `--wasm-max-mem-pages=${WASM_PAGES_IN_1_GB}`, CLI, mode, file, ...operands];
  const {status, signal, stdout, stderr} = spawnSync(
    'sh',
    ['-c', `ulimit -t ${CPU_SECONDS} && exec "$@"`, 'sh', ...command],
    {stdio: ['ignore', wantsOutput ? 'pipe' : 'ignore', 'pipe'], encoding: 'utf8', maxBuffer: Infinity},
  );
  fs.rmSync(file);
  return {status: status ?? signal, stdout, stderr};
}
