// Runs the user's SQL, in an engine that the first query starts.
import {openEngine, TraceconvError} from 'traceconv-wasm';
import {csvLines} from './csv.js';
import {byId, download} from './dom.js';
import {counted} from './format.js';
import {showMessage} from './message.js';
import {pointAtError} from './sql-box.js';
import {isNumber, table} from './table.js';
import {runTask} from './tasks.js';
import {outputName} from './trace.js';

/** @import {Cell, QueryResult} from 'traceconv-wasm' */
/** @import {Trace} from './trace.js' */

const MAX_SHOWN_ROWS = 500;

const CANCELLED = 'Cancelled. That stops the engine, so any tables and views that you made are gone';

/** @type {ReturnType<typeof openEngine> | undefined} */
let engine;

function clearResult() {
  byId('rows').hidden = byId('download-csv').hidden = true;
  byId('download-csv').onclick = null;
  byId('row-count').textContent = '';
}

/** The CSV is written now, since SQL that makes or changes a table cannot be run twice. @param {QueryResult} batches */
async function readResult(batches) {
  /** @type {{columns: string[], firstRows: Cell[][], count: number, csv: Blob[]}} */
  const result = {columns: [], firstRows: [], count: 0, csv: []};
  for await (const {columns, rows} of batches) {
    result.columns = columns;
    result.firstRows.push(...rows.slice(0, MAX_SHOWN_ROWS - result.firstRows.length));
    result.count += rows.length;
    result.csv.push(csvLines(rows));
  }
  return result;
}

/** @param {Trace} trace @param {Awaited<ReturnType<typeof readResult>>} result */
function showResult(trace, {columns, firstRows, count, csv}) {
  const headings = columns.map((name, index) => ({name, isNumeric: firstRows.some((row) => isNumber(row[index]))}));
  byId('rows').replaceChildren(table(headings, firstRows));
  byId('rows').hidden = byId('download-csv').hidden = !count;
  const limit = count > MAX_SHOWN_ROWS ? `; the first ${MAX_SHOWN_ROWS} are shown` : '';
  byId('row-count').textContent = counted(count, 'row') + limit;
  byId('rows').scrollIntoView({block: 'nearest'});
  byId('download-csv').onclick = () => {
    const name = outputName(trace, ['query'], 'csv');
    download(new Blob([csvLines([columns]), ...csv]), name);
    showMessage({text: `Downloaded: ${name}, ${counted(count, 'row')}`});
  };
}

/** @param {Trace} trace @param {import('./tasks.js').Controls} controls */
async function runQuery(trace, controls) {
  clearResult();
  const sql = byId('sql').value;
  engine ??= openEngine();
  // A cancel ends the engine's worker, and the trace with it.
  const loaded = engine.hasTrace ? undefined : await engine.load(trace, controls);
  try {
    showResult(trace, await readResult(engine.query(sql, {signal: controls.signal})));
  } catch (error) {
    const isUnedited = byId('sql').value === sql;
    if (error instanceof TraceconvError && isUnedited) pointAtError(error.message);
    throw error;
  }
  return {warnings: loaded?.warnings};
}

/** @param {Trace} trace */
export function offerQueries(trace) {
  engine?.close();
  engine = undefined;
  clearResult();
  byId('run-query').onclick = () =>
    runTask('Running the query', trace, (controls) => runQuery(trace, controls), CANCELLED);
}
