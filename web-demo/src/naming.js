// Says how many frames of a profile a binary or a map has named, or why none.
import {namesByLocation} from './flame-tree.js';
import {counted, formatCount} from './format.js';

/** @import {Profile} from 'pprof-format' */

/** @param {number} named @param {number} total */
const share = (named, total) => `named ${formatCount(named)} of ${counted(total, 'frame')}`;

/** @param {string} name The file's. @param {import('traceconv-wasm').Report} report */
export function namedByBinary(name, {symbols = [], warnings}) {
  const served = symbols.filter(({file}) => file === name);
  if (served.length)
    return served.map(({path, named, addresses}) => `${share(named, addresses)} in ${path}`).join(', ');
  const skipped = `skipped ${name}: `;
  const reason = warnings.find((warning) => warning.startsWith(skipped))?.slice(skipped.length);
  return `named no frame: ${reason ?? 'no frame of this profile needs it'}`;
}

/** A report has no figures for maps, so this compares the profile with one made without the map. @param {Profile} withMap @param {Profile} without */
export function namedByMap(withMap, without) {
  const framesOf = (/** @type {Profile} */ profile) => new Set([...namesByLocation(profile).values()].flat());
  const [after, before] = [withMap, without].map(framesOf);
  const named = [...after].filter((name) => !before.has(name)).length;
  return named ? share(named, after.size) : 'named no frame: this profile has none of its obfuscated names';
}
