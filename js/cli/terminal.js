// What the user sees on stderr.
import {printable} from '../core/printable.js';
import {summaryOf} from '../core/summary.js';
import {common} from './common-flags.js';

/** @import {Findings, Progress} from '../core/types.js' */

const BAR_WIDTH = 30;

/** @param {Findings} report @param {string[]} [shownNotes] */
export function printReport(report, shownNotes) {
  for (const line of summaryOf(report, {...common, shownNotes})) console.error(printable(line));
}

/** @param {string} hint */
export const printHint = (hint) => console.error(printable(`Hint: ${hint}`));

/** A bar on stderr if that is a terminal, and else nothing. */
export class ProgressBar {
  #isDrawn = false;
  #hasEnded = false;

  /** @param {Progress} progress */
  draw = ({fraction, inputBytes, outputBytes, activity}) => {
    if (!process.stderr.isTTY || this.#hasEnded || fraction === 1) return;
    const bar = '#'.repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
    const [read, written] = [inputBytes, outputBytes].map((bytes) => Math.round(bytes / 1e6));
    const detail = activity ?? `${read} MB in, ${written} MB out`;
    process.stderr.write(`\r[${bar}] ${Math.floor(fraction * 100)}%  ${detail}\x1b[K`);
    this.#isDrawn = true;
  };

  erase() {
    if (this.#isDrawn) process.stderr.write('\r\x1b[K');
    this.#isDrawn = false;
  }

  /** Erases it for good. */
  end() {
    this.erase();
    this.#hasEnded = true;
  }
}
