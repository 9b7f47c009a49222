// How `traceconv query` prints rows.
import {printable} from '../core/printable.js';

/** @import {Cell} from './rpc.js' */

/**
 * Prints one statement's result. Each function gives the next piece of text.
 * @typedef {{start: string, rows: (rows: Cell[][]) => string, end: () => string}} Printer
 * @typedef {{separator: string, printer: (columns: string[]) => Printer}} Format
 */

/** As C's `%f`. @param {number} value @returns {string} */
function sixDecimals(value) {
  if (!Number.isFinite(value)) return value < 0 ? '-inf' : 'inf';
  if (value < 0 || Object.is(value, -0)) return `-${sixDecimals(-value)}`;
  if (value >= 1e21) return `${BigInt(value)}.000000`;
  // Only odd multiples of 1/128 lie halfway. C then takes the even neighbour, and toFixed the greater.
  const cut = (value * 128) % 2 === 1 ? value.toFixed(7).slice(0, -1) : '';
  return /[02468]$/.test(cut) ? cut : value.toFixed(6);
}

/** @param {Cell} cell @returns {string} */
function csvCell(cell) {
  if (typeof cell === 'bigint') return String(cell);
  if (typeof cell === 'number') return sixDecimals(cell);
  if (typeof cell === 'string') return `"${cell.replaceAll('"', '""')}"`;
  return cell === null ? '"[NULL]"' : '"<raw bytes>"';
}

/** Whether a spreadsheet would run the cell, quoted or not. @param {Cell} cell */
export const isFormula = (cell) => typeof cell === 'string' && /^[\t\r\n]|^\s*[=+\-@]/.test(cell);

/** @param {(cell: Cell) => string} printCell @returns {Format} */
function csvOf(printCell) {
  /** @param {Cell[][]} rows */
  const lines = (rows) => rows.map((row) => `${row.map(printCell).join(',')}\n`).join('');
  return {separator: '\n', printer: (columns) => ({start: lines([columns]), rows: lines, end: () => ''})};
}

export const CSV = csvOf(csvCell);
/** After an apostrophe, a spreadsheet takes anything as text. */
export const EXCEL_CSV = csvOf((cell) => csvCell(isFormula(cell) ? `'${cell}` : cell));

/** @param {Cell} cell */
function jsonCell(cell) {
  if (typeof cell === 'bigint') return String(cell);
  if (typeof cell === 'number' && !Number.isFinite(cell)) return `"${cell}"`;
  return JSON.stringify(cell instanceof Uint8Array ? Buffer.from(cell).toString('base64') : cell);
}

/** A name that comes again gets a number, as in SQLite's own subqueries, so that no value is lost. @param {string[]} columns */
function distinctKeys(columns) {
  const taken = new Set(columns);
  return columns.map((name, index) => {
    let key = name;
    for (let count = 1; columns.indexOf(name) < index && taken.has(key); count++) key = `${name}:${count}`;
    taken.add(key);
    return JSON.stringify(key);
  });
}

/** @type {Format} */
export const JSON_ARRAY = {
  separator: '',
  printer(columns) {
    const keys = distinctKeys(columns);
    let rowCount = 0;
    /** @param {Cell[]} row */
    const line = (row) =>
      `${rowCount++ ? ',' : ''}\n{${row.map((cell, index) => `${keys[index]}:${jsonCell(cell)}`).join(',')}}`;
    return {start: '[', rows: (rows) => rows.map(line).join(''), end: () => (rowCount ? '\n]\n' : ']\n')};
  },
};

/** @param {Cell} cell */
function tableCell(cell) {
  if (cell === null) return '[NULL]';
  return cell instanceof Uint8Array ? `<${cell.length} bytes>` : printable(String(cell));
}

const DOUBLE_WIDTH =
  /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff01-\uff60]/gu;

/** In a terminal's columns. @param {string} text */
const widthOf = (text) => [...text.replace(/[\p{M}\p{Cf}]/gu, '').replace(DOUBLE_WIDTH, '  ')].length;

/** One very long cell should not push all other rows' next column off the screen. */
const MAX_PADDED_WIDTH = 100;

/** The columns are as wide as the first batch needs, and widen if a later one needs more. @type {Format} */
export const TABLE = {
  separator: '\n',
  printer(columns) {
    const widths = columns.map(() => 0);
    let hasHeader = false;
    /** @param {Cell[]} row */
    const line = (row) => {
      const cells = row.map((cell, index) => {
        const text = tableCell(cell);
        const padding = ' '.repeat(Math.max(widths[index] - widthOf(text), 0));
        return typeof cell === 'bigint' || typeof cell === 'number' ? padding + text : text + padding;
      });
      return `${cells.join('  ').trimEnd()}\n`;
    };
    /** @param {Cell[][]} rows */
    function print(rows) {
      for (const row of [columns, ...rows]) {
        row.forEach(
          (cell, index) =>
            (widths[index] = Math.max(widths[index], Math.min(widthOf(tableCell(cell)), MAX_PADDED_WIDTH))),
        );
      }
      const header = hasHeader ? [] : [columns, widths.map((width) => '-'.repeat(width))];
      hasHeader = true;
      return [...header, ...rows].map(line).join('');
    }
    return {start: '', rows: print, end: () => ''};
  },
};
