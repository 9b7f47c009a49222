// Results as lines of a table. The columns have fixed widths, so that each row can be printed as it finishes.

/** @import {Measurement, Result} from './row.js' */

const TITLE_WIDTH = 44;
const CELL_WIDTH = 11;

/** Three significant digits, or all of a whole number. @param {number} value */
export const figure = (value) => String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

/** @param {number} ms */
export const duration = (ms) => (ms < 100 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);

/** @param {string} title @param {string[]} cells */
const line = (title, cells) =>
  (title.padEnd(TITLE_WIDTH) + cells.map((cell) => cell.padStart(CELL_WIDTH)).join('')).trimEnd();

export const HEADER = line('', ['', 'Time', 'Memory', 'Output']);

/** @param {string} title @param {string} side @param {Measurement} measurement */
const measured = (title, side, {wallMs, peakMiB, outputBytes}) =>
  line(title, [
    side,
    duration(wallMs),
    peakMiB ? `${figure(peakMiB)} MiB` : '',
    outputBytes ? `${figure(outputBytes / 1e6)} MB` : '',
  ]);

/** @param {Measurement} ours @param {Measurement} reference */
function ratios(ours, reference) {
  /** @param {number | undefined} a @param {number | undefined} b @param {string} unit */
  const ratio = (a, b, unit) => (a && b ? figure((unit === '%' ? 100 : 1) * (a / b)) + unit : '');
  return line('', [
    'ratio',
    ratio(reference.wallMs, ours.wallMs, 'x'),
    ratio(reference.peakMiB, ours.peakMiB, 'x'),
    ratio(ours.outputBytes, reference.outputBytes, '%'),
  ]);
}

/** @param {Result} result */
export function formatResult({title, ours, reference, skipped, error}) {
  const details = Object.entries(ours?.details ?? {});
  return [
    ours ? measured(title, 'ours', ours) : title,
    ...(ours && reference ? [measured('', 'reference', reference), ratios(ours, reference)] : []),
    ...details.map(([name, value]) => `  ${name}: ${typeof value === 'number' ? figure(value) : value}`),
    ...(skipped ? [`  skipped${ours ? ' the reference' : ''}: ${skipped}`] : []),
    ...(error ? [`  ${ours ? 'the reference ' : ''}failed: ${error}`] : []),
  ].join('\n');
}
