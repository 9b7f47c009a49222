import fs from 'node:fs';
import {buffer} from 'node:stream/consumers';
import {openEngine} from '../../api/engine.js';
import {unlessAborted} from '../../core/job.js';
import {CSV, EXCEL_CSV, isFormula, JSON_ARRAY, TABLE} from '../../engine/formats.js';
import {naming} from '../../node/io-error.js';
import {UsageError} from '../command.js';
import {loadNamed} from '../engine-load.js';
import {openOutput} from '../output.js';
import {printHint} from '../terminal.js';

/** @import {Format, Printer} from '../../engine/formats.js' */
/** @import {Output} from '../output.js' */

/** @param {string} inputName @param {string | undefined} sql @param {string | undefined} file */
async function readSql(inputName, sql, file) {
  if ((sql === undefined) === (file === undefined)) throw new UsageError('query needs either SQL or --file');
  if (file === undefined) return String(sql);
  if (file === '-' && inputName === '-') throw new UsageError('the trace and the SQL cannot both be standard input');
  const bytes = file === '-' ? await buffer(process.stdin) : naming('read', file, () => fs.readFileSync(file));
  try {
    return new TextDecoder('utf-8', {fatal: true}).decode(bytes);
  } catch (cause) {
    throw new Error(`cannot read ${file}: it is not UTF-8 text`, {cause});
  }
}

/** @param {{csv?: boolean, excel?: boolean, json?: boolean}} flags @param {Output} output */
function formatOf({csv, excel, json}, output) {
  if (json) return JSON_ARRAY;
  if (excel) return EXCEL_CSV;
  return csv || !output.isTerminal ? CSV : TABLE;
}

/**
 * @param {import('../../engine/query-result.js').QueryResult} result
 * @param {Format} format @param {Output} output @param {AbortSignal} signal
 */
async function print(result, format, output, signal) {
  /** @param {string} text */
  const write = (text) => unlessAborted(output.write(Buffer.from(text)), signal);
  /** @type {{columns: string[], printer: Printer} | undefined} */
  let current;
  let hasFormula = false;
  try {
    for await (const {columns, rows} of result) {
      if (!columns.length) continue;
      if (columns !== current?.columns) {
        const printer = format.printer(columns);
        await write((current ? current.printer.end() + format.separator : '') + printer.start);
        current = {columns, printer};
      }
      await write(current.printer.rows(rows));
      hasFormula ||= format === CSV && [columns, ...rows].some((row) => row.some(isFormula));
    }
  } finally {
    // What was printed before an error stays well-formed.
    if (!signal.aborted) {
      await write(current?.printer.end() ?? '');
      await unlessAborted(output.commit(), signal);
    }
    if (hasFormula) printHint('a spreadsheet would run some of these cells as formulas; --excel keeps them text');
  }
}

/** @type {import('../command.js').Command} */
export const command = {
  summary:
    'Run SQL on a trace, and print the rows: as a table on a terminal, and else as CSV. ".tables" lists the tables',
  operands: 'IN [SQL]',
  flags: {
    file: {short: 'f', value: 'FILE', help: 'read the SQL from a file ("-" for standard input)'},
    csv: {help: 'print CSV, even on a terminal'},
    excel: {help: 'print CSV in which no text runs as a formula in a spreadsheet'},
    json: {help: 'print each result as a JSON array of objects'},
  },
  async run([inputName, sqlOperand], {file, csv, excel, json}, signal) {
    if (json && (csv || excel)) throw new UsageError(`choose either --${csv ? 'csv' : 'excel'} or --json`);
    const sql = String(await unlessAborted(readSql(inputName, sqlOperand, file), signal));
    const output = openOutput();
    const engine = openEngine();
    try {
      await loadNamed(engine, inputName, signal);
      await print(engine.query(sql, {allResults: true, signal}), formatOf({csv, excel, json}, output), output, signal);
    } finally {
      engine.close();
    }
  },
};
