// Marks janky frames above the activity chart. A click on one selects the time around it.
import {afterLayout, pixelAt, selectSpan} from './cut.js';
import {byId, element} from './dom.js';
import {counted, formatDuration} from './format.js';

/** @typedef {{startNs: number, durationNs: number, cause: string, process: string}} JankyFrame */

/** A few frames before and after, since the cause is often there. */
const MARGIN_NS = 50e6;
/** As in the style sheet. */
const MARK_WIDTH_PX = 24;

/** @type {JankyFrame[]} */
let frames = [];

/** @param {JankyFrame} frame */
function markOf({startNs, durationNs, cause, process}) {
  const details = `${formatDuration(durationNs)}${process && ` in ${process}`}: ${cause}`;
  const label = `Janky frame of ${details}`;
  const mark = element('button', {title: label, ariaLabel: label});
  mark.style.left = `${pixelAt(startNs)}px`;
  mark.onclick = () => {
    selectSpan(startNs - MARGIN_NS, startNs + durationNs + MARGIN_NS);
    byId('jank-hint').textContent = `${counted(frames.length, 'janky frame')}. Last chosen: ${details}.`;
  };
  return mark;
}

/** Of the frames whose marks would overlap, the longest gets one. */
function drawMarks() {
  /** @type {{frame: JankyFrame, pixel: number}[]} */
  const marked = [];
  for (const frame of frames) {
    const pixel = pixelAt(frame.startNs);
    if (marked.every((other) => Math.abs(other.pixel - pixel) >= MARK_WIDTH_PX)) marked.push({frame, pixel});
  }
  byId('jank').replaceChildren(...marked.sort((a, b) => a.pixel - b.pixel).map(({frame}) => markOf(frame)));
}

afterLayout(drawMarks);

/** @param {JankyFrame[] | undefined} found Longest first; undefined if nobody has looked. */
export function showJank(found) {
  frames = found ?? [];
  drawMarks();
  byId('jank-hint').hidden = !found;
  byId('jank-hint').textContent = frames.length
    ? `${counted(frames.length, 'janky frame')}. Click a red mark to select the time around one.`
    : 'No frame is janky.';
}
