// The request behind a viewer's "download profile" button.
import {finishJob} from '../core/job.js';
import {refuseLoss} from '../core/strict.js';
import {lendBlobs} from '../profiles/blobs.js';
import {startJob} from './host.js';
import {Result} from './result.js';

const PROFILE_TYPES = ['alloc', 'perf', 'java-heap'];

/**
 * The oldest pages send a number, which may have been rounded up past the dump that it means.
 * @param {bigint | number | undefined} ts
 */
function earliestMeant(ts) {
  if (typeof ts !== 'number') return ts;
  if (!Number.isFinite(ts)) throw new Error(`The request's ts is not a time: ${ts}`);
  return BigInt(Math.floor(ts > Number.MAX_SAFE_INTEGER ? ts * (1 - Number.EPSILON) : ts));
}

/**
 * @param {{trace: Blob, pid?: number, ts?: bigint | number, profileType?: string, strict?: boolean}
 *   & import('../profiles/blobs.js').SymbolSources} request
 * @returns {import('./main.js').PageJob}
 */
function toPprof({trace, pid, ts, profileType, strict, symbolFiles, proguardMaps}) {
  const kind = profileType ?? 'alloc';
  if (!PROFILE_TYPES.includes(kind)) throw new Error(`Unknown profileType: ${kind}; use ${PROFILE_TYPES.join(', ')}`);
  const {options, ask} = lendBlobs({symbolFiles, proguardMaps});
  // Only the pages that send profileType name a dump by its recorded start.
  const selection = {kind, pid, viewerTime: earliestMeant(ts), viewerTimeIsStart: Boolean(profileType)};
  return {
    name: 'convert_pprof',
    async run(onProgress) {
      /** @type {{name: string, result: Result}[]} */
      const files = [];
      const job = startJob(trace, {mode: 'profile', ...selection, ...options}, {ask, onProgress});
      try {
        const report = await finishJob(job, async (event) => {
          if (event.kind === 'output') await files.at(-1)?.result.add(event.bytes);
          else files.push({name: `/heap_dump.${files.length}.${event.profile.pid}.pb`, result: new Result()});
        });
        refuseLoss(report, strict);
        for (const {name, result} of files) await result.post({kind: 'downloadFile', name, report});
        return report;
      } finally {
        for (const {result} of files) result.close();
      }
    },
  };
}

export const PROFILES = {ConvertTraceToPprof: toPprof};
