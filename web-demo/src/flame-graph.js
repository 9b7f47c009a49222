// @ts-expect-error The library has no types.
import flamegraph from 'd3-flame-graph';
import {select} from 'd3-selection';
import {byId} from './dom.js';
import {formatShare} from './format.js';

/** @typedef {{data: import('./flame-tree.js').Frame, parent?: Node, children?: Node[]}} Node */

const box = byId('flame-graph');
const SOUGHT_COLOR = '#b79cff';
const HINT = 'Click a frame to zoom in, or move with the arrow keys.';

let fitWidth = () => {};
new ResizeObserver(() => requestAnimationFrame(() => fitWidth())).observe(box);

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

/**
 * Returns a function that colours the frames again, for when `isSought` has changed.
 * @param {import('./flame-tree.js').Frame} tree @param {(value: number) => string} format @param {(name: string) => boolean} isSought
 * @returns {() => void}
 */
export function drawFlameGraph(tree, format, isSought) {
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
    .setColorMapper((/** @type {Node} */ node) => (isSought(node.data.name) ? SOUGHT_COLOR : colorOf(node)))
    .getName((/** @type {Node} */ {data: {name, value}}) => `${name} (${format(value)})`)
    .setLabelHandler(labelOf)
    .setDetailsHandler(describe)
    .onClick((/** @type {Node} */ node) => {
      zoomed = node;
      describe(null);
    });
  box.replaceChildren();
  box.onkeydown = null;
  fitWidth = () => {};
  if (!tree.value) {
    describe('Nothing by this measure.');
    return () => {};
  }
  const selection = select(box).datum(tree).call(chart);
  describe(null);
  box.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (!Object.hasOwn(MOVES, event.key)) return;
    event.preventDefault();
    // The library has replaced the datum with its own root node.
    const next = MOVES[event.key](zoomed ?? /** @type {any} */ (selection.datum()));
    if (next) chart.zoomTo(next);
  };
  fitWidth = () => {
    if (!box.clientWidth || box.clientWidth === chart.width()) return;
    box.querySelector('svg')?.setAttribute('width', String(box.clientWidth));
    chart.width(box.clientWidth).update();
  };
  return () => chart.update();
}
