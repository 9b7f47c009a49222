import {drawRanking} from './charts.js';
import {byId, element, fillList} from './dom.js';
import {capitalised, formatBytes, formatCount, formatDuration} from './format.js';
import {labelOf} from './labels.js';

const FORMATS = {perfetto: 'Perfetto', json: 'Chrome JSON', systrace: 'Systrace'};

/** @type {Record<string, string>} */
const PLACINGS = {
  timeline: 'gives the timeline its clock',
  manifest: 'is placed by the manifest',
  'remote sync': 'is placed by its clock sync',
  snapshots: 'is placed by its clock snapshots',
  realtime: 'is placed by the wall clock',
  guess: 'keeps its own times, which may not line up',
  'not placed': 'could not be placed, and keeps its own times',
};

/** @param {string} name @param {string} value */
const fact = (name, value) => element('div', {}, element('dt', {}, name), element('dd', {}, value));

/** @param {{name: string, machine: string, placedBy: string}} source */
function sourceInWords({name, machine, placedBy}) {
  const where = machine === name ? '' : `, on ${machine},`;
  return `${name || 'The trace'}${where} ${PLACINGS[placedBy] ?? `is placed by ${placedBy}`}`;
}

/** @param {import('./trace.js').Trace} trace @param {import('traceconv-wasm').TraceInfo} info */
export function showSummary(trace, info) {
  // The package reads several files as one TAR, which is not what the user has.
  const areSeveral = Array.isArray(trace);
  const device = Object.entries(info.device).map(([name, value]) => fact(labelOf(name), value));
  byId('facts').replaceChildren(
    areSeveral
      ? fact('Files', formatCount(trace.length))
      : fact('Format', [FORMATS[info.format], ...info.compression].join(', ')),
    fact('Size', formatBytes(trace.size)),
    info.compression.length && !areSeveral ? fact('Unpacked', formatBytes(info.contentBytes)) : '',
    fact('Duration', formatDuration(info.durationNs)),
    fact('Events', formatCount(info.eventCount)),
    fact('Processes', formatCount(info.processes.length)),
  );
  byId('device').replaceChildren(...device);
  fillList(byId('trace-warnings'), info.warnings.map(capitalised));
  const unconverted = info.packets.filter(({convertedTo}) => convertedTo?.length === 0);
  const list = unconverted.map(({kind, count}) => `${labelOf(kind)} (${formatCount(count)})`).join(', ');
  byId('unconverted').textContent = list && `Not converted, and kept only in a .pftrace: ${list}.`;
  fillList(byId('sources'), (info.sources ?? []).map(sourceInWords));
  const sizes = info.sizes.map(({kind, bytes}) => ({label: labelOf(kind), value: bytes}));
  const kinds = info.events.map(({kind, count}) => ({label: labelOf(kind), value: count}));
  byId('kinds').parentElement.hidden = !kinds.length;
  drawRanking(byId('sizes'), sizes, formatBytes);
  drawRanking(byId('kinds'), kinds, formatCount);
}
