// What `profile` and its alias share.
import {randomInt} from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import {printable} from '../core/printable.js';
import {UsageError} from './command.js';
import {OutputFolder} from './output.js';
import {runWithProgress} from './run.js';
import {binaryAnswerer, MAP_FLAGS, openMaps, SYMBOL_FLAGS} from './symbol-files.js';
import {printReport} from './terminal.js';

/** @import {Command} from './command.js' */

/** @type {Command['flags']} */
export const PROFILE_FLAGS = {
  pid: {value: 'N', help: 'only this process (default 0, for all)'},
  timestamps: {value: 'T,...', help: 'only the dumps at these times, in nanoseconds'},
  'no-annotations': {help: 'leave out tags such as [jit] and [interp]'},
  'output-dir': {value: 'DIR', help: 'where the files go (default: a new folder in $TMPDIR)'},
  ...SYMBOL_FLAGS,
  ...MAP_FLAGS,
};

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
  const name = `${kind === 'perf' ? 'perf' : 'heap'}_profile-${time}${letters}`;
  return path.join(process.env.TMPDIR || process.env.TEMP || os.tmpdir(), name);
}

/**
 * @param {string | undefined} inputName
 * @param {Record<string, any>} flags With `kind` for the kind's flag.
 * @param {AbortSignal} signal
 */
export async function writeProfiles(inputName, flags, signal) {
  const {kind, pid, timestamps, noAnnotations, outputDir, symbolPaths, proguardMap} = flags;
  if (outputDir === '') throw new UsageError('--output-dir needs a name');
  const maps = openMaps(proguardMap);
  const answerOnBinaries = binaryAnswerer(symbolPaths, signal);
  const options = {
    mode: 'profile',
    kind,
    pid,
    timestamps: timestamps?.split(',').map((/** @type {string} */ time) => time.trim()),
    annotations: !noAnnotations,
    proguardMaps: maps.option,
    symbolize: Boolean(answerOnBinaries),
  };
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
    const ask = (/** @type {any} */ question) =>
      question.list === 'maps' || !answerOnBinaries ? maps.read(question) : answerOnBinaries(question);
    const report = await runWithProgress(inputName, options, {ask, onEvent, signal});
    await folder?.commit();
    printReport(report);
    console.error(printable(`Wrote profiles to ${folder?.name}`));
  } finally {
    folder?.discard();
  }
}
