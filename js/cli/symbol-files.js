// Lends the symbol files and maps that flags and environment variables name to a command's job.
import fs from 'node:fs';
import path from 'node:path';
import {printable} from '../core/printable.js';
import {findBinaries} from '../node/find-binaries.js';
import {naming} from '../node/io-error.js';
import {runLlvmSymbolizer} from '../node/llvm-symbolizer.js';
import {UsageError} from './command.js';
import {common} from './common-flags.js';
import {wouldReplace} from './output.js';

/** @typedef {import('./command.js').Command['flags']} Flags */

/** @type {Flags} */
export const SYMBOL_FLAGS = {
  'symbol-paths': {
    value: 'DIR,...',
    multiple: true,
    help: 'where to search for binaries, besides $PERFETTO_BINARY_PATH',
  },
};

/** @type {Flags} */
export const MAP_FLAGS = {
  'proguard-map': {
    value: '[PACKAGE=]FILE',
    multiple: true,
    help: 'a ProGuard or R8 map, besides those of $PERFETTO_PROGUARD_MAP; may be repeated',
  },
};

/** @param {string} warning */
const warn = (warning) => console.error(printable(`Warning: ${warning}`));

/** @param {string} text */
const note = (text) => common.verbose && console.error(printable(`Note: ${text}`));

/** @param {string | undefined} list @param {string} separator */
const itemsOf = (list, separator) => list?.split(separator).filter(Boolean) ?? [];

/**
 * `symbolize` and `deobfuscate` write only what is to be appended to a trace.
 * @param {string} mode @param {string[]} operands
 */
export function refuseToReplaceTrace(mode, [inputName = '-', outputName]) {
  if (!wouldReplace(outputName, inputName === '-' ? 0 : inputName)) return;
  throw new Error(
    `${mode} writes only the new packets, which would replace the trace. To append them: traceconv ${mode} IN >> IN`,
  );
}

/** @param {string} name @param {number} offset @param {number} size */
function readPart(name, offset, size) {
  const fd = fs.openSync(name, 'r');
  try {
    const bytes = new Uint8Array(size);
    return bytes.subarray(0, fs.readSync(fd, bytes, 0, size, offset));
  } finally {
    fs.closeSync(fd);
  }
}

export const mapsOfEnvironment = () => itemsOf(process.env.PERFETTO_PROGUARD_MAP, ':');

/** The maps of the environment, and then those of the flags. @param {string[]} [flags] */
export const openMaps = (flags = []) => openMapList([...mapsOfEnvironment(), ...flags]);

/**
 * Opens the maps at once, so that a wrong name fails before a long trace is read.
 * @param {string[]} items Each is [PACKAGE=]FILE.
 */
export function openMapList(items) {
  const maps = items.map((item) => {
    const [, packageName, name = item] = (!fs.existsSync(item) && item.match(/^([^=/]*)=(.*)$/s)) || [];
    return {name, packageName, fd: naming('read', name, () => fs.openSync(name, 'r'))};
  });
  return {
    option: maps.map(({name, packageName}) => ({name, packageName})),
    /** Maps are read from start to end, so a pipe will do. @param {{index: number, size: number}} question */
    read({index, size}) {
      const {name, fd} = maps[index];
      const bytes = new Uint8Array(size);
      return bytes.subarray(
        0,
        naming('read', name, () => fs.readSync(fd, bytes)),
      );
    },
  };
}

/**
 * Answers the questions of src/profile/symbols/symbolizer.h. Undefined if no place to search is given.
 * @param {string[] | undefined} flags
 * @param {AbortSignal} signal
 * @param {{paths: string[], triesOwnPaths?: boolean}} [usual] Where to search without being told. With it, there is
 *   always an answerer.
 */
export function binaryAnswerer(flags = [], signal, usual) {
  const {PERFETTO_BINARY_PATH, PERFETTO_SYMBOLIZER_MODE: mode, BREAKPAD_SYMBOL_DIR: breakpadDir} = process.env;
  const symbolPaths = [
    ...flags.flatMap((list) => itemsOf(list, ',')),
    ...itemsOf(PERFETTO_BINARY_PATH, path.delimiter),
    ...(usual?.paths ?? []),
  ];
  if (!symbolPaths.length && !breakpadDir && !usual) return undefined;
  if (mode && mode !== 'find' && mode !== 'index')
    throw new UsageError(`PERFETTO_SYMBOLIZER_MODE must be index or find, not '${mode}'`);
  /** @type {import('../node/find-binaries.js').Candidate[]} */
  let files = [];
  return (/** @type {any} */ {kind, modules, index, addresses, offset, size}) => {
    if (kind === 'symbolize') return runLlvmSymbolizer(files[index].name, addresses, signal);
    if (kind === 'binaries') {
      const where = {symbolPaths, searchesByName: mode === 'find', triesOwnPaths: usual?.triesOwnPaths, breakpadDir};
      files = findBinaries(modules, where, warn);
      for (const root of symbolPaths) note(`searching ${root} for symbols`);
      for (const {name} of files) note(`trying ${name}`);
      return Buffer.from(JSON.stringify(files));
    }
    try {
      return readPart(files[index].name, offset, size);
    } catch {
      // The core warns of a binary that gives nothing, and goes on.
      return new Uint8Array();
    }
  };
}
