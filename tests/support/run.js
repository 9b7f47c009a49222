// Runs the product for tests: the command line, the wasm core, and the native core under sanitizers.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {finishJob} from '../../js/core/job.js';
import {startJob} from '../../js/node/host.js';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));
export const CLI = path.join(ROOT, 'js/cli.js');
/** `make coverage` points this at its own build. */
const NATIVE = process.env.TRACECONV_NATIVE ?? path.join(ROOT, 'build/sanitized/traceconv-native');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'traceconv-test-'));
process.on('exit', () => fs.rmSync(scratch, {recursive: true, force: true}));

/** A new, empty folder, which is removed when the tests end. */
export const tempDir = () => fs.mkdtempSync(path.join(scratch, 'dir-'));

export function tempFile(content, name = 'trace') {
  const file = path.join(tempDir(), name);
  fs.writeFileSync(file, content);
  return file;
}

/** Gives `{status, stdout, stderr}`, with stdout as bytes. `settings` are those of spawnSync. */
export function cli(args, settings) {
  const {status, stdout, stderr} = spawnSync(process.execPath, [CLI, ...args], {maxBuffer: Infinity, ...settings});
  return {status, stdout, stderr: String(stderr)};
}

/** Gives `{output, report}` or `{error}`. Named outputs follow each other, each after its message. */
export async function runWasm(input, options) {
  const isTool = fs.existsSync(path.join(ROOT, `src/modes/tools/${options.mode}.c`));
  const chunks = [];
  try {
    const job = startJob(input, options, {module: isTool ? 'traceconv_tools' : 'traceconv'});
    const report = await finishJob(job, ({kind, bytes, ...file}) => {
      chunks.push(Buffer.from(kind === 'output' ? bytes : JSON.stringify(file)));
    });
    return {output: Buffer.concat(chunks), report};
  } catch (error) {
    if (error.name !== 'TraceconvError') throw error;
    return {error: {code: error.code, message: error.message}};
  }
}

/** `make fuzz` starts from the small protobuf traces of the tests. */
function keepAsSeed(bytes, folder) {
  if (bytes[0] !== 0x0a || bytes.length > 4096) return;
  fs.writeFileSync(path.join(folder, createHash('sha1').update(bytes).digest('hex')), bytes);
}

/** The same, natively. */
export function runNative(input, options, chunkBytes = 1 << 20) {
  if (process.env.TRACECONV_SEEDS) keepAsSeed(Buffer.from(input), process.env.TRACECONV_SEEDS);
  const args = [JSON.stringify(options), tempFile(input), String(chunkBytes)];
  const {status, stdout, stderr} = spawnSync(NATIVE, args, {maxBuffer: Infinity});
  fs.rmSync(args[1]);
  assert.match(String(stderr), /^\{.*\}\n$/, 'the sanitizers have nothing to say');
  const message = JSON.parse(stderr);
  return status ? {error: {code: message.code, message: message.message}} : {output: stdout, report: message};
}

/** Runs a job in wasm, and natively in odd chunks and byte by byte; checks that they agree; gives the result. */
export async function runEverywhere(input, options) {
  const result = await runWasm(input, options);
  for (const chunkBytes of input.length < 200_000 ? [1, 4099] : [4099]) {
    const native = runNative(input, options, chunkBytes);
    assert.deepEqual(
      {...native, output: undefined},
      {...result, output: undefined},
      `native, in chunks of ${chunkBytes}`,
    );
    assert.ok(
      !result.output || result.output.equals(native.output),
      `the same output natively, in chunks of ${chunkBytes}`,
    );
  }
  return result;
}
