// The two requests that convert a whole trace.
import {finishJob} from '../core/job.js';
import {moduleOf} from '../core/modules.js';
import {refuseLoss} from '../core/strict.js';
import {startJob} from './host.js';
import {Result} from './result.js';

/** @import {PageJob} from './main.js' */

/** The legacy viewer needs one string, and this is the longest that V8 can make. */
const MAX_LEGACY_BYTES = 2 ** 29 - 24;
const FORMATS = ['json', 'systrace', 'pftrace'];

/**
 * @param {{trace: Blob, format: string, truncate?: string, strict?: boolean, threads?: number, options?: object}} request
 * @returns {PageJob}
 */
function download({trace, format, truncate, strict, threads, options}) {
  if (!FORMATS.includes(format)) throw new Error(`Unknown format: ${format}; use json, systrace or pftrace`);
  return {
    name: `convert_${format}`,
    async run(onProgress) {
      const result = new Result({isAlone: threads === 1});
      try {
        const job = startJob(
          trace,
          {truncate, threads, ...options, mode: format},
          {module: moduleOf(format), onProgress},
        );
        const report = await finishJob(job, ({bytes}) => result.add(bytes));
        refuseLoss(report, strict);
        await result.post({kind: 'downloadFile', name: `trace.${format}`, report});
        return report;
      } finally {
        result.close();
      }
    },
  };
}

/** @param {{trace: Blob, truncate?: string, strict?: boolean, threads?: number}} request @returns {PageJob} */
function openInLegacy({trace, truncate, strict, threads}) {
  return {
    name: 'open_in_legacy',
    async run(onProgress) {
      const result = new Result({maxPlainBytes: Infinity});
      const report = await finishJob(
        startJob(trace, {mode: 'json', truncate, threads}, {onProgress}),
        async ({bytes}) => {
          await result.add(bytes);
          if (result.size <= MAX_LEGACY_BYTES) return;
          throw new Error(
            'The JSON is over 512 MB, too big for the legacy viewer: truncate the trace to its start or end',
          );
        },
      );
      refuseLoss(report, strict);
      await result.post({kind: 'openTraceInLegacy', report});
      return report;
    },
  };
}

export const CONVERSIONS = {ConvertTraceAndDownload: download, ConvertTraceAndOpenInLegacy: openInLegacy};
