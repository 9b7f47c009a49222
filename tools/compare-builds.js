// Runs two builds of the command line on a folder of traces, and lists each run whose output, messages or exit code
// differ. It shows that a change which should alter no result has altered none.
import {fork} from 'node:child_process';
import {createHash} from 'node:crypto';
import {once} from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {parseArgs} from 'node:util';

const USAGE = `Usage: node tools/compare-builds.js [OPTIONS] OLD NEW CORPUS

OLD and NEW are checkouts in which make has run. Every file below CORPUS is an input.

  --only PATTERN     only the runs whose command line matches this regular expression
  --new-flags=FLAGS  added to NEW's conversions, such as "--threads 2"
  --memo FILE        keeps OLD's results, so that later comparisons need not run it`;

const CUT = ['--from', '1ms', '--to', '1500ms'];
const TRUNCATION = ['--truncate', 'end', '--max-size', '300K'];
const CONVERSIONS = [['json'], ['json', '--flavor', 'portable']]
  .flatMap((command) => [command, [...command, ...CUT], [...command, ...TRUNCATION]])
  .concat([['systrace']]);

const TABLES = [
  ...['trace_bounds', 'metadata', 'process', 'thread', 'sched', 'slice', 'track', 'thread_track', 'process_track'],
  ...['counter_track', 'cpu_counter_track', 'gpu_counter_track', 'process_counter_track', 'thread_counter_track'],
  ...['counter', 'flow', 'ftrace_event', 'heap_profile_allocation', 'args'],
];
const DUMP = TABLES.map((table) => `SELECT * FROM ${table}`)
  .concat('SELECT * FROM stats WHERE value ORDER BY name, idx')
  .join(';');

/** One checkout's command line. It stays in one process, since starting Node takes longer than most runs do. */
class Build {
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'compare-'));
  #streams = ['stdout', 'stderr'].map((name) => path.join(this.#folder, name));
  #files = path.join(this.#folder, 'files');
  #child;

  /** @param {string} checkout */
  constructor(checkout) {
    fs.mkdirSync(this.#files);
    const [stdout, stderr] = this.#streams.map((file) => fs.openSync(file, 'a'));
    this.#child = fork(new URL('run-commands.js', import.meta.url), [path.resolve(checkout)], {
      cwd: this.#files,
      stdio: ['ignore', stdout, stderr, 'ipc'],
    });
  }

  /** A hash of all that a run leaves: its exit code, both streams, and its files. @param {string[]} args */
  async digestOf(args) {
    this.#child.send(args);
    const [exitCode] = await once(this.#child, 'message');
    const hash = createHash('sha1').update(String(exitCode));
    const [stdout, stderr] = this.#streams.map((file) => fs.readFileSync(file));
    // Warnings have no promised order.
    hash.update(stdout).update(String(stderr).split('\n').sort().join('\n'));
    for (const file of this.#streams) fs.truncateSync(file);
    for (const name of fs.readdirSync(this.#files).sort()) {
      hash.update(name).update(fs.readFileSync(path.join(this.#files, name)));
      fs.rmSync(path.join(this.#files, name));
    }
    return hash.digest('hex');
  }

  close() {
    this.#child.disconnect();
    fs.rmSync(this.#folder, {recursive: true});
  }
}

/** @param {string} file @returns {{args: string[], isConversion?: boolean}[]} */
const runsOn = (file) => [
  ...CONVERSIONS.map((command) => ({args: [...command, file], isConversion: true})),
  ...['text', 'info', 'check'].map((mode) => ({args: [mode, file]})),
  {args: ['profile', '--output-dir', '.', file]},
  {args: ['query', '--csv', file, DUMP]},
];

const {values: options, positionals} = parseArgs({
  allowPositionals: true,
  options: {only: {type: 'string', default: ''}, 'new-flags': {type: 'string'}, memo: {type: 'string'}},
});
if (positionals.length !== 3) {
  console.error(USAGE);
  process.exit(2);
}
const [oldBuild, newBuild] = positionals.slice(0, 2).map((checkout) => new Build(checkout));
const corpus = positionals[2];
const newFlags = options['new-flags']?.split(' ') ?? [];
/** @type {Record<string, string>} */
const memo = options.memo && fs.existsSync(options.memo) ? JSON.parse(fs.readFileSync(options.memo, 'utf8')) : {};

const files = /** @type {string[]} */ (fs.readdirSync(corpus, {recursive: true}))
  .map((name) => path.resolve(corpus, name))
  .filter((file) => fs.statSync(file).isFile());
/** @param {string[]} args */
const titleOf = (args) => args.filter((arg) => arg !== DUMP).join(' ');
const runs = files.flatMap(runsOn).filter(({args}) => new RegExp(options.only).test(titleOf(args)));

let differing = 0;
for (const {args, isConversion} of runs) {
  const title = titleOf(args);
  const [before, after] = await Promise.all([
    memo[title] ?? oldBuild.digestOf(args),
    newBuild.digestOf(isConversion ? [...args, ...newFlags] : args),
  ]);
  memo[title] = before;
  if (before === after) continue;
  differing++;
  console.log(`differs: ${title}`);
}
oldBuild.close();
newBuild.close();
if (options.memo) fs.writeFileSync(options.memo, JSON.stringify(memo));
console.log(`${runs.length - differing} runs agree, ${differing} differ`);
process.exitCode = differing ? 1 : 0;
