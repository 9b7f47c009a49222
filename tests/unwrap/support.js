import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import {trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';

export const MODE = {mode: 'decompress_packets'};

/** Bytes that do not compress, and are the same in every run. */
export const noise = (size, seed = '') =>
  crypto.createHash('shake128', {outputLength: size}).update(String(seed)).digest();

export const packets = (count, first = 1) =>
  Array.from({length: count}, (_, index) =>
    trace({timestamp: first + index, synchronization_marker: noise(100, index)}),
  );

export const FIRST = Buffer.concat(packets(3));
export const SECOND = Buffer.concat(packets(2, 10));

export async function assertUnwraps(input, expected, findings = []) {
  const {output, report, error} = await runEverywhere(input, MODE);
  assert.equal(error, undefined);
  assert.deepEqual(
    report.findings.map(({text}) => text),
    findings,
  );
  assert.ok(output.equals(expected), `${output.length} bytes came out, for ${expected.length}`);
}

export async function assertRefused(input, message, code = 'BAD_FORMAT') {
  const {error} = await runEverywhere(Buffer.from(input), MODE);
  assert.match(error?.message ?? 'no error', message);
  assert.equal(error.code, code);
  assert.equal(error.message.endsWith('(ERR:fmt)'), code === 'BAD_FORMAT');
}
