// @ts-expect-error The library has no types.
import flamegraph from 'd3-flame-graph';
import {select} from 'd3-selection';
import {Profile} from 'pprof-format';
import {byId} from './dom.js';
import {flameTree} from './flame-tree.js';
import {formatBytes, formatCount, formatShare} from './format.js';

/** @typedef {{data: import('./flame-tree.js').Frame, parent?: Node, children?: Node[]}} Node */

const box = byId('flame-graph');
const HINT = 'Click a frame to zoom in, or move with the arrow keys.';

/** @param {Node} node @param {number} step */
const sibling = (node, step) => node.parent?.children?.[node.parent.children.indexOf(node) + step];

/** @type {Record<string, (node: Node) => Node | undefined>} */
const MOVES = {
  ArrowUp: (node) => node.parent,
  ArrowDown: (node) => node.children?.[0],
  ArrowLeft: (node) => sibling(node, -1),
  ArrowRight: (node) => sibling(node, 1),
};

/** Warm and light, so that dark text reads in both themes; the same for the same name. @param {Node} node */
function colorOf({data: {name}}) {
  const hash = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 0);
  return `hsl(${12 + (hash % 38)} 88% ${68 + (hash % 11)}%)`;
}

/** @param {import('./flame-tree.js').Frame} tree @param {(value: number) => string} format */
function draw(tree, format) {
  /** @param {Node} node */
  const labelOf = ({data: {name, value}}) => `${name}: ${format(value)}, ${formatShare(value, tree.value)}`;
  /** @type {Node | undefined} */
  let zoomed;
  const describe = (/** @type {string | null} */ hovered) =>
    (byId('flame-details').textContent = hovered ?? (zoomed ? labelOf(zoomed) : HINT));
  const chart = flamegraph()
    .width(box.clientWidth)
    .cellHeight(22)
    .inverted(true)
    .minFrameSize(2)
    .transitionDuration(0)
    .resetHeightOnZoom(true)
    .sort((/** @type {Node} */ a, /** @type {Node} */ b) => b.data.value - a.data.value)
    .setColorMapper(colorOf)
    .setLabelHandler(labelOf)
    .setDetailsHandler(describe)
    .onClick((/** @type {Node} */ node) => {
      zoomed = node;
      describe(null);
    });
  box.replaceChildren();
  if (!tree.value) return describe('Nothing by this measure.');
  const selection = select(box).datum(tree).call(chart);
  describe(null);
  box.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (!Object.hasOwn(MOVES, event.key)) return;
    event.preventDefault();
    // The library has replaced the datum with its own root node.
    const next = MOVES[event.key](zoomed ?? /** @type {any} */ (selection.datum()));
    if (next) chart.zoomTo(next);
  };
}

let redraw = () => {};
let drawnWidth = 0;
new ResizeObserver(() => box.clientWidth && box.clientWidth !== drawnWidth && requestAnimationFrame(redraw)).observe(
  box,
);

/** @param {string} title @param {Blob} pprof */
export async function showFlameGraph(title, pprof) {
  const profile = Profile.decode(new Uint8Array(await pprof.arrayBuffer()));
  const text = (/** @type {number | bigint} */ index) => profile.stringTable.strings[Number(index)];
  const measure = byId('flame-measure');
  measure.replaceChildren(...profile.sampleType.map(({type}) => new Option(text(type))));
  // As in pprof, the last is the default.
  measure.selectedIndex = profile.sampleType.length - 1;
  measure.hidden = profile.sampleType.length < 2;
  measure.onchange = redraw = () => {
    const {unit} = profile.sampleType[measure.selectedIndex];
    drawnWidth = box.clientWidth;
    draw(flameTree(profile, measure.selectedIndex), text(unit) === 'bytes' ? formatBytes : formatCount);
  };
  byId('flame-title').textContent = title;
  byId('flame').hidden = false;
  redraw();
  box.focus({preventScroll: true});
  byId('flame').scrollIntoView({block: 'nearest'});
}
