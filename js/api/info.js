import {startJob} from '#host';
import {finishJob} from '../core/job.js';
import {refuseLoss} from '../core/strict.js';
import {traceInfoOf} from '../core/trace-info.js';

/** @import {Controls, Finding, Input, Strictness} from '../core/types.js' */

/**
 * What a trace holds. Events, categories and sizes are sorted with the largest first.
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
 * @property {{source: string, kind: string, count: number, bytes: number}[]} events By source (`ftrace`, `track_event`
 *   or `json`) and kind, such as `sched_switch` or `slice_begin`.
 * @property {{name: string, count: number, bytes: number}[]} categories Those of track events and JSON events.
 * @property {{kind: string, count: number, bytes: number}[]} sizes What takes up `contentBytes`: kinds of packet, or
 *   the top-level members of JSON.
 * @property {{kind: string, count: number, convertedTo?: string[], noEvents?: string}[]} packets Each kind of packet,
 *   with the outputs that hold its events (`json`, `systrace`, `sql`, `profile`, or none), or else why it has no events.
 * @property {{bucketNs: number, counts: number[]}} activity Events in at most 256 equal spans of time. The first span
 *   starts at the first event, which is also where `from` and `to` count from.
 * @property {{kind: string, pid: number, process: string, heap?: string, timestampNs: string}[]} profiles
 * @property {{name: string, machine: string, startNs: string, durationNs: number, placedBy: string}[]} [sources] Only
 *   if there are several: what each trace has of each machine, and how that was put on the timeline.
 * @property {{name: string, id: number, startNs: string, durationNs: number}[]} [machines] Along with `sources`.
 * @property {string[]} warnings Damage and loss, in plain words.
 * @property {Record<string, number>} counters For programs: how often each kind of warning or note occurred.
 * @property {string[]} notes What any sound trace may have.
 * @property {Finding[]} findings The warnings and notes, each with its counter and severity.
 */

/**
 * Sums up a trace in one pass, without converting it. In a browser the work is done in a Worker.
 * @param {Input} input
 * @param {Controls & Strictness} [controls]
 * @returns {Promise<TraceInfo>}
 */
export async function info(input, {onProgress, signal, strict} = {}) {
  const report = await finishJob(startJob(input, {mode: 'info'}, {onProgress, signal}));
  return traceInfoOf(refuseLoss(report, strict));
}
