import {spawn} from 'node:child_process';
import path from 'node:path';

/** A failure in llvm-symbolizer's own form. @param {string} message */
const failure = (message) => Buffer.from(JSON.stringify({Error: {Message: message}}));

/**
 * Runs the llvm-symbolizer on PATH. Gives a line of JSON for each address, or nothing if there is no such program.
 * @param {string} binary
 * @param {string} addresses One to a line.
 * @param {AbortSignal} signal
 * @returns {Promise<Uint8Array>}
 */
export function runLlvmSymbolizer(binary, addresses, signal) {
  return new Promise((resolve) => {
    // As an argument the name needs no quoting, whatever it holds.
    const args = ['--output-style=JSON', `--obj=${path.resolve(binary)}`];
    const child = spawn('llvm-symbolizer', args, {signal, stdio: ['pipe', 'pipe', 'ignore']});
    /** @type {Buffer[]} */
    const chunks = [];
    child.stdout.on('data', (chunk) => chunks.push(chunk));
    child.on('error', (/** @type {NodeJS.ErrnoException} */ error) =>
      resolve(error.code === 'ENOENT' ? new Uint8Array() : failure(error.message)),
    );
    child.on('close', (status, killer) => {
      const output = Buffer.concat(chunks);
      resolve(output.length && !killer ? output : failure(`it ended with ${killer ?? `status ${status}`}`));
    });
    // If it ends early, its status tells.
    child.stdin.on('error', () => {});
    child.stdin.end(addresses);
  });
}
