// The flags of every command that reads a trace. output.js and report.js obey them, so a command need not know them.

/** @type {import('./command.js').Command['flags']} */
export const COMMON_FLAGS = {gzip: {help: 'compress the output'}};

/** What the running command was given. @type {{gzip?: boolean}} */
export let common = {};

/** Keeps the common options, and gives the others. @param {Record<string, any>} options */
export function takeCommonOptions({gzip, ...others}) {
  common = {gzip};
  return others;
}
