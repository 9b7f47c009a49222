// The flags of every command that reads a trace. output.js, report.js and terminal.js obey them, so a command
// need not know them.

/** @type {import('./command.js').Command['flags']} */
export const COMMON_FLAGS = {
  gzip: {help: 'compress the output'},
  verbose: {help: 'also print notes on what any sound trace may have, such as an end without its begin'},
  strict: {help: 'fail with exit code 3 if the trace is damaged or events are lost'},
  report: {value: 'FILE', help: 'write the warnings, notes and counters to this file, as JSON'},
};

/** What the running command was given. @type {{gzip?: boolean, verbose?: boolean, strict?: boolean, report?: string}} */
export let common = {};

/** Keeps the common options, and gives the others. @param {Record<string, any>} options */
export function takeCommonOptions({gzip, verbose, strict, report, ...others}) {
  common = {gzip, verbose, strict, report};
  return others;
}
