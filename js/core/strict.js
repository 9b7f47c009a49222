import {TraceconvError} from './error.js';

/**
 * Gives the report back, unless the job is strict and has met loss or damage.
 * @template {import('./types.js').Findings} Report @param {Report} report @param {boolean | undefined} strict
 */
export function refuseLoss(report, strict) {
  const losses = strict ? report.findings.filter(({severity}) => severity === 'loss') : [];
  if (!losses.length) return report;
  const others = losses.length > 1 ? ` (and ${losses.length - 1} more)` : '';
  throw new TraceconvError('DATA_LOSS', `strict mode allows no loss or damage: ${losses[0].text}${others}`, {report});
}
