// A trace's summary, laid out for a terminal.
import {printable} from '../core/printable.js';

/** @import {TraceInfo} from '../api/info.js' */

const SHOWN_ROWS = 12;
const CHART_WIDTH = 64;
const CHART_BARS = '▁▂▃▄▅▆▇█';

/** @param {number} value @param {string[]} units Each is 1000 of the one before. */
function scaled(value, units) {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(Number(value.toPrecision(3))) / 3)));
  const amount = value / 1000 ** power;
  return `${amount >= 100 ? Math.round(amount) : Number(amount.toPrecision(3))} ${units[power]}`;
}

const size = (/** @type {number} */ bytes) => scaled(bytes, ['B', 'kB', 'MB', 'GB']);
const duration = (/** @type {number} */ ns) => scaled(ns, ['ns', 'us', 'ms', 's']);
const count = (/** @type {number} */ value) => value.toLocaleString('en-US');

/** @param {number[]} counts */
function chart(counts) {
  const step = Math.ceil(counts.length / CHART_WIDTH);
  const sums = Array.from({length: Math.ceil(counts.length / step)}, (_, index) =>
    counts.slice(index * step, (index + 1) * step).reduce((a, b) => a + b),
  );
  const most = Math.max(...sums);
  return sums.map((sum) => (sum ? CHART_BARS[Math.ceil((sum / most) * CHART_BARS.length) - 1] : ' ')).join('');
}

/** Figures are set flush right, and the last column, a name, flush left. @param {string} title @param {string[][]} rows */
function table(title, rows) {
  if (!rows.length) return [];
  const shown = rows.slice(0, SHOWN_ROWS);
  const widths = shown[0].map((_, column) => Math.max(...shown.map((row) => row[column].length)));
  const lines = shown.map((row) =>
    row.map((cell, column) => (column < row.length - 1 ? cell.padStart(widths[column]) : cell)),
  );
  const more = rows.length > shown.length ? [`  and ${count(rows.length - shown.length)} more (see --json)`] : [];
  return ['', title, ...lines.map((cells) => `  ${cells.join('  ')}`), ...more];
}

/** The kinds of packet, by what becomes of them. @param {TraceInfo['packets']} packets */
function packetTables(packets) {
  const converted = packets.filter(({convertedTo}) => convertedTo?.length);
  const unconverted = packets.filter(({convertedTo}) => convertedTo?.length === 0);
  const eventless = packets.filter(({noEvents}) => noEvents);
  return [
    ...table(
      'Packets that are converted',
      converted.map((kind) => [count(kind.count), `${kind.kind} (${kind.convertedTo?.join(', ')})`]),
    ),
    ...table(
      'Packets that are not converted',
      unconverted.map((kind) => [count(kind.count), kind.kind]),
    ),
    ...table(
      'Packets without events',
      eventless.map((kind) => [count(kind.count), kind.kind]),
    ),
  ];
}

/** @param {TraceInfo} info */
function originTables({sources = [], machines = [], startNs}) {
  /** @param {{startNs: string, durationNs: number}} span */
  const spanOf = (span) => [
    `at ${duration(Number(BigInt(span.startNs) - BigInt(startNs ?? 0)))}`,
    `for ${duration(span.durationNs)}`,
  ];
  return [
    ...table(
      `Sources: ${count(sources.length)}`,
      sources.map((source) => [
        ...spanOf(source),
        `${source.name || 'the trace'}, on ${source.machine} (${source.placedBy})`,
      ]),
    ),
    ...table(
      `Machines: ${count(machines.length)}`,
      machines.map((machine) => [...spanOf(machine), machine.name]),
    ),
  ];
}

/** @param {string} title @param {string[]} items */
const list = (title, items) => (items.length ? ['', title, ...items.map((item) => `  ${item}`)] : []);

/** @param {TraceInfo} info @param {{verbose?: boolean}} how */
export function infoText(info, {verbose}) {
  const {format, compression, fileBytes, contentBytes, startNs, durationNs, activity, processes} = info;
  const facts = [
    ['Format', format + (compression.length ? ` (${compression.join(', ')})` : '')],
    ['Size', size(fileBytes) + (compression.length ? `, ${size(contentBytes)} decompressed` : '')],
    ...(startNs === null
      ? []
      : [
          ['Duration', duration(durationNs)],
          ['Activity', chart(activity.counts)],
        ]),
    ...Object.entries(info.device).map(([key, value]) => [
      key.replace(/^(sdk|cpu|.)/, (start) => start.toUpperCase()),
      value,
    ]),
    ['Data loss', info.warnings.length ? 'see below' : 'none recorded'],
  ];
  const share = (/** @type {number} */ bytes) => `${((100 * bytes) / contentBytes).toFixed(1)}%`;
  const lines = [
    ...facts.map(([name, value]) => name.padEnd(14) + value),
    ...originTables(info),
    ...table(
      'What takes up the bytes',
      info.sizes.map(({kind, bytes}) => [share(bytes), size(bytes), kind]),
    ),
    ...packetTables(info.packets),
    ...table(
      `Events: ${count(info.eventCount)}`,
      info.events.map((kind) => [count(kind.count), size(kind.bytes), `${kind.source} ${kind.kind}`]),
    ),
    ...table(
      `Categories: ${count(info.categories.length)}`,
      info.categories.map((category) => [count(category.count), size(category.bytes), category.name]),
    ),
    ...table(
      `Processes: ${count(processes.length)}`,
      processes.map(({pid, name}) => [String(pid), name]),
    ),
    ...table(
      `Profiles: ${count(info.profiles.length)}`,
      info.profiles.map(({kind, pid, process, heap}) => [
        kind,
        `pid ${[pid, process, heap && `(${heap})`].filter((part) => part === 0 || part).join(' ')}`,
      ]),
    ),
    ...list('Damage and loss', info.warnings),
    ...list('Notes', verbose ? info.notes : []),
  ];
  return lines.map((line) => `${printable(line).trimEnd()}\n`).join('');
}
