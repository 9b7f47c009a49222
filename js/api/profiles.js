import {startJob} from '#host';
import {finishJob} from '../core/job.js';
import {isBlob, isBytes} from '../core/kinds.js';
import {refuseLoss} from '../core/strict.js';
import {lendBlobs} from '../profiles/blobs.js';
import {FULL, modeFor, runProfileJobs} from '../profiles/modes.js';

/** @import {Controls, Input, Report, Strictness} from '../core/types.js' */

/**
 * @typedef {'alloc' | 'perf' | 'java-heap' | 'v8' | 'chrome' | 'track-event'} ProfileKind A heapprofd dump, perf's CPU
 *   samples, a Java heap graph, V8's CPU samples, those of Chrome's stack sampler, or the callstacks of track events.
 *
 * @typedef {object} Profile
 * @property {ProfileKind} kind
 * @property {number} pid
 * @property {string} [processName]
 * @property {string} [heap] For `alloc` only.
 * @property {bigint} time Of the dump or the first CPU sample, in nanoseconds of the trace's clock.
 *
 * @typedef {Profile & {name: string, blob: Blob}} ProfileFile An uncompressed file.
 *
 * @typedef {object} ProfileSettings
 * @property {ProfileKind} [kind] By default the first three, or the others if none of those matches.
 * @property {boolean} [allKinds] Every kind.
 * @property {'pprof' | 'speedscope' | 'folded'} [format] `pprof` by default.
 * @property {'count' | 'size' | 'unreleased-count' | 'unreleased-size'} [value] For `folded`. By default the last of
 *   these that a profile has.
 * @property {number} [pid] All processes by default.
 * @property {string | string[]} [process] Only the processes of these names.
 * @property {string} [from] Only the samples and dumps from this time on, as for `convert`.
 * @property {string} [to] Only those up to this time.
 * @property {boolean} [combined] One CPU profile of all processes, whose `pid` is 0.
 * @property {[bigint | number | string, bigint | number | string]} [diff] What was allocated and not freed between the
 *   dumps at these times.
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

/** @param {Input} input */
const canReadAgain = (input) => typeof input === 'string' || input instanceof URL || isBlob(input) || isBytes(input);

/**
 * The profiles in a trace, by kind, process, heap and time.
 * @param {Input} input
 * @param {Controls & Strictness & {allKinds?: boolean}} [controls] Without `allKinds`, only the first three kinds.
 * @returns {Promise<Profile[]>}
 */
export async function listProfiles(input, {allKinds, onProgress, signal, strict} = {}) {
  const job = allKinds
    ? startJob(input, {mode: FULL.mode, list: true, allKinds}, {module: FULL.module, onProgress, signal})
    : startJob(input, {mode: 'list_profiles'}, {onProgress, signal});
  const report = await finishJob(job);
  return refuseLoss(report, strict).profiles.map(profileOf);
}

/**
 * Makes a file of each profile that matches. If none does, the error's code is `NOTHING_SELECTED`.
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
  /** @param {import('../core/types.js').JobEvent} event */
  function onEvent(event) {
    if (event.kind === 'file') files.push({name: event.name, profile: profileOf(event.profile), parts: []});
    else files.at(-1)?.parts.push(new Blob([event.bytes]));
  }
  const report = await runProfileJobs(
    ({module, ...mode}) =>
      finishJob(startJob(input, {...settings, ...options, ...mode}, {module, ask, onProgress, signal}), onEvent),
    {first: modeFor(settings), settings, canReadAgain: () => canReadAgain(input)},
  );
  refuseLoss(report, strict);
  return {files: files.map(({name, profile, parts}) => ({...profile, name, blob: new Blob(parts)})), report};
}
