/**
 * The wasm module that has a conversion. The one that a viewer's buttons load stays small, so the others are elsewhere.
 * @param {string} mode @returns {import('./types.js').ModuleName}
 */
export const moduleOf = (mode) => (['pftrace', 'split', 'firefox'].includes(mode) ? 'traceconv_tools' : 'traceconv');
