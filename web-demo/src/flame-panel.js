// A profile as a flame graph, with its measures, a search, and its top functions.
import {Profile} from 'pprof-format';
import {byId, element} from './dom.js';
import {drawFlameGraph} from './flame-graph.js';
import {flameTree, topFunctions, valueUnder} from './flame-tree.js';
import {counted, formatBytes, formatCount, formatShare} from './format.js';
import {table} from './table.js';

/** @import {Frame} from './flame-tree.js' */

const TOP_COUNT = 10;
const TOP_COLUMNS = ['Top functions', 'Self', 'Total'].map((name, index) => ({name, isNumeric: index > 0}));

/** @type {HTMLInputElement} */
const search = byId('flame-search');

/** @param {string} name */
const isSought = (name) => search.value !== '' && name.toLowerCase().includes(search.value.toLowerCase());

/** @param {ReturnType<typeof topFunctions>} functions @param {(value: number) => string} format */
function showTopFunctions(functions, format) {
  const rows = functions.slice(0, TOP_COUNT).map(({name, self, total}) => {
    function onclick() {
      search.value = name;
      search.dispatchEvent(new Event('input'));
      search.focus();
    }
    return [element('button', {className: 'link', title: name, onclick}, name), format(self), format(total)];
  });
  byId('top-functions').replaceChildren(table(TOP_COLUMNS, rows));
  byId('top-functions').hidden = !rows.length;
}

/** @param {Frame} tree @param {string} type @param {string} unit */
function showMeasure(tree, type, unit) {
  const format = unit === 'bytes' ? formatBytes : formatCount;
  const inWords = type === 'samples' ? (/** @type {number} */ count) => counted(count, 'sample') : format;
  const recolor = drawFlameGraph(tree, inWords, isSought);
  const functions = topFunctions(tree);
  function showSearch() {
    const found = valueUnder(tree, isSought);
    const outcome = found ? `Found in ${inWords(found)}, ${formatShare(found, tree.value)}` : 'Not found';
    byId('flame-found').textContent = search.value ? outcome : '';
    showTopFunctions(search.value ? functions.filter(({name}) => isSought(name)) : functions, format);
  }
  showSearch();
  search.oninput = () => {
    recolor();
    showSearch();
  };
}

/** @param {Blob} pprof */
export const readPprof = async (pprof) => Profile.decode(new Uint8Array(await pprof.arrayBuffer()));

/** @param {string} title @param {Profile} profile */
export function showFlameGraph(title, profile) {
  const text = (/** @type {number | bigint} */ index) => profile.stringTable.strings[Number(index)];
  const measure = byId('flame-measure');
  // The same profile, drawn again with other symbols, keeps its measure and its search.
  if (byId('flame').hidden || byId('flame-title').textContent !== title) {
    measure.replaceChildren(...profile.sampleType.map(({type}) => new Option(text(type))));
    // As in pprof, the last is the default.
    measure.selectedIndex = profile.sampleType.length - 1;
    measure.hidden = profile.sampleType.length < 2;
    search.value = '';
  }
  measure.onchange = () => {
    const {type, unit} = profile.sampleType[measure.selectedIndex];
    showMeasure(flameTree(profile, measure.selectedIndex), text(type), text(unit));
  };
  byId('flame-title').textContent = title;
  byId('flame').hidden = false;
  measure.onchange();
  byId('flame-graph').focus({preventScroll: true});
  byId('flame-view').scrollIntoView({block: 'nearest'});
}
