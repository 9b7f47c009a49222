// What becomes of a job's report: --report and --strict.
import path from 'node:path';
import {refuseLoss} from '../core/strict.js';
import {statOf} from '../node/file-identity.js';
import {UsageError} from './command.js';
import {common} from './common-flags.js';
import {openDestination} from './destination.js';
import {wouldReplace} from './output.js';

/**
 * Fails now, and not after a long job, if the report cannot be written or would take the place of another file.
 * @param {string[]} otherNames Of all that the command may read or write.
 */
export function checkReportFile(otherNames) {
  const name = common.report;
  if (name === undefined) return;
  if (name === '' || name === '-') throw new UsageError('--report needs the name of a file');
  const stats = statOf(name);
  // A pipe that was opened and closed now would end its reader.
  if (stats && !stats.isFile() && !stats.isDirectory()) return;
  openDestination(name).discard();
  const clashes = (/** @type {string | number} */ other) =>
    wouldReplace(name, other) || (typeof other === 'string' && path.resolve(other) === path.resolve(name));
  const standardStreams = [0, 1];
  if ([...standardStreams, ...otherNames].some(clashes)) {
    throw new UsageError(`--report ${name} is also one of the command's other files`);
  }
}

/**
 * Call it before the output is committed, which a strict failure must prevent.
 * @template {import('../core/types.js').Findings} Report @param {Report} report
 */
export async function acceptReport(report) {
  if (common.report !== undefined) {
    const file = openDestination(common.report);
    try {
      await file.write(Buffer.from(`${JSON.stringify(report, null, 2)}\n`));
      file.close();
      file.commit();
    } finally {
      file.discard();
    }
  }
  return refuseLoss(report, common.strict);
}
