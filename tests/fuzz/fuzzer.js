// Starts the libFuzzer program of targets.c.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {text} from 'node:stream/consumers';
import {ROOT, tempFile} from '../support/run.js';
import {BORROWER, makeSeeds, PLACED_SOURCES} from './seeds.js';

/** Each target, and the kind of input that it takes. Targets of one kind share their seeds and findings. */
export const TARGETS = {
  json: 'trace',
  systrace: 'trace',
  spill: 'trace',
  cut: 'trace',
  pftrace: 'trace',
  profile: 'trace',
  samples: 'trace',
  v8: 'json',
  perf_script: 'perf',
  info: 'trace',
  packets: 'trace',
  import: 'trace',
  json_input: 'json',
  systrace_input: 'systrace',
  archive: 'archive',
  tar: 'tar',
  manifest: 'manifest',
  text_proto: 'text',
  proguard: 'map',
  elf: 'binary',
  dwarf: 'dwarf',
  breakpad: 'breakpad',
  demangle: 'name',
  rpc: 'rpc',
};

const FINDINGS = path.join(ROOT, 'tests/fuzz/findings');
const FUZZ_TRACE = tempFile(BORROWER);
const FUZZ_ARCHIVE = tempFile(PLACED_SOURCES);

/** The kept inputs of a kind, which are named KIND-WHAT. */
export const findingsOf = (kind) =>
  fs
    .readdirSync(FINDINGS)
    .filter((name) => name.startsWith(`${kind}-`))
    .map((name) => path.join(FINDINGS, name));

/** Fills a folder for each kind. */
export function writeSeeds(folder) {
  for (const [kind, seeds] of Object.entries(makeSeeds())) {
    fs.mkdirSync(path.join(folder, kind), {recursive: true});
    [...seeds, ...findingsOf(kind).map((file) => fs.readFileSync(file))].forEach((seed, index) =>
      fs.writeFileSync(path.join(folder, kind, `seed-${index}`), seed),
    );
  }
}

/** Gives `{isClean, log}`. What fails is saved in `folder`. */
export async function runFuzzer(target, folder, args, env) {
  const flags = ['-max_len=4096', '-timeout=60', '-entropic=0', `-artifact_prefix=${folder}/${target}-`];
  const child = spawn(path.join(ROOT, 'build/fuzz/fuzzer'), [...flags, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: {UBSAN_OPTIONS: 'print_stacktrace=1', ...process.env, ...env, FUZZ_TARGET: target, FUZZ_TRACE, FUZZ_ARCHIVE},
  });
  const [[status], log] = await Promise.all([once(child, 'exit'), text(child.stderr)]);
  return {isClean: status === 0, log};
}
