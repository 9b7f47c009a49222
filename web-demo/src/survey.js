// Asks a SQL engine for what `info` cannot tell in its one pass: the janky frames, and the processes without events.
import {openEngine} from 'traceconv-wasm';
import {keepProcesses} from './cut.js';
import {byId} from './dom.js';
import {showJank} from './jank.js';
import {runTask} from './tasks.js';

/** @import {TraceInfo} from 'traceconv-wasm' */
/** @import {Trace} from './trace.js' */

/** The engine holds the whole trace in memory, so for a bigger one it waits to be asked. */
const MAX_UNASKED_BYTES = 64e6;

const JANKY_FRAMES = `SELECT ts, dur, jank_type, name FROM (
    SELECT ts, dur, jank_type, upid FROM actual_frame_timeline_slice
    WHERE dur > 0 AND jank_tag IN ('Self Jank', 'Other Jank', 'Dropped Frame'))
  JOIN process USING (upid) ORDER BY dur DESC`;

const BUSY_PIDS = `WITH
  used_track AS (SELECT track_id FROM slice UNION SELECT track_id FROM counter),
  busy_thread AS (
    SELECT utid FROM thread_track WHERE id IN used_track UNION SELECT utid FROM thread_counter_track WHERE id IN used_track
    UNION SELECT utid FROM thread_state UNION SELECT utid FROM ftrace_event UNION SELECT utid FROM android_logs
    UNION SELECT utid FROM perf_sample),
  busy_process AS (
    SELECT upid FROM process_track WHERE id IN used_track UNION SELECT upid FROM process_counter_track WHERE id IN used_track
    UNION SELECT upid FROM thread WHERE utid IN busy_thread)
  SELECT pid FROM process WHERE upid IN busy_process`;

/** A process whose only events are of these kinds would look idle to SQL. */
const KINDS_WITHOUT_TABLE = ['memory_dump', 'memory_tracker_snapshot', 'object', 'sample'];

/** @param {TraceInfo} info */
const hasFrames = ({packets}) => packets.some(({kind}) => kind === 'frame_timeline_event');

/** @param {TraceInfo} info */
const mayFindIdleProcesses = ({processes, events, packets}) =>
  processes.length > 1 && ![...events, ...packets].some(({kind}) => KINDS_WITHOUT_TABLE.includes(kind));

/** It has an engine of its own, which it can close. @param {Trace} trace @param {TraceInfo} info @param {Partial<import('./tasks.js').Controls>} controls */
async function survey(trace, info, controls) {
  const engine = openEngine();
  const rowsOf = async (/** @type {string} */ sql) => (await engine.query(sql, {signal: controls.signal}).all()).rows;
  try {
    await engine.load(trace, controls);
    if (mayFindIdleProcesses(info)) {
      keepProcesses([...(await rowsOf(BUSY_PIDS)).map(([pid]) => Number(pid)), ...info.profiles.map(({pid}) => pid)]);
    }
    if (!hasFrames(info)) return;
    const frames = (await rowsOf(JANKY_FRAMES)).map(([ts, dur, cause, process]) => ({
      startNs: Number(/** @type {bigint} */ (ts) - BigInt(info.startNs ?? 0)),
      durationNs: Number(dur),
      cause: String(cause),
      process: String(process ?? ''),
    }));
    showJank(frames);
    byId('find-jank').hidden = true;
  } finally {
    engine.close();
  }
}

let unasked = new AbortController();

/** @param {Trace} trace @param {TraceInfo} info */
export async function offerSurvey(trace, info) {
  unasked.abort();
  const {signal} = (unasked = new AbortController());
  showJank(undefined);
  const startsNow = info.contentBytes <= MAX_UNASKED_BYTES && (hasFrames(info) || mayFindIdleProcesses(info));
  byId('find-jank').hidden = startsNow || !hasFrames(info);
  byId('find-jank').onclick = () => runTask('Finding janky frames', trace, (controls) => survey(trace, info, controls));
  byId('cut').ariaBusy = String(startsNow);
  if (!startsNow) return;
  await survey(trace, info, {signal}).catch(() => {
    // The page works without it, and a click on the button tells what went wrong.
    if (!signal.aborted) byId('find-jank').hidden = !hasFrames(info);
  });
  if (!signal.aborted) byId('cut').ariaBusy = 'false';
}
