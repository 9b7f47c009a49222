/** @import {Cell} from 'traceconv-wasm' */

/** A spreadsheet would run a text that starts as a formula does. */
const FORMULA_START = /^[\t\r\n]|^\s*[=+\-@]/;

/** @param {Cell} value */
function csvCell(value) {
  if (value instanceof Uint8Array)
    return `0x${Array.from(value, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  if (typeof value !== 'string') return String(value ?? '');
  return `"${value.replace(FORMULA_START, "'$&").replaceAll('"', '""')}"`;
}

/** As a Blob, the lines are kept outside the tab's memory. @param {Cell[][]} rows */
export const csvLines = (rows) => new Blob([rows.map((row) => `${row.map(csvCell).join(',')}\r\n`).join('')]);
