// The engine's client. Calls run one at a time, in the order in which they were made.
import {sourceOf} from '#engine-host';
import {TraceconvError} from '../core/error.js';
import {unlessAborted} from '../core/job.js';
import {portableSource} from '../core/sources.js';
import {refuseLoss} from '../core/strict.js';
import {field, Message} from './protobuf.js';
import {QueryChannel} from './query-result.js';
import {METHODS, requestFrame, resultsIn} from './rpc.js';

/** @import {Findings, Input, Source} from '../core/types.js' */
/** @import {QueryResult} from './query-result.js' */
/** @import {Method} from './rpc.js' */
/** @import {Pipe} from './worker-link.js' */

/**
 * @typedef {object} EngineOptions
 * @property {(isBusy: boolean) => void} [onBusy] Called when the engine gets work, and when it has no more.
 *
 * @typedef {object} Stoppable
 * @property {AbortSignal} [signal] Aborting a call that runs in a worker ends the worker, and the trace is gone.
 *
 * @typedef {object} LoadSettings
 * @property {(progress: {fraction: number, inputBytes: number}) => void} [onProgress] For a stream, `fraction` is 0
 *   until it ends.
 * @property {string} [name] What the engine's status calls the trace.
 * @property {boolean} [ftraceEvents] `false` leaves the table `ftrace_event` empty, which saves time and memory.
 * @property {boolean} [strict] Makes loss or damage an error with the code `DATA_LOSS`. The trace is still loaded.
 *
 * @typedef {{start: bigint, end: bigint}} TimeBounds In nanoseconds.
 * @typedef {(method: Method, args?: Uint8Array | Uint8Array[][]) => AsyncIterable<Uint8Array>} Send
 */

const CHUNK_BYTES = 2 << 20;
/** Of the time that loading takes; the rest is for finalizing. */
const READING_SHARE = 0.5;
const METRIC_FORMATS = {binary: {number: 0, result: 1}, text: {number: 1, result: 3}, json: {number: 2, result: 4}};
/** Asks that text is not cut at a NUL. */
const WHOLE_TEXT = field(1001, 1);
const REPORT_FIELD = 1000;
const LOSSES_SQL = `select name, iif(idx is null, description || ': ' || value, description), value from main.stats
  where source = 'analysis' and severity in ('error', 'data_loss') and value > 0 order by idx is null`;

/** @returns {Findings} */
const noFindings = () => ({warnings: [], counters: {}, findings: []});

/** @param {AsyncIterable<Uint8Array>} results */
async function onlyResult(results) {
  /** @type {Uint8Array} */
  let last = new Uint8Array();
  for await (last of results);
  return new Message(last);
}

/** @param {string} error */
function throwLoadError(error) {
  if (!error) return;
  if (error.includes('(ERR:fmt)')) throw new TraceconvError('BAD_FORMAT', error.replace(' (ERR:fmt)', ''));
  throw new TraceconvError(error.startsWith('Cannot enlarge memory') ? 'NO_MEMORY' : 'MALFORMED', error);
}

/** @param {Source} source @param {Uint8Array<ArrayBuffer>} room */
async function readChunk(source, room) {
  let size = 0;
  for (let got; size < room.length && (got = await source.read(room.subarray(size)));) size += got;
  return room.subarray(0, size);
}

/**
 * @param {Send} send @param {Source} source @param {AbortSignal} signal @param {(inputBytes: number) => void} [onAppended]
 */
async function append(send, source, signal, onAppended) {
  const room = new Uint8Array(CHUNK_BYTES);
  let inputBytes = 0;
  try {
    for (let chunk = await unlessAborted(readChunk(source, room), signal); chunk?.length;) {
      inputBytes += chunk.length;
      // The request has a copy, so the next chunk can be read while the engine works.
      const appended = onlyResult(send(METHODS.append, chunk)).then((result) => throwLoadError(result.text(2)));
      [chunk] = await Promise.all([unlessAborted(readChunk(source, room), signal), appended]);
      onAppended?.(inputBytes);
    }
  } finally {
    source.close?.();
  }
  return inputBytes;
}

/** @param {Send} send @param {Uint8Array[][]} args @param {QueryChannel} channel */
async function runQuery(send, args, channel) {
  for await (const result of send(METHODS.query, args)) await channel.put(result);
}

/** For a server that gives no report, such as Perfetto's own. @param {Send} send */
async function findingsInStats(send) {
  const channel = new QueryChannel();
  const {rows} = await channel.resultOf(runQuery(send, [field(1, LOSSES_SQL)], channel)).all();
  const report = noFindings();
  for (const [counter, text, count] of rows.map((row) => row.map(String))) {
    report.warnings.push(text);
    report.counters[counter] = (report.counters[counter] ?? 0) + Number(count);
    report.findings.push({counter, severity: 'loss', text});
  }
  return report;
}

export class Engine {
  #connect;
  #onBusy;
  /** Aborting `end` closes the pipe, and fails the calls that wait for it. @type {{pipe?: Pipe, end: AbortController}} */
  #session = {end: new AbortController()};
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #callCount = 0;
  /** @type {QueryChannel | undefined} */
  #latestQuery;
  #hasTrace = false;
  #report = noFindings();

  /** Use `openEngine` or `connectEngine`. @param {() => Pipe} connect @param {EngineOptions} [options] */
  constructor(connect, {onBusy} = {}) {
    this.#connect = connect;
    this.#onBusy = onBusy;
  }

  /** Whether this client has loaded a trace, and has not since been stopped. */
  get hasTrace() {
    return this.#hasTrace;
  }

  /** The warnings, notes and counters of the trace that this client has loaded. */
  get report() {
    return this.#hasTrace ? this.#report : noFindings();
  }

  get isBusy() {
    return this.#callCount > 0;
  }

  /** Ends the worker or the connection, and fails the calls that have not finished. A later call starts anew. */
  close() {
    const {pipe, end} = this.#session;
    this.#session = {end: new AbortController()};
    this.#hasTrace = false;
    end.abort(new TraceconvError('ENGINE', 'the engine has been stopped'));
    pipe?.close();
    this.#latestQuery?.hurry();
  }

  /**
   * @template T
   * @param {(send: Send, ended: AbortSignal) => Promise<T>} call @param {AbortSignal} [signal] @returns {Promise<T>}
   */
  #enqueue(call, signal) {
    const session = this.#session;
    const ended = session.end.signal;
    let isRunning = false;
    const stop = () => isRunning && session === this.#session && this.close();
    // Before any other listener of ours: a browser may resume the caller between two of them.
    signal?.addEventListener('abort', stop);
    /** @type {Send} */
    const send = (method, args) => {
      ended.throwIfAborted();
      session.pipe ??= this.#connect();
      return resultsIn(method, session.pipe.exchange(requestFrame(method, args)));
    };
    const run = async () => {
      try {
        signal?.throwIfAborted();
        isRunning = true;
        return await call(send, ended);
      } catch (error) {
        const failure = ended.aborted ? ended.reason : error;
        if (failure instanceof TraceconvError && failure.code === 'ENGINE') stop();
        throw signal?.aborted ? signal.reason : failure;
      } finally {
        signal?.removeEventListener('abort', stop);
        if (--this.#callCount === 0) this.#onBusy?.(false);
      }
    };
    this.#latestQuery?.hurry();
    this.#latestQuery = undefined;
    const result = this.#queue.then(run);
    this.#queue = result.catch(() => {});
    if (this.#callCount++ === 0) this.#onBusy?.(true);
    return /** @type {Promise<T>} */ (unlessAborted(result, signal));
  }

  /** @param {Send} send */
  async #finalize(send) {
    const result = await onlyResult(send(METHODS.finalizeAndReport, []));
    throwLoadError(result.text(1));
    const report = result.text(REPORT_FIELD);
    this.#report = report ? JSON.parse(report) : await findingsInStats(send);
    this.#hasTrace = true;
  }

  /**
   * Replaces the engine's trace with a whole new one. The warnings tell of damage and loss, in plain words.
   * @param {Input} input
   * @param {LoadSettings & Stoppable} [options]
   * @returns {Promise<{warnings: string[]}>}
   */
  load(input, {name = '', ftraceEvents = true, onProgress, signal, strict} = {}) {
    return this.#enqueue(async (send, ended) => {
      const source = sourceOf(input);
      this.#hasTrace = false;
      await onlyResult(send(METHODS.reset, [field(2, Number(ftraceEvents)), field(1000, name)])).catch((error) => {
        source.close?.();
        throw error;
      });
      const inputBytes = await append(send, source, ended, (inputBytes) =>
        onProgress?.({fraction: source.size ? READING_SHARE * Math.min(inputBytes / source.size, 1) : 0, inputBytes}),
      );
      await this.#finalize(send);
      onProgress?.({fraction: 1, inputBytes});
      return {warnings: refuseLoss(this.#report, strict).warnings};
    }, signal);
  }

  /**
   * Appends the next bytes of a trace, cut anywhere. After `notifyEof` they start a new trace.
   * @param {ArrayBuffer | ArrayBufferView} bytes They must not change until the call has finished.
   * @param {Stoppable} [options]
   */
  async parse(bytes, {signal} = {}) {
    await this.#enqueue((send, ended) => {
      this.#hasTrace = false;
      return append(send, portableSource(bytes), ended);
    }, signal);
  }

  /** Ends the trace, and makes its tables. @param {Stoppable} [options] */
  notifyEof({signal} = {}) {
    return this.#enqueue((send) => this.#finalize(send), signal);
  }

  /**
   * Runs all statements, and gives the rows of the last, or with `allResults` of each that has columns.
   * The engine waits while the reader is behind, unless a later call waits too.
   * @param {string} sql
   * @param {{allResults?: boolean} & Stoppable} [options]
   * @returns {QueryResult}
   */
  query(sql, {allResults = false, signal} = {}) {
    if (typeof sql !== 'string') throw new TraceconvError('BAD_OPTION', 'the SQL must be a string');
    const channel = new QueryChannel();
    const running = this.#enqueue(
      (send) => runQuery(send, [field(1, sql), field(1000, Number(allResults)), WHOLE_TEXT], channel),
      signal,
    );
    this.#latestQuery = channel;
    return channel.resultOf(running, signal);
  }

  /** Drops whatever queries have created. The trace stays. */
  async restoreInitialTables() {
    await this.#enqueue((send) => onlyResult(send(METHODS.restore)));
  }

  /**
   * @template {'json' | 'text' | 'binary'} [Format='json']
   * @param {string[]} names `trace_metadata`, `trace_stats` or both.
   * @param {Format} [format] `json` by default. It comes as text, in which 64-bit values are exact.
   * @returns {Promise<Format extends 'binary' ? Uint8Array : string>}
   */
  async computeMetric(names, format = /** @type {Format} */ ('json')) {
    if (!Array.isArray(names) || !Object.hasOwn(METRIC_FORMATS, format)) {
      throw new TraceconvError('BAD_OPTION', 'computeMetric takes an array of names, and json, text or binary');
    }
    const {number, result: resultField} = METRIC_FORMATS[format];
    const args = [...names.map((name) => field(1, String(name))), field(2, number)];
    const result = await this.#enqueue((send) => onlyResult(send(METHODS.metric, args)));
    if (result.text(2)) throw new TraceconvError('METRIC', result.text(2));
    return /** @type {any} */ (
      format === 'binary' ? new Uint8Array(result.bytes(resultField)) : result.text(resultField)
    );
  }

  /** @param {string} sql @returns {Promise<any[][]>} */
  async #rows(sql) {
    return (await this.query(sql).all()).rows;
  }

  /** The CPUs that have scheduling events, in order. */
  async getCpus() {
    return (await this.#rows('select distinct cpu from sched order by cpu')).map(([cpu]) => Number(cpu));
  }

  /** Those that have a frequency counter. */
  async getNumberOfGpus() {
    return Number(
      (await this.#rows("select count(distinct gpu_id) from gpu_counter_track where name = 'gpufreq'"))[0][0],
    );
  }

  /** The idle process counts. */
  async getNumberOfProcesses() {
    return Number((await this.#rows('select count(*) from process'))[0][0]);
  }

  /** The span of the trace's events. @returns {Promise<TimeBounds>} */
  async getTraceTimeBounds() {
    const [[start, end]] = await this.#rows('select start_ts, end_ts from trace_bounds');
    return {start, end};
  }

  /**
   * From when all data sources had started until tracing was disabled. An end that the trace does not give is `null`.
   * @returns {Promise<{start: bigint | null, end: bigint | null}>}
   */
  async getTracingMetadataTimeBounds() {
    const [[start, end]] = await this.#rows(`select
      max(int_value) filter (where name in ('tracing_started_ns', 'all_data_source_started_ns')),
      min(int_value) filter (where name = 'tracing_disabled_ns') from metadata`);
    return {start, end};
  }
}
