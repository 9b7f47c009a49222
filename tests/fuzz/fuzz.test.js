// Replays what fuzzing once found, and runs each target briefly with a fixed seed.
import assert from 'node:assert/strict';
import path from 'node:path';
import {test} from 'node:test';
import {tempDir} from '../support/run.js';
import {findingsOf, runFuzzer, TARGETS, writeSeeds} from './fuzzer.js';

const RUNS = 200;
const seeds = tempDir();
writeSeeds(seeds);

for (const [target, kind] of Object.entries(TARGETS)) {
  test(`${target} survives ${RUNS} runs`, async () => {
    const args = ['-seed=1', '-reload=0', `-runs=${RUNS}`, tempDir(), path.join(seeds, kind)];
    const {isClean, log} = await runFuzzer(target, tempDir(), args);
    assert.ok(isClean, log);
    assert.match(log, new RegExp(`^Done ${RUNS} runs`, 'm'));
  });

  const findings = findingsOf(kind);
  if (!findings.length) continue;
  test(`${target} survives the findings, in each of its jobs`, async () => {
    const {isClean, log} = await runFuzzer(target, tempDir(), findings, {FUZZ_ALL_JOBS: '1'});
    assert.ok(isClean, log);
    assert.equal(log.match(/^Executed /gm).length, findings.length);
  });
}
