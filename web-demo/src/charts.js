import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import {formatCount, formatDuration, formatShare} from './format.js';

const MAX_BARS = 8;
const BAR_HEIGHT_PX = 26;
const LABEL_SHARE = 0.45;
const LETTER_WIDTH_PX = 7;
const LABEL_GAP_PX = 12;

/** A canvas knows nothing of CSS, so each drawing looks its colours up. @param {string} name */
const themed = (name) => () => getComputedStyle(document.body).getPropertyValue(`--${name}`);

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  for (const chart of Object.values(Chart.instances)) chart.update();
});

/** @param {HTMLElement} box @param {import('chart.js').ChartConfiguration<any>} configuration */
function draw(box, configuration) {
  const canvas = /** @type {HTMLCanvasElement} */ (box.querySelector('canvas'));
  Chart.getChart(canvas)?.destroy();
  return new Chart(canvas, configuration);
}

/**
 * Draws the largest items as bars, and the rest as one.
 * @param {HTMLElement} box
 * @param {{label: string, value: number}[]} items Largest first.
 * @param {(value: number) => string} format
 */
export function drawRanking(box, items, format) {
  const sum = (/** @type {typeof items} */ some) => some.reduce((total, {value}) => total + value, 0);
  const rest = items.length > MAX_BARS ? items.slice(MAX_BARS - 1) : [];
  const bars = items.slice(0, items.length - rest.length);
  if (rest.length) bars.push({label: `${rest.length} others`, value: sum(rest)});
  /** @param {{label: string}} bar */
  function shortened({label}) {
    const room = Math.floor((box.clientWidth * LABEL_SHARE) / LETTER_WIDTH_PX);
    return label.length > room ? `${label.slice(0, room - 1)}…` : label;
  }
  /** @param {string} position @param {string} color @param {(index: number) => string} callback */
  const axis = (position, color, callback) => ({
    type: 'category',
    position,
    offset: true,
    grid: {display: false},
    border: {display: false},
    ticks: {color: themed(color), autoSkip: false, callback},
    // Left alone, an axis gets a quarter of the width at most, and clips its labels.
    afterFit(/** @type {import('chart.js').Scale} */ scale) {
      scale.ctx.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
      scale.width = LABEL_GAP_PX + Math.max(0, ...bars.map((_, index) => scale.ctx.measureText(callback(index)).width));
    },
  });
  box.style.height = `${bars.length * BAR_HEIGHT_PX}px`;
  const {canvas} = draw(box, {
    type: 'bar',
    data: {
      labels: bars.map(({label}) => label),
      datasets: [
        {data: bars.map(({value}) => value), backgroundColor: themed('accent'), borderRadius: 3, minBarLength: 2},
      ],
    },
    options: {
      indexAxis: 'y',
      interaction: {mode: 'index', axis: 'y', intersect: false},
      scales: {
        x: {display: false, max: Math.max(...bars.map(({value}) => value))},
        y: axis('left', 'text', (index) => shortened(bars[index])),
        yValues: axis('right', 'muted', (index) => format(bars[index].value)),
      },
      plugins: {
        tooltip: {displayColors: false, callbacks: {label: (/** @type {any} */ {raw}) => formatShare(raw, sum(items))}},
      },
    },
  });
  canvas.ariaLabel = bars.map(({label, value}) => `${label}: ${format(value)}`).join('; ');
}

/**
 * The x axis is in nanoseconds from the first event.
 * @param {HTMLElement} box
 * @param {import('traceconv-wasm').TraceInfo} info
 * @param {(chart: Chart) => void} afterLayout
 */
export function drawActivity(box, {activity: {bucketNs, counts}, durationNs}, afterLayout) {
  const data = [...counts, 0].map((y, index) => ({x: index * bucketNs, y}));
  const color = themed('accent');
  const axis = {type: 'linear', min: 0, border: {display: false}};
  const ticks = {color: themed('muted'), maxRotation: 0, precision: 0};
  return draw(box, {
    type: 'line',
    data: {datasets: [{data, stepped: true, fill: true, backgroundColor: color, borderWidth: 0, pointStyle: false}]},
    options: {
      events: [],
      scales: {
        x: {
          ...axis,
          max: durationNs || 1,
          grid: {drawOnChartArea: false, color: themed('line')},
          ticks: {
            ...ticks,
            maxTicksLimit: 9,
            autoSkipPadding: 20,
            includeBounds: false,
            callback: (/** @type {number} */ ns) => (ns ? formatDuration(ns) : 0),
          },
        },
        y: {
          ...axis,
          grid: {color: themed('line')},
          title: {display: true, text: `events per ${formatDuration(bucketNs)}`, color: themed('muted')},
          ticks: {...ticks, maxTicksLimit: 4, callback: formatCount},
        },
      },
    },
    plugins: [{id: 'layout', afterLayout}],
  });
}
