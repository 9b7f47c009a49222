// Runs jobs that need symbol files or maps, in wasm and natively under the sanitizers.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import path from 'node:path';
import {convertProfiles} from '../../js/index.js';
import {ROOT, tempFile} from '../support/run.js';
import {readPprof, splitFiles} from './support.js';

const LENDER = process.env.TRACECONV_LENDER ?? path.join(ROOT, 'build/sanitized/lender');

/** See lender.c. */
export function lend(action, options, input, files = [], env = {}) {
  const args = [action, JSON.stringify(options), ...[input, ...files].map((file) => tempFile(file))];
  const {stdout, stderr} = spawnSync(LENDER, args, {maxBuffer: Infinity, env: {...process.env, ...env}});
  assert.match(String(stderr), /^(\{.*\}\n)?$/, 'the sanitizers have nothing to say');
  return action === 'run' ? {output: stdout, message: JSON.parse(stderr)} : JSON.parse(stdout);
}

async function compare(input, settings, options, files) {
  const native = lend('run', {mode: 'profile', annotations: false, ...options}, input, files);
  const result = await convertProfiles(input, {annotations: false, ...settings}).catch((error) => error);
  if (result instanceof Error) {
    assert.equal(native.message.message, result.message);
    throw result;
  }
  const stacks = await Promise.all(
    result.files.map(async ({blob}) => readPprof(Buffer.from(await blob.arrayBuffer())).stacks),
  );
  assert.deepEqual([splitFiles(native.output).map((file) => file.stacks), native.message], [stacks, result.report]);
  return {stacks: stacks.flatMap(Object.keys), ...result.report};
}

/** These two give the report, with the `stacks` of all files as a list. */
export const withBinaries = (input, ...files) =>
  compare(input, {symbolFiles: files.map((file) => new Blob([file]))}, {symbolize: true}, files);

export const withMap = (input, text, packageName) =>
  compare(
    input,
    {proguardMaps: [{file: new Blob([text]), packageName}]},
    {proguardMaps: [{name: 'map 1', packageName}]},
    [text],
  );
