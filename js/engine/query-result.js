// The rows of one query, on their way from the client's queue to the caller.
import {TraceconvError} from '../core/error.js';
import {Mailbox} from '../core/mailbox.js';
import {malformed, Message, textOf} from './protobuf.js';
import {rowsOf} from './rpc.js';

/**
 * @typedef {import('./rpc.js').Cell} Cell
 *
 * @typedef {object} Batch
 * @property {string[]} columns The same array for all batches of one statement.
 * @property {Cell[][]} rows
 *
 * @typedef {AsyncIterable<Batch> & {all: () => Promise<Batch>}} QueryResult
 *   It can be read once: batch by batch, of which there is at least one, or with `all`, which joins the batches.
 */

const RESULT = {columnNames: 1, error: 2, batch: 3};
const IS_LAST_BATCH = 6;
const MAX_UNREAD_BATCHES = 4;

export class QueryChannel {
  /** Holds results as bytes, and then `{end}`. */
  #mailbox = new Mailbox();
  #unreadBatches = 0;
  #isRead = false;
  #isAbandoned = false;
  #isHurried = false;
  #resume = () => {};

  /** Waits while the reader is behind. @param {Uint8Array} result */
  async put(result) {
    if (this.#isAbandoned) return;
    this.#mailbox.put(result);
    if (++this.#unreadBatches < MAX_UNREAD_BATCHES || this.#isHurried) return;
    await new Promise((resolve) => (this.#resume = () => resolve(undefined)));
  }

  /** Never wait for the reader again: it may itself be waiting, for a later request. */
  hurry() {
    this.#isHurried = true;
    this.#resume();
  }

  /** @param {Promise<unknown>} running Settles after the last `put`. @param {AbortSignal} [signal] @returns {QueryResult} */
  resultOf(running, signal) {
    const end = () => this.#mailbox.put({end: running});
    running.then(end, end);
    const batches = () => this.#batches(signal);
    return {
      [Symbol.asyncIterator]: batches,
      async all() {
        /** @type {Batch} */
        let whole = {columns: [], rows: []};
        for await (const {columns, rows} of batches()) {
          if (columns !== whole.columns) whole = {columns, rows: []};
          for (const row of rows) whole.rows.push(row);
        }
        return whole;
      },
    };
  }

  /** @param {AbortSignal} [signal] @returns {AsyncGenerator<Batch>} */
  async *#batches(signal) {
    if (this.#isRead) throw new TraceconvError('BAD_OPTION', "a query's result can be read only once");
    this.#isRead = true;
    /** @type {string[] | undefined} */
    let columns;
    try {
      for (let isLast = false; ;) {
        const item = await this.#mailbox.take();
        signal?.throwIfAborted();
        if (item.end) {
          await item.end;
          if (isLast) return;
          throw malformed();
        }
        this.#unreadBatches--;
        this.#resume();
        const result = new Message(item);
        const batch = result.message(RESULT.batch);
        const names = result.all(RESULT.columnNames).map(textOf);
        const error = result.text(RESULT.error);
        const isFirst = !columns || names.length > 0;
        if (!columns || isFirst) columns = names;
        const rows = rowsOf(batch, columns.length);
        if (rows.length || (isFirst && !error)) yield {columns, rows};
        if (error) throw new TraceconvError('SQL', error);
        isLast = batch.number(IS_LAST_BATCH) !== 0;
      }
    } finally {
      this.#isAbandoned = true;
      this.#resume();
    }
  }
}
