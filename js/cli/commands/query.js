import fs from 'node:fs';
import {buffer} from 'node:stream/consumers';
import {openEngine} from '../../api/engine.js';
import {unlessAborted} from '../../core/job.js';
import {CSV, JSON_ARRAY, TABLE} from '../../engine/formats.js';
import {naming} from '../../node/io-error.js';
import {UsageError} from '../command.js';
import {loadNamed} from '../engine-load.js';
import {openOutput} from '../output.js';

/** @import {Format, Printer} from '../../engine/formats.js' */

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

/** @param {import('../../engine/query-result.js').QueryResult} result @param {Format} format @param {AbortSignal} signal */
async function print(result, format, signal) {
  const output = openOutput();
  /** @param {string} text */
  const write = (text) => unlessAborted(output.write(Buffer.from(text)), signal);
  /** @type {{columns: string[], printer: Printer} | undefined} */
  let current;
  try {
    for await (const {columns, rows} of result) {
      if (!columns.length) continue;
      if (columns !== current?.columns) {
        const printer = format.printer(columns);
        await write((current ? current.printer.end() + format.separator : '') + printer.start);
        current = {columns, printer};
      }
      await write(current.printer.rows(rows));
    }
  } finally {
    // What was printed before an error stays well-formed.
    if (current && !signal.aborted) await write(current.printer.end());
  }
}

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Run SQL on a trace, and print the rows: as a table on a terminal, and else as CSV',
  operands: 'IN [SQL]',
  flags: {
    file: {short: 'f', value: 'FILE', help: 'read the SQL from a file ("-" for standard input)'},
    csv: {help: 'print CSV, even on a terminal'},
    json: {help: 'print each result as a JSON array of objects'},
  },
  async run([inputName, sqlOperand], {file, csv, json}, signal) {
    if (csv && json) throw new UsageError('choose either --csv or --json');
    const sql = String(await unlessAborted(readSql(inputName, sqlOperand, file), signal));
    const engine = openEngine();
    try {
      await loadNamed(engine, inputName, signal);
      const format = json ? JSON_ARRAY : csv || !process.stdout.isTTY ? CSV : TABLE;
      await print(engine.query(sql, {allResults: true, signal}), format, signal);
    } finally {
      engine.close();
    }
  },
};
