import {startJob} from '#host';
import {finishJob} from '../core/job.js';
import {refuseLoss} from '../core/strict.js';
import {lendBlobs} from '../profiles/blobs.js';

/** @import {Controls, Input, Report, Strictness} from '../core/types.js' */

/**
 * @typedef {'alloc' | 'perf' | 'java-heap'} ProfileKind A heapprofd dump, CPU samples, or a Java heap graph.
 *
 * @typedef {object} Profile
 * @property {ProfileKind} kind
 * @property {number} pid
 * @property {string} [processName]
 * @property {string} [heap] For `alloc` only.
 * @property {bigint} time Of the dump or the first CPU sample, in nanoseconds of the trace's clock.
 *
 * @typedef {Profile & {name: string, blob: Blob}} ProfileFile An uncompressed pprof file.
 *
 * @typedef {object} ProfileSettings
 * @property {ProfileKind} [kind] All kinds by default.
 * @property {number} [pid] All processes by default.
 * @property {string} [heap]
 * @property {(bigint | number | string)[]} [timestamps] Exact times of dumps. CPU profiles ignore them.
 * @property {boolean} [annotations] Whether Java frames get tags such as `[jit]`. True by default.
 * @property {number | string} [memory] How much of the dumps' changes stays in memory before it goes to temporary storage.
 * @property {boolean} [strict] Makes loss or damage an error with the code `DATA_LOSS`.
 *
 * @typedef {ProfileSettings & import('../profiles/blobs.js').SymbolSources & Controls} ProfileOptions
 */

/** @param {any} described @returns {Profile} */
const profileOf = (described) => ({...described, time: BigInt(described.time)});

/**
 * The profiles in a trace, by kind, process, heap and time.
 * @param {Input} input
 * @param {Controls & Strictness} [controls]
 * @returns {Promise<Profile[]>}
 */
export async function listProfiles(input, {onProgress, signal, strict} = {}) {
  const report = await finishJob(startJob(input, {mode: 'list_profiles'}, {onProgress, signal}));
  return refuseLoss(report, strict).profiles.map(profileOf);
}

/**
 * Makes a pprof file of each profile that matches. If none does, the error's code is `NOTHING_SELECTED`.
 * @param {Input} input
 * @param {ProfileOptions} [options]
 * @returns {Promise<{files: ProfileFile[], report: Report}>}
 */
export async function convertProfiles(
  input,
  {symbolFiles, proguardMaps, onProgress, signal, strict, ...settings} = {},
) {
  const {options, ask} = lendBlobs({symbolFiles, proguardMaps});
  /** @type {{name: string, profile: Profile, parts: Blob[]}[]} */
  const files = [];
  const job = startJob(input, {...settings, ...options, mode: 'profile'}, {ask, onProgress, signal});
  const report = await finishJob(job, (event) => {
    if (event.kind === 'file') files.push({name: event.name, profile: profileOf(event.profile), parts: []});
    else files.at(-1)?.parts.push(new Blob([event.bytes]));
  });
  refuseLoss(report, strict);
  return {files: files.map(({name, profile, parts}) => ({...profile, name, blob: new Blob(parts)})), report};
}
