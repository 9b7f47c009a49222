// The binaries and ProGuard maps that the user has added, each with what it has named.
import {acceptFiles, byId, element} from './dom.js';

/** @typedef {{file: File, isMap: boolean}} SymbolFile */

/** Each has the place in the list for its outcome. @type {Map<SymbolFile, HTMLElement>} */
const listed = new Map();

/** @type {(added?: SymbolFile) => void} */
let onChange = () => {};

export const symbolFiles = () => [...listed.keys()];

/** As options of `convertProfiles`. */
export const symbolOptions = (files = symbolFiles()) => ({
  symbolFiles: files.filter(({isMap}) => !isMap).map(({file}) => file),
  proguardMaps: files.filter(({isMap}) => isMap).map(({file}) => file),
});

/** @param {SymbolFile} symbolFile @param {string} outcome */
export function showOutcome(symbolFile, outcome) {
  listed.get(symbolFile)?.replaceChildren(outcome);
}

/** @param {SymbolFile} symbolFile */
function list(symbolFile) {
  const {name} = symbolFile.file;
  const outcome = element('span', {className: 'muted'});
  const remove = element('button', {ariaLabel: `Remove ${name}`}, 'Remove');
  const item = element('li', {}, element('span', {}, element('strong', {}, name), ' ', outcome), remove);
  remove.onclick = () => {
    listed.delete(symbolFile);
    item.remove();
    byId('choose-symbols').focus();
    onChange();
  };
  listed.set(symbolFile, outcome);
  byId('symbol-names').append(item);
}

/** @param {File} file */
async function unpacked(file) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (first !== 0x1f || second !== 0x8b) return file;
  const blob = await new Response(file.stream().pipeThrough(new DecompressionStream('gzip'))).blob();
  return new File([blob], file.name);
}

/** A map is text, with lines such as `com.shop.Cart -> a:`. @param {File} given @returns {Promise<SymbolFile>} */
async function classify(given) {
  try {
    const file = await unpacked(given);
    const start = await file.slice(0, 1 << 16).text();
    return {file, isMap: !start.includes('\0') && /^\S+[ \t]+->[ \t]+\S+:/m.test(start)};
  } catch {
    // The search for symbols says why it cannot use the file.
    return {file: given, isMap: false};
  }
}

const zone = byId('symbols');
// This is no task, so that a file which is added while one runs is not lost.
acceptFiles({target: zone, zone, button: byId('choose-symbols'), input: byId('symbol-files')}, async (files) => {
  const added = await Promise.all(files.map(classify));
  added.forEach(list);
  onChange(added[0]);
});

/** Empties the list, for another trace. @param {typeof onChange} listener */
export function resetSymbolFiles(listener) {
  listed.clear();
  byId('symbol-names').replaceChildren();
  onChange = listener;
}
