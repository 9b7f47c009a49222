// The part of the trace to convert. The form holds it; a drag over the chart only fills in the form.
import {TraceconvError} from 'traceconv-wasm';
import {drawActivity} from './charts.js';
import {byId} from './dom.js';

/** A shorter drag is a click, which selects all time again. */
const MIN_DRAG_PX = 4;

/** @type {Record<string, HTMLInputElement>} */
const {from, to} = {from: byId('from'), to: byId('to')};
const box = byId('activity');

/** @type {import('chart.js').Chart | undefined} */
let chart;

let onLayout = () => {};

/** @param {() => void} listener Called when the chart has a new size. */
export const afterLayout = (listener) => (onLayout = listener);

/** @param {HTMLInputElement} input */
const nsOf = (input) => (input.value === '' ? undefined : Math.round(input.valueAsNumber * 1e6));

/** @param {number} pixel */
const withinChart = (pixel) => Math.min(Math.max(pixel, chart?.chartArea.left ?? 0), chart?.chartArea.right ?? 0);

/** Counted from the left of the chart's box. @param {number} ns */
export const pixelAt = (ns) => withinChart(chart?.scales.x.getPixelForValue(Math.min(ns, chart.scales.x.max)) ?? 0);

function showSelection() {
  const [start = 0, end = Infinity] = [from, to].map(nsOf);
  to.setCustomValidity(end > start ? '' : 'The end must come after the start.');
  byId('selection').hidden = (!from.value && !to.value) || end <= start;
  if (!chart) return;
  const [left, right] = [start, end].map(pixelAt);
  const {top, height} = chart.chartArea;
  Object.assign(byId('selection').style, {
    left: `${left}px`,
    width: `${right - left}px`,
    top: `${top}px`,
    height: `${height}px`,
  });
}

/** Widens the span to whole milliseconds. @param {number} startNs @param {number} endNs */
export function selectSpan(startNs, endNs) {
  from.value = String(Math.max(Math.floor(startNs / 1e6), 0));
  to.value = String(Math.ceil(endNs / 1e6));
  showSelection();
}

/** Only as many digits as a pixel can tell. @param {number} pixel */
function msAt(pixel) {
  const {x} = /** @type {NonNullable<typeof chart>} */ (chart).scales;
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(x.max / 1e6 / x.width)), 0), 6);
  return (Number(x.getValueForPixel(pixel)) / 1e6).toFixed(decimals);
}

box.onpointerdown = (/** @type {PointerEvent} */ down) => {
  if (down.button !== 0) return;
  const pixelOf = (/** @type {PointerEvent} */ {clientX}) => withinChart(clientX - box.getBoundingClientRect().left);
  box.setPointerCapture(down.pointerId);
  box.onpointermove = box.onpointerup = (/** @type {PointerEvent} */ event) => {
    const ends = [down, event].map(pixelOf).sort((a, b) => a - b);
    const isDrag = ends[1] - ends[0] >= MIN_DRAG_PX;
    // A finger that scrolls the page moves a little too.
    if (!isDrag && event.type === 'pointermove') return;
    [from.value, to.value] = isDrag ? ends.map(msAt) : ['', ''];
    // A drag past the edge means "to the very end", which rounding must not cut short.
    if (ends[1] === chart?.chartArea.right) to.value = '';
    showSelection();
  };
};
box.onlostpointercapture = () => (box.onpointermove = box.onpointerup = null);

byId('cut').oninput = showSelection;
byId('cut').onreset = () => {
  from.value = to.value = '';
  showSelection();
};

/** @param {HTMLSelectElement} select @param {string} all @param {HTMLOptionElement[]} options */
function offer(select, all, options) {
  select.replaceChildren(new Option(all, ''));
  for (const option of options) select.add(option);
  select.disabled = !options.length;
}

/** @param {import('traceconv-wasm').TraceInfo} info */
export function showCut(info) {
  chart = undefined;
  byId('cut').reset();
  // Polled counters, frames and logs are on the timeline too, though `info` does not count them as events.
  const hasTimeline = info.eventCount > 0 || info.packets.some(({convertedTo}) => convertedTo?.includes('json'));
  for (const id of ['cut-hint', 'activity', 'cut']) byId(id).hidden = !hasTimeline;
  byId('no-events').hidden = hasTimeline;
  const processes = info.processes.map(({pid, name}) => new Option(`${name || 'pid'} ${pid}`, String(pid)));
  const categories = info.categories.filter(({name}) => name).map(({name}) => new Option(name, name));
  offer(byId('process'), 'All processes', processes);
  offer(byId('category'), 'All categories', categories);
  drawActivity(box, info, (laidOut) => {
    chart = laidOut;
    showSelection();
    onLayout();
  });
}

/** Stops offering the other processes, but for one that the user has chosen already. @param {number[]} pids */
export function keepProcesses(pids) {
  const values = new Set(['', ...pids.map(String)]);
  for (const option of [...byId('process').options]) if (!values.has(option.value) && !option.selected) option.remove();
}

/** The cut that the form holds; or nothing, once the user has been shown what is wrong. */
export function chosenCut() {
  if (!byId('cut').reportValidity()) return undefined;
  const [start, end] = [from, to].map(nsOf).map((ns) => (ns === undefined ? undefined : `${ns}ns`));
  const [process, category] = [byId('process'), byId('category')];
  const span = start || end ? [`${from.value || 0}-${to.value ? `${to.value}ms` : 'end'}`] : [];
  /** @type {string[]} */
  const filters = [process, category].filter(({value}) => value).map((select) => select.selectedOptions[0].text);
  return {
    /** For `convert`. */
    options: {
      from: start,
      to: end,
      pid: process.value ? Number(process.value) : undefined,
      category: category.value || undefined,
    },
    /** For a file's name, so that two parts of a trace are not taken for each other. */
    nameParts: [...span, ...filters],
    /** For the end of a message. A report names only the span. */
    only: filters.length ? `, with only ${filters.join(' and ')}` : '',
    /** The package's message for an empty cut speaks only of time. @param {unknown} error @returns {never} */
    explainError(error) {
      const isEmpty = error instanceof TraceconvError && error.message.startsWith('the cut selects no event');
      if (!isEmpty || !filters.length) throw error;
      const where = span.length ? ' in that span' : '';
      throw new Error(`there is no event of ${filters.join(' and ')}${where} for this format`, {cause: error});
    },
  };
}
