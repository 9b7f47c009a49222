/**
 * Each file of commands/ is named for its mode, and exports one of these as `command`.
 * @typedef {object} Command
 * @property {string} summary One line for --help.
 * @property {string} operands Such as `[IN [OUT]]` or `IN SQL`. Their number is checked against this.
 * @property {Record<string, Flag>} flags By name, without the dashes.
 * @property {(operands: string[], options: Record<string, any>, signal: AbortSignal) => Promise<number | void>} run
 *   Gets the flags in camelCase, and may return an exit code. The signal aborts on Ctrl-C.
 *
 * @typedef {object} Flag
 * @property {string} help
 * @property {string} [value] What --help calls its value. A flag without one is a switch.
 * @property {string} [short]
 * @property {boolean} [multiple]
 */

/** A mistake in the command line. */
export class UsageError extends Error {}
