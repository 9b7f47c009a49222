/**
 * The three ways in which Perfetto UI pages want job statuses and errors, each named for the first version to use it.
 * @typedef {'v17' | 'v41' | 'v49'} Dialect
 */

/** The global by which a line at the end of the worker's script fixes its dialect. */
export const DIALECT_GLOBAL = 'traceconvDialect';

/** @param {string} frontend The text of a page's frontend_bundle.js. @returns {Dialect} */
export function dialectOfPage(frontend) {
  if (frontend.includes('jobCompleted')) return 'v49';
  return frontend.includes('errType') ? 'v41' : 'v17';
}
