import {element} from './dom.js';

/** @param {unknown} value */
export const isNumber = (value) => typeof value === 'number' || typeof value === 'bigint';

/** A long text is cut short by the style sheet, so its title has all of it. @param {unknown} value @param {string} className */
function cell(value, className) {
  if (value instanceof Node) return element('td', {className}, value);
  if (value !== null && !(value instanceof Uint8Array))
    return element('td', {className, title: String(value)}, String(value));
  return element('td', {className: `${className} muted`}, value ? `${value.length} bytes` : 'NULL');
}

/** @param {{name: string, isNumeric: boolean}[]} columns @param {unknown[][]} rows */
export function table(columns, rows) {
  const classes = columns.map(({isNumeric}) => (isNumeric ? 'number' : ''));
  const headings = columns.map(({name}, index) => element('th', {className: classes[index]}, name));
  const body = rows.map((row) => element('tr', {}, ...row.map((value, index) => cell(value, classes[index]))));
  return element('table', {}, element('thead', {}, element('tr', {}, ...headings)), element('tbody', {}, ...body));
}
