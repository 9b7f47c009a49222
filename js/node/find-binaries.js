// Lists the files under the symbol paths that may be a module's binary. The core decides, by build id.
import fs from 'node:fs';
import path from 'node:path';
import {identityOf, statOf} from './file-identity.js';

/**
 * @typedef {{path: string, buildId: string}} Module
 * @typedef {{name: string, size: number, isChosen?: boolean}} Candidate
 */

/** Gathers regular files, each once however many links lead to it. */
class Candidates {
  /** @type {Candidate[]} */
  files = [];
  #seen = new Set();
  #warn;

  /** @param {(warning: string) => void} warn */
  constructor(warn) {
    this.#warn = warn;
  }

  /** @param {string} name @param {{isChosen?: boolean, descends?: boolean}} [how] */
  add(name, {isChosen, descends} = {}) {
    const stats = statOf(name);
    if (!stats || !(stats.isFile() || (descends && stats.isDirectory()))) return;
    const identity = identityOf(stats);
    if (this.#seen.has(identity)) return;
    this.#seen.add(identity);
    if (stats.isFile()) this.files.push({name, size: Number(stats.size), isChosen});
    else for (const entry of this.#entriesOf(name)) this.add(path.join(name, entry), {descends});
  }

  /** @param {string} folder */
  #entriesOf(folder) {
    try {
      return fs.readdirSync(folder).sort();
    } catch {
      this.#warn(`skipped ${folder}: it cannot be read`);
      return [];
    }
  }
}

/** Where a module's binary is by convention, relative to a symbol path. @param {Module} module */
function usualPlaces({path: recorded, buildId}) {
  const {dir, base} = path.posix.parse(recorded);
  const unpacked = base.replace(/^.*\.apk!/, '');
  return [recorded, `${dir}/${unpacked}`, base, unpacked, `.build-id/${buildId.slice(0, 2)}/${buildId.slice(2)}.debug`];
}

/**
 * @param {Module[]} modules
 * @param {{symbolPaths: string[], searchesByName: boolean, triesOwnPaths?: boolean, breakpadDir?: string}} where
 * @param {(warning: string) => void} warn
 */
export function findBinaries(modules, {symbolPaths, searchesByName, triesOwnPaths, breakpadDir}, warn) {
  const candidates = new Candidates(warn);
  for (const root of [...symbolPaths, ...(breakpadDir ? [breakpadDir] : [])]) {
    if (!statOf(root)) warn(`the symbol path ${root} does not exist`);
    candidates.add(root, {isChosen: true, descends: !searchesByName || root === breakpadDir});
  }
  for (const module of modules) {
    if (searchesByName || triesOwnPaths) candidates.add(module.path);
    for (const root of searchesByName ? symbolPaths : []) {
      // From "/", a recorded ".." cannot climb out of the root.
      for (const place of usualPlaces(module)) candidates.add(path.join(root, path.join('/', place)));
    }
  }
  return candidates.files;
}
