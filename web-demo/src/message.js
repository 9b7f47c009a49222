// The bar that says how something ended.
import {byId, fillList} from './dom.js';
import {capitalised} from './format.js';

/** @typedef {{text?: string, notes?: string[], warnings?: string[], isError?: boolean}} Outcome */

/** @param {string} text */
export const sentence = (text) => capitalised(text).replace(/(?<![.?!])$/, '.');

/** @param {Outcome} outcome */
export function showMessage({text, notes = [], warnings = [], isError = false}) {
  byId('message-text').textContent = [text ?? [], notes].flat().map(sentence).join(' ');
  fillList(byId('message-warnings'), warnings.map(capitalised));
  byId('message').classList.toggle('error', isError);
  byId('message').hidden = !text && !notes.length && !warnings.length;
}

/**
 * A report's notes on the job, and its warnings. Its notes on what any sound trace may have would bury those.
 * @param {import('traceconv-wasm').Report} report
 */
export const remarksOf = ({notes = [], warnings, findings}) => ({
  notes: notes.filter((note) => !findings.some(({text}) => text === note)),
  warnings,
});

// The bars take the foot of the window, so the page moves up if the control in use was there.
const footer = /** @type {HTMLElement} */ (document.querySelector('footer'));
new ResizeObserver(() => {
  document.documentElement.style.setProperty('--bars', `${footer.offsetHeight}px`);
  const focused = document.querySelector('main :focus');
  if (!focused) return;
  const {top, bottom} = focused.getBoundingClientRect();
  if (top < innerHeight && bottom > footer.getBoundingClientRect().top) focused.scrollIntoView({block: 'nearest'});
}).observe(footer);

byId('dismiss').onclick = () => showMessage({});
