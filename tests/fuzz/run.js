// node tests/fuzz/run.js SECONDS [TARGET...]    fuzzes the targets at once; the corpus grows in build/fuzz/corpus
import fs from 'node:fs';
import path from 'node:path';
import {ROOT} from '../support/run.js';
import {runFuzzer, TARGETS, writeSeeds} from './fuzzer.js';

const [seconds, ...names] = process.argv.slice(2);
const corpus = path.join(ROOT, 'build/fuzz/corpus');
writeSeeds(corpus);

async function fuzz(target) {
  const {isClean, log} = await runFuzzer(target, corpus, [
    `-max_total_time=${seconds}`,
    path.join(corpus, TARGETS[target] ?? ''),
  ]);
  const logFile = path.join(corpus, `${target}.log`);
  fs.writeFileSync(logFile, log);
  const [, runs, edges] = log.match(/^#(\d+)\s+DONE +cov: (\d+)/m) ?? [];
  console.log(`${target}: ${isClean ? `${runs} runs, ${edges} edges` : `FAILED, see ${logFile}`}`);
  if (!isClean) process.exitCode = 1;
}

await Promise.all((names.length ? names : Object.keys(TARGETS)).map(fuzz));
