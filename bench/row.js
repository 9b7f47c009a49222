/**
 * Each file of jobs/ exports `rows`, an array of these. They run in order of file name.
 * @typedef {object} Row
 * @property {string} name What picks it on the command line, such as `android100-json`.
 * @property {string} title
 * @property {Runner} ours
 * @property {Runner} [reference]
 * @property {boolean} [isOptIn] It runs only when it is picked: for rows that need gigabytes or many minutes.
 *
 * @typedef {() => Measurement | Promise<Measurement>} Runner
 *   Makes one run. It is called up to nine times, so its inputs should be cached. It may throw `Missing`.
 *
 * @typedef {object} Measurement
 * @property {number} wallMs
 * @property {number} [peakMiB] The peak RSS of the tab's process, or of Node.
 * @property {number} [inputBytes]
 * @property {number} [outputBytes]
 * @property {Record<string, number | string>} [details] Further figures, printed below the row. Put units in the keys.
 *
 * @typedef {object} Result
 * @property {string} name
 * @property {string} title
 * @property {Measurement} [ours] The run with the median wall time.
 * @property {Measurement} [reference]
 * @property {string} [skipped] What is missing.
 * @property {string} [error]
 */

/** Something that a row needs is not on this machine. The row is skipped, and that is said. */
export class Missing extends Error {}
