// Draws the rows that have both sides as an SVG: wall time on the left and peak memory on the right.
import {duration, figure} from './table.js';

/** @import {Measurement, Result} from './row.js' */

const WIDTH = 820;
const MARGIN = 16;
const TOP = 58;
const ROW_HEIGHT = 62;
const BAR_HEIGHT = 14;
const SIDES = /** @type {const} */ (['reference', 'ours']);

const STYLE = `
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.head { font-weight: 600 } .page { fill: #fff } .reference { fill: #9aa4af } .ours { fill: #0969da }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .page { fill: #0d1117 } .reference { fill: #656c76 } .ours { fill: #4493f8 }
}`;

/** @type {{title: string, x: number, width: number, better: string, valueOf: (side: Measurement) => number | undefined, label: (value: number) => string}[]} */
const PANELS = [
  {title: 'Wall time', x: MARGIN, width: 370, better: 'faster', valueOf: ({wallMs}) => wallMs, label: duration},
  {
    title: 'Peak memory',
    x: 480,
    width: 250,
    better: 'less',
    valueOf: ({peakMiB}) => peakMiB,
    label: (value) => `${figure(value)} MiB`,
  },
];

/** @param {number} x @param {number} y @param {string} content */
const text = (x, y, content, kind = '') =>
  `<text x="${x}" y="${y}"${kind && ` class="${kind}"`}>${content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;

/** @param {number} x @param {number} y @param {number} width @param {string} side */
const bar = (x, y, width, side) => `<rect x="${x}" y="${y}" width="${width}" height="${BAR_HEIGHT}" class="${side}"/>`;

/** Each pair has its own scale, since the jobs differ a hundredfold. @param {typeof PANELS[0]} panel @param {Result} result @param {number} top */
function pair({x, width, better, valueOf, label}, result, top) {
  const values = SIDES.map((side) => (result[side] && valueOf(result[side])) ?? 0);
  if (values.includes(0)) return [];
  const ratio = values[0] / values[1];
  return SIDES.flatMap((side, index) => {
    const length = Math.max(1, Math.round((width * values[index]) / Math.max(...values)));
    const y = top + index * (BAR_HEIGHT + 3);
    const gain = side === 'ours' && ratio >= 2 ? ` (${figure(ratio)}x ${better})` : '';
    return [bar(x, y, length, side), text(x + length + 6, y + BAR_HEIGHT - 2, label(values[index]) + gain)];
  });
}

/** @param {Result[]} results */
export function chart(results) {
  // A row that compares with another program than Perfetto's gives no peak.
  const compared = results.filter(({ours, reference}) => ours && reference?.peakMiB);
  if (!compared.length) throw new Error('no row has a result of the reference, so there is nothing to chart');
  const height = TOP + compared.length * ROW_HEIGHT;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img">`,
    '<title>Wall time and peak memory of traceconv-wasm and of the reference</title>',
    `<style>${STYLE}\n</style>`,
    `<rect width="${WIDTH}" height="${height}" class="page"/>`,
    bar(MARGIN, 10, BAR_HEIGHT, 'reference') + text(MARGIN + 20, 22, 'Perfetto v47'),
    bar(140, 10, BAR_HEIGHT, 'ours') + text(160, 22, 'traceconv-wasm'),
    text(PANELS[1].x, 22, 'Each pair of bars has its own scale.'),
    ...PANELS.map(({x, title}) => text(x, 48, title, 'head')),
    ...compared.flatMap((result, index) => {
      const top = TOP + index * ROW_HEIGHT;
      return [text(MARGIN, top + 12, result.title), ...PANELS.flatMap((panel) => pair(panel, result, top + 18))];
    }),
    '</svg>\n',
  ].join('\n');
}
