const THREE_DIGITS = new Intl.NumberFormat('en', {maximumSignificantDigits: 3});

/** @param {number} value @param {string[]} units Each a thousand times the one before. */
function scaled(value, units) {
  let power = 0;
  while (power < units.length - 1 && value >= 999.5 * 1000 ** power) power++;
  return `${THREE_DIGITS.format(value / 1000 ** power)} ${units[power]}`;
}

/** @param {number} bytes */
export const formatBytes = (bytes) => scaled(bytes, ['B', 'kB', 'MB', 'GB']);

/** @param {number} ns */
export const formatDuration = (ns) => scaled(ns, ['ns', 'µs', 'ms', 's']);

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString('en');

/** @param {number} count @param {string} noun Its plural adds an s. */
export const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} part @param {number} whole */
export const formatShare = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;

/** @param {string} text */
export const capitalised = (text) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
