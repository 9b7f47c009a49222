// The query box. The engine and its copy of the trace are loaded by the first query.
import {openEngine} from 'traceconv-wasm';
import {byId, element} from './dom.js';
import {formatCount} from './format.js';
import {runTask} from './tasks.js';

const MAX_SHOWN_ROWS = 500;

const READY_QUERIES = {
  'Time by slice name': `SELECT name, count(*) AS count, round(sum(dur) / 1e6, 2) AS total_ms, round(max(dur) / 1e6, 2) AS longest_ms
FROM slice WHERE dur > 0
GROUP BY name ORDER BY total_ms DESC LIMIT 20`,
  'Longest slices': `SELECT slice.name, thread.name AS thread,
  round((ts - (SELECT start_ts FROM trace_bounds)) / 1e6, 2) AS at_ms, round(dur / 1e6, 2) AS ms
FROM slice LEFT JOIN thread_track ON track_id = thread_track.id LEFT JOIN thread USING (utid)
ORDER BY dur DESC LIMIT 20`,
  'CPU time by thread': `SELECT thread.name AS thread, process.name AS process, round(sum(dur) / 1e6, 2) AS cpu_ms
FROM sched JOIN thread USING (utid) LEFT JOIN process USING (upid)
WHERE utid != 0 AND dur > 0
GROUP BY utid ORDER BY cpu_ms DESC LIMIT 20`,
  Counters: `SELECT name, count(*) AS samples, min(value) AS lowest, max(value) AS highest
FROM counter JOIN counter_track ON track_id = counter_track.id
GROUP BY name ORDER BY samples DESC LIMIT 20`,
};

/** @type {ReturnType<typeof openEngine> | undefined} */
let engine;

/** @param {unknown} value */
const isNumber = (value) => typeof value === 'number' || typeof value === 'bigint';

/** @param {unknown} value @param {string} className */
function cell(value, className) {
  if (value !== null && !(value instanceof Uint8Array)) return element('td', {className}, String(value));
  return element('td', {className: `${className} muted`}, value ? `${value.length} bytes` : 'NULL');
}

/** @param {string[]} columns @param {unknown[][]} rows */
function table(columns, rows) {
  const classes = columns.map((_, index) => (rows.some((row) => isNumber(row[index])) ? 'number' : ''));
  const headings = columns.map((name, index) => element('th', {className: classes[index]}, name));
  const body = rows.map((row) => element('tr', {}, ...row.map((value, index) => cell(value, classes[index]))));
  return element('table', {}, element('thead', {}, element('tr', {}, ...headings)), element('tbody', {}, ...body));
}

function clearResult() {
  byId('rows').hidden = true;
  byId('row-count').textContent = '';
}

/** @param {File} trace */
const runQuery = (trace) =>
  runTask('Running the query', trace, async (controls) => {
    clearResult();
    const sql = byId('sql').value;
    engine ??= openEngine();
    // A cancel ends the engine's worker, and the trace with it.
    const loaded = engine.hasTrace ? undefined : await engine.load(trace, controls);
    /** @type {{columns: string[], rows: unknown[][]}} */
    const shown = {columns: [], rows: []};
    let count = 0;
    for await (const {columns, rows} of engine.query(sql, {signal: controls.signal})) {
      shown.columns = columns;
      shown.rows.push(...rows.slice(0, MAX_SHOWN_ROWS - shown.rows.length));
      count += rows.length;
    }
    byId('rows').replaceChildren(table(shown.columns, shown.rows));
    byId('rows').hidden = !count;
    const limit = count > MAX_SHOWN_ROWS ? `; the first ${MAX_SHOWN_ROWS} are shown` : '';
    byId('row-count').textContent = `${formatCount(count)} ${count === 1 ? 'row' : 'rows'}${limit}`;
    return {warnings: loaded?.warnings};
  });

byId('sql').value = Object.values(READY_QUERIES)[0];
byId('sql').onkeydown = (/** @type {KeyboardEvent} */ {key, ctrlKey, metaKey}) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) byId('run-query').click();
};
for (const [name, sql] of Object.entries(READY_QUERIES)) {
  const onclick = () => {
    byId('sql').value = sql;
    byId('run-query').click();
  };
  byId('ready-queries').append(element('button', {className: 'task', onclick}, name));
}

/** @param {File} trace */
export function offerQueries(trace) {
  engine?.close();
  engine = undefined;
  clearResult();
  byId('run-query').onclick = () => runQuery(trace);
}
