// What `profile` and its alias share.
import {randomInt} from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {printable} from '../core/printable.js';
import {FULL, runProfileJobs} from '../profiles/modes.js';
import {UsageError} from './command.js';
import {OutputFolder} from './output.js';
import {inputNamed, runWithProgress} from './run.js';
import {binaryAnswerer, MAP_FLAGS, openMaps, SYMBOL_FLAGS} from './symbol-files.js';
import {printReport} from './terminal.js';

/** @import {Command} from './command.js' */

/** @type {Command['flags']} */
export const NAMING_FLAGS = {
  'no-annotations': {help: 'leave out tags such as [jit] and [interp]'},
  ...SYMBOL_FLAGS,
  ...MAP_FLAGS,
};

/** @type {Command['flags']} */
export const PROFILE_FLAGS = {
  format: {value: 'pprof|speedscope|folded', help: 'the format of the files (default pprof)'},
  value: {
    value: 'NAME',
    help: 'for folded: count, size, unreleased-count or unreleased-size (default: the last it has)',
  },
  pid: {value: 'N', help: 'only this process (default 0, for all)'},
  process: {value: 'NAME', multiple: true, help: 'only the processes of this name (repeatable)'},
  from: {value: 'TIME', help: 'only samples and dumps from then on, counted from the first event, such as 2s'},
  to: {value: 'TIME', help: 'only those up to then; either may be a timestamp in nanoseconds, such as @1234567890'},
  timestamps: {value: 'T,...', help: 'only the dumps at these times, in nanoseconds'},
  diff: {value: 'T1,T2', help: 'what was allocated and not freed between the dumps at these times'},
  'output-dir': {value: 'DIR', help: 'where the files go (default: a new folder in $TMPDIR)'},
  ...NAMING_FLAGS,
};

/**
 * Turns the NAMING_FLAGS among a command's flags into a job's options, and gives the hook that answers its questions.
 * @param {Record<string, any>} flags @param {AbortSignal} signal
 */
export function lendNames({noAnnotations, symbolPaths, proguardMap, ...others}, signal) {
  const maps = openMaps(proguardMap);
  const answerOnBinaries = binaryAnswerer(symbolPaths, signal);
  return {
    options: {...others, annotations: !noAnnotations, proguardMaps: maps.option, symbolize: Boolean(answerOnBinaries)},
    ask: (/** @type {any} */ question) =>
      question.list === 'maps' || !answerOnBinaries ? maps.read(question) : answerOnBinaries(question),
  };
}

/** @param {string | undefined} list */
const timesOf = (list) => list?.split(',').map((time) => time.trim());

/** @param {string | undefined} name */
const isRegularFile = (name) =>
  typeof inputNamed(name) === 'string' && fs.statSync(String(name), {throwIfNoEntry: false})?.isFile() === true;

/** Scripts find it by its prefix. @param {string} kind */
function defaultDirectory(kind) {
  const now = new Date();
  const parts = [
    now.getFullYear() % 100,
    now.getMonth() + 1,
    now.getDate(),
    now.getHours(),
    now.getMinutes(),
    now.getSeconds(),
  ];
  const time = parts.map((part) => String(part).padStart(2, '0')).join('');
  const letters = Array.from({length: 5}, () => String.fromCharCode('a'.charCodeAt(0) + randomInt(26))).join('');
  const name = `${kind === 'alloc' || kind === 'java-heap' ? 'heap' : 'perf'}_profile-${time}${letters}`;
  return path.join(process.env.TMPDIR || process.env.TEMP || os.tmpdir(), name);
}

/**
 * @param {string | undefined} inputName
 * @param {Record<string, any>} flags With `kind` for the kind's flag.
 * @param {AbortSignal} signal
 */
export async function writeProfiles(inputName, {timestamps, diff, outputDir, ...flags}, signal) {
  if (outputDir === '') throw new UsageError('--output-dir needs a name');
  const {options, ask} = lendNames({...flags, timestamps: timesOf(timestamps), diff: timesOf(diff)}, signal);
  /** @type {OutputFolder | undefined} */
  let folder;
  /** @type {import('./output.js').Output | undefined} */
  let output;
  /** @param {import('../core/types.js').JobEvent} event */
  async function onEvent(event) {
    if (event.kind === 'output') return output?.write(event.bytes);
    // CPU profiles come last, so the first file says whether there are others.
    folder ??= new OutputFolder(outputDir ?? defaultDirectory(event.profile.kind));
    output = await folder.open(event.name);
  }
  try {
    const report = await runProfileJobs(
      ({module, ...mode}) => runWithProgress(inputName, {...options, ...mode}, {module, ask, onEvent, signal}),
      {first: FULL, settings: options, canReadAgain: () => isRegularFile(inputName)},
    );
    await folder?.commit();
    printReport(report);
    console.error(printable(`Wrote profiles to ${folder?.name}`));
  } finally {
    folder?.discard();
  }
}
