import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import {openEngine} from '../../js/index.js';
import {trace} from '../support/encode.js';
import {ROOT} from '../support/run.js';
import {longTrace, SAMPLE, TIMELINE, TIMELINE_PATH} from '../support/traces.js';
import {ENDLESS} from './support.js';

function engineFor(context, options) {
  const engine = openEngine(options);
  context.after(() => engine.close());
  return engine;
}

const rowsOf = async (engine, sql) => (await engine.query(sql).all()).rows;

test('the fixed questions', async (context) => {
  const engine = engineFor(context);
  const change = (cpu, timestamp) => ({
    ftrace_events: {cpu, event: {timestamp, pid: 0, sched_switch: {prev_pid: 0, next_pid: 7}}},
  });
  const service = (timestamp, name) => ({timestamp, service_event: {[name]: true}});
  const late = 2n ** 60n + 1n;
  const bytes = trace(
    service(1, 'tracing_started'),
    service(2, 'all_data_sources_started'),
    change(3, 10),
    change(1, late),
    {timestamp: 20, sys_stats: {gpufreq_mhz: [1, 2]}},
  );
  await engine.parse(bytes.subarray(0, 9));
  await engine.parse(bytes.subarray(9));
  await engine.notifyEof();
  assert.deepEqual(
    await Promise.all([
      engine.getCpus(),
      engine.getNumberOfGpus(),
      engine.getNumberOfProcesses(),
      engine.getTraceTimeBounds(),
      engine.getTracingMetadataTimeBounds(),
    ]),
    [[1, 3], 2, 1, {start: 10n, end: late}, {start: 2n, end: null}],
  );
  assert.equal(JSON.parse(await engine.computeMetric(['trace_metadata'])).trace_metadata.tracing_started_ns, 1);
  assert.match(await engine.computeMetric(['trace_stats'], 'text'), /^trace_stats \{/);
  assert.equal((await engine.computeMetric(['trace_metadata'], 'binary'))[0], (3 << 3) | 2);
  await assert.rejects(engine.computeMetric(['other']), {code: 'METRIC', message: 'Unknown metric other'});
  await assert.rejects(engine.computeMetric('trace_stats'), {code: 'BAD_OPTION'});
  await engine.query('create table mine(a)').all();
  await engine.restoreInitialTables();
  await assert.rejects(engine.query('select * from mine').all(), {
    code: 'SQL',
    message: 'no such table: mine (line 1, column 15)',
  });
});

test('values are exact', async (context) => {
  assert.deepEqual(
    await engineFor(context)
      .query("select null a, -9223372036854775808 b, 9007199254740993 c, 0.1 d, char(65279) e, x'01' f")
      .all(),
    {
      columns: ['a', 'b', 'c', 'd', 'e', 'f'],
      rows: [[null, -(2n ** 63n), 2n ** 53n + 1n, 0.1, '\ufeff', Uint8Array.of(1)]],
    },
  );
});

test('any kind of input loads, with progress and warnings', async (context) => {
  const engine = engineFor(context);
  const counts = [];
  for (const input of [TIMELINE_PATH, TIMELINE, new Blob([TIMELINE]), fs.createReadStream(TIMELINE_PATH)]) {
    assert.deepEqual(await engine.load(input), {warnings: []});
    counts.push(await engine.getNumberOfProcesses());
  }
  assert.deepEqual(new Set(counts).size, 1);
  const fractions = [];
  const {warnings} = await engine.load(longTrace(5e6).subarray(0, -9), {
    ftraceEvents: false,
    onProgress: ({fraction}) => fractions.push(fraction),
  });
  assert.equal(warnings.length, 1);
  assert.ok(fractions.length > 2 && fractions.at(-1) === 1);
  assert.deepEqual(await rowsOf(engine, 'select count(*) from ftrace_event'), [[0n]]);
  await assert.rejects(engine.load('/no/such/file'), {code: 'IO'});
  assert.ok(engine.hasTrace, 'a file that cannot be opened leaves the trace');
  await assert.rejects(engine.load(Buffer.from('this is no trace')), {code: 'BAD_FORMAT'});
  assert.ok(!engine.hasTrace);
});

test('rows arrive batch by batch, and a reader may query meanwhile or leave early', async (context) => {
  const engine = engineFor(context);
  const many = `${ENDLESS} select i, zeroblob(1000) from n limit 5000`;
  let [batchCount, rowCount] = [0, 0];
  for await (const {rows} of engine.query(many)) {
    assert.deepEqual(await rowsOf(engine, `select ${++batchCount}`), [[BigInt(batchCount)]]);
    rowCount += rows.length;
  }
  assert.ok(batchCount > 20);
  assert.equal(rowCount, 5000);
  const result = engine.query(many);
  for await (const {columns} of result) if (columns) break;
  await assert.rejects(result.all(), {code: 'BAD_OPTION'});
  engine.query(many);
  assert.deepEqual(await engine.query('select 1 as a where 0').all(), {columns: ['a'], rows: []});
});

test('a runaway query can be stopped, and the trace loaded again', async (context) => {
  const states = [];
  const engine = engineFor(context, {onBusy: (isBusy) => states.push(isBusy)});
  await engine.load(SAMPLE);
  const stop = new AbortController();
  const result = engine.query(`select 1; ${ENDLESS} select count(*) from n`, {allResults: true, signal: stop.signal});
  const waiting = assert.rejects(engine.getCpus(), {code: 'ENGINE'});
  await assert.rejects(async () => {
    for await (const {rows} of result) stop.abort(new Error(`after ${rows}`));
  }, /after 1/);
  await waiting;
  assert.ok(!engine.hasTrace);
  await engine.load(SAMPLE);
  assert.ok((await engine.getCpus()).length > 0);
  assert.deepEqual(states, [true, false, true, false, true, false, true, false]);
});

test('aborting a call that still waits leaves the engine alone', async (context) => {
  const engine = engineFor(context);
  const loading = engine.load(SAMPLE);
  await assert.rejects(engine.query('select 1', {signal: AbortSignal.abort()}).all(), {name: 'AbortError'});
  await loading;
  assert.ok((await engine.getNumberOfProcesses()) > 1);
});

test('an idle engine does not keep a script alive', () => {
  const script =
    "import {openEngine} from './js/index.js'; console.log((await openEngine().query('select 4').all()).rows[0][0])";
  const {status, stdout} = spawnSync(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  assert.deepEqual({status, stdout}, {status: 0, stdout: '4n\n'});
});
