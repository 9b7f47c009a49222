import {startJob} from '#host';
import {finishJob} from '../core/job.js';

/** @import {Controls, Input} from '../core/types.js' */

/**
 * What a trace holds. Each list is sorted with its largest item first.
 * @typedef {object} TraceInfo
 * @property {'perfetto' | 'json' | 'systrace'} format
 * @property {string[]} compression Outermost first, such as `gzip`, `zip` or `zlib packets`.
 * @property {number} fileBytes
 * @property {number} contentBytes With all compression undone.
 * @property {string | null} startNs The time of the first event, in decimal, or null if there is none.
 * @property {number} durationNs From the first event to the last.
 * @property {Record<string, string>} device What the trace says of its origin, such as `system` or `fingerprint`.
 * @property {{pid: number, name: string}[]} processes In order of pid. The name is empty if unknown.
 * @property {number} eventCount
 * @property {{source: string, kind: string, count: number}[]} events Such as `ftrace`, `sched_switch` and 52000.
 * @property {{name: string, count: number}[]} categories Those of track events and JSON events.
 * @property {{kind: string, count: number, bytes: number}[]} sizes What takes up `contentBytes`: kinds of packet, or
 *   in a text format kinds of event.
 * @property {{bucketNs: number, counts: number[]}} activity Events in at most 256 equal spans of time. The first span
 *   starts at the first event, which is also where `from` and `to` count from.
 * @property {{kind: string, pid: number, process: string, timestampNs: string}[]} profiles In the trace's order.
 * @property {string[]} warnings Damage and loss, in plain words.
 * @property {Record<string, number>} counters The same, for programs: how often each kind occurred.
 */

/**
 * Sums up a trace in one pass, without converting it. In a browser the work is done in a Worker.
 * @param {Input} input
 * @param {Controls} [controls]
 * @returns {Promise<TraceInfo>}
 */
export async function info(input, {onProgress, signal} = {}) {
  const {info, inputBytes, warnings, counters} = await finishJob(startJob(input, {mode: 'info'}, {onProgress, signal}));
  return {format: info.format, fileBytes: inputBytes, ...info, warnings, counters};
}
