import {drawRanking} from './charts.js';
import {byId, element, fillList} from './dom.js';
import {capitalised, formatBytes, formatCount, formatDuration} from './format.js';

const FORMATS = {perfetto: 'Perfetto', json: 'Chrome JSON', systrace: 'Systrace'};

/** @param {string} name @param {string} value */
const fact = (name, value) => element('div', {}, element('dt', {}, name), element('dd', {}, value));

/** @param {import('traceconv-wasm').TraceInfo} info */
export function showSummary(info) {
  const device = Object.entries(info.device).map(([name, value]) => fact(name, value));
  byId('facts').replaceChildren(
    fact('Format', [FORMATS[info.format], ...info.compression].join(', ')),
    fact('Size', formatBytes(info.fileBytes)),
    info.compression.length ? fact('Unpacked', formatBytes(info.contentBytes)) : '',
    fact('Duration', formatDuration(info.durationNs)),
    fact('Events', formatCount(info.eventCount)),
    fact('Processes', formatCount(info.processes.length)),
  );
  byId('device').replaceChildren(...device);
  fillList(byId('trace-warnings'), info.warnings.map(capitalised));
  const sizes = info.sizes.map(({kind, bytes}) => ({label: kind, value: bytes}));
  const kinds = info.events.map(({kind, count}) => ({label: kind, value: count}));
  byId('kinds').parentElement.hidden = !kinds.length;
  drawRanking(byId('sizes'), sizes, formatBytes);
  drawRanking(byId('kinds'), kinds, formatCount);
}
