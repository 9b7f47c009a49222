// Lends symbol files and maps to a job as Blobs, on any platform.
import {messageOf, TraceconvError} from '../core/error.js';
import {isBlob} from '../core/kinds.js';

/**
 * A ProGuard or R8 map. Without a package it applies to all Java code.
 * @typedef {Blob | {file: Blob, packageName?: string}} ProguardMap
 *
 * @typedef {object} SymbolSources
 * @property {Iterable<Blob>} [symbolFiles] ELF, Mach-O or Breakpad files, matched by build id and read only in part.
 * @property {Iterable<ProguardMap>} [proguardMaps]
 */

/** @param {Blob} blob @param {string} fallback */
const nameOf = (blob, fallback) => /** @type {File} */ (blob).name || fallback;

/** @template T @param {Iterable<T> | undefined} given @param {string} option @returns {T[]} */
function listOf(given, option) {
  if (given && !given[Symbol.iterator]) throw new TraceconvError('BAD_OPTION', `the option ${option} must be a list`);
  return [...(given ?? [])];
}

/**
 * Gives the job's options for these files, and the hook that answers its questions (see src/profile/symbols/symbolizer.h).
 * @param {SymbolSources} sources
 */
export function lendBlobs({symbolFiles, proguardMaps}) {
  const givenMaps = listOf(proguardMaps, 'proguardMaps').map((map) => (isBlob(map) ? {file: map} : {...map}));
  const binaries = listOf(symbolFiles, 'symbolFiles');
  if (![...binaries, ...givenMaps.map(({file}) => file)].every(isBlob))
    throw new TraceconvError('BAD_OPTION', 'each of symbolFiles and proguardMaps must be a Blob or a File');
  const lists = {
    binaries: binaries.map((file, index) => ({file, name: nameOf(file, `symbol file ${index + 1}`)})),
    maps: givenMaps.map((map, index) => ({...map, name: nameOf(map.file, `map ${index + 1}`)})),
  };

  /** @param {{kind: string, list: 'binaries' | 'maps', index: number, offset: number, size: number}} question */
  async function ask({kind, list, index, offset, size}) {
    if (kind === 'binaries') {
      const files = lists.binaries.map(({file, name}) => ({name, size: file.size, isChosen: true}));
      return new TextEncoder().encode(JSON.stringify(files));
    }
    if (kind !== 'read') return new Uint8Array();
    const {file, name} = lists[list][index];
    try {
      return new Uint8Array(await file.slice(offset, offset + size).arrayBuffer());
    } catch (cause) {
      // The core warns of a binary that gives nothing, and goes on.
      if (list === 'binaries') return new Uint8Array();
      throw new TraceconvError('IO', `cannot read ${name}: ${messageOf(cause)}`, {cause});
    }
  }

  const mapOptions = lists.maps.map(({name, packageName}) => ({name, packageName}));
  return {options: {symbolize: binaries.length > 0, proguardMaps: mapOptions}, ask};
}
