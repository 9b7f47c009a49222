import assert from 'node:assert/strict';
import test from 'node:test';
import zlib from 'node:zlib';
import {trace, varint} from '../support/encode.js';
import {SAMPLE} from '../support/traces.js';
import {
  answersIn,
  append,
  decodeAs,
  ENDLESS,
  FINALIZE,
  frame,
  framesIn,
  load,
  query,
  replay,
  request,
  responsesIn,
  rowsIn,
  runNative,
  runWasm,
  STATUS,
  stream,
} from './support.js';

const marker = (timestamp, name) => ({
  ftrace_events: {cpu: 0, event: {timestamp, pid: 7, print: {buf: `I|7|${name}`}}},
});
const ONE = trace(marker(100, 'one'));
const TWO = trace(marker(200, 'two'));
const NAMES = query('select name from slice');
const answers = async (...requests) => answersIn(await replay(stream(...requests)));
const metric = (format, ...metric_names) => request('COMPUTE_METRIC', {compute_metric_args: {metric_names, format}});

test('a session: each message has the next number, and names its method', async () => {
  const responses = await replay(
    stream(STATUS, append(ONE.subarray(0, 5)), append(ONE.subarray(5)), FINALIZE, NAMES, STATUS),
  );
  assert.deepEqual(
    responses.map(({seq, response}) => [Number(seq), response]),
    [
      [0, 10],
      [1, 1],
      [2, 1],
      [3, 2],
      [4, 3],
      [5, 10],
    ],
  );
  assert.equal(responses[0].status.loaded_trace_name, '');
  assert.equal(responses[0].status.api_version, 14);
  assert.deepEqual(responses[2].append_result, {total_bytes_parsed: BigInt(ONE.length)});
  assert.deepEqual(answersIn(responses), [[['one']]]);
  assert.equal(responses[5].status.loaded_trace_name, 'Unnamed trace');
});

test('a trace may be appended byte by byte, compressed, with empty appends between', async () => {
  const bytes = [...zlib.gzipSync(ONE)].flatMap((byte) => [append(Buffer.of(byte)), append(Buffer.of())]);
  assert.deepEqual(await answers(bytes, FINALIZE, NAMES), [[['one']]]);
});

test('a wrong seq is fatal, and its request is not run', async () => {
  const numbered = (seq, sql) => frame({seq, ...query(sql)});
  const responses = await replay(
    Buffer.concat([
      numbered(5, 'select 1'),
      numbered(7, 'create table t(a)'),
      numbered(6, 'select * from t'),
      numbered(0, 'select 2'),
      numbered(40, 'select 3'),
    ]),
  );
  assert.deepEqual(responses[1], {fatal_error: 'RPC request out of order. Expected 6, got 7 (ERR:rpc_seq)'});
  assert.deepEqual(answersIn(responses), [[[1]], 'no such table: t (line 1, column 15)', [[2]], [[3]]]);
  assert.equal(responses.at(-1).seq, 3n, 'a reloaded page does not restart the responses');
});

for (const [name, bad] of Object.entries({
  'is not length-delimited': Buffer.of(0x08, 0x01),
  'is over 64 MiB': Buffer.concat([Buffer.of(0x0a), varint(2 ** 26 + 1)]),
  'has an endless length': Buffer.from([0x0a, ...Array(11).fill(0x80)]),
  'holds no message': Buffer.of(0x0a, 0x02, 0x0a, 0x7f),
})) {
  test(`a frame that ${name} kills the stream`, async () => {
    const responses = await replay(Buffer.concat([stream(STATUS), bad, stream(STATUS)]));
    assert.deepEqual(responses.slice(1), [{fatal_error: 'RPC framing error'}]);
  });
}

test('an unknown method or a missing argument is not fatal', async () => {
  const responses = await replay(stream({request: 8}, {}, {request: 1}, {request: 3}, {request: 5}, query('select 1')));
  assert.deepEqual(responses.slice(0, 2), [
    {seq: 0n, response: 8, invalid_request: 8},
    {seq: 1n, response: 0, invalid_request: 0},
  ]);
  assert.match(responses[2].append_result.error, /no append_trace_data/);
  assert.match(responses[4].metric_result.error, /no compute_metric_args/);
  assert.deepEqual(answersIn(responses), ['The request has no query_args', [[1]]]);
});

test('after a failed append the rest fail too, until a new trace starts', async () => {
  const responses = await replay(
    stream(append(Buffer.alloc(70_000, 'no trace ')), append(ONE), FINALIZE, NAMES, load(TWO), NAMES),
  );
  const {error} = responses[0].append_result;
  assert.match(error, /\(ERR:fmt\)$/);
  assert.deepEqual([responses[1].append_result.error, responses[2].finalize_data_result.error], [error, error]);
  assert.deepEqual(answersIn(responses), ['no such table: slice (line 1, column 18)', [['two']]]);
});

test("a page's full slice is answered early, and a failure in its rest goes with the next answer", async () => {
  const SLICE_BYTES = 32 << 20;
  const padding = Buffer.concat(Array(33).fill(trace({for_testing: {str: 'x'.repeat(1 << 20)}})));
  const outcomeOf = async (bytes, cutAt) => {
    const requests = stream(append(bytes.subarray(0, cutAt)), append(bytes.subarray(cutAt)), FINALIZE, NAMES);
    const responses = responsesIn(await runWasm(requests));
    assert.deepEqual(responsesIn(runNative(requests, 1 << 20)), responses, 'natively');
    return {failed: responses.slice(0, 2).map(({append_result}) => 'error' in append_result), responses};
  };
  const whole = await outcomeOf(Buffer.concat([ONE, padding, TWO]), SLICE_BYTES);
  assert.deepEqual(whole.failed, [false, false]);
  assert.deepEqual(answersIn(whole.responses), [[['one'], ['two']]]);

  const events = `[${`{"ph":"i","ts":1,"name":"${'x'.repeat(1000)}"},`.repeat(30_000)}{"ph":"i","ts":2}]`;
  const failsLate = Buffer.from(`{"traceEvents":${events},"${'k'.repeat(4 << 20)}":1}`);
  assert.deepEqual((await outcomeOf(failsLate, SLICE_BYTES)).failed, [false, true]);
  assert.deepEqual((await outcomeOf(failsLate, SLICE_BYTES - 1)).failed, [true, true], 'a last slice waits');
  assert.deepEqual((await outcomeOf(Buffer.alloc(SLICE_BYTES + 1, 0xff), SLICE_BYTES)).failed, [true, true]);
});

test('a trace is loaded up to its damage, whatever is appended after that', async () => {
  const damaged = Buffer.concat([...Array(4000).fill(ONE), Buffer.alloc(20, 0x0f)]);
  const rest = Buffer.concat(Array(4000).fill(TWO));
  const size = query("select int_value from metadata where name = 'trace_size_bytes'");
  const names = query('select name, count(*) from slice group by name');
  for (const after of [[], [rest], [Buffer.of(0xff), rest]]) {
    const requests = stream([damaged, ...after].map(append), FINALIZE, names, size);
    const responses = responsesIn(await runWasm(requests));
    assert.deepEqual(responsesIn(runNative(requests, 4099)), responses, 'natively');
    assert.deepEqual(answersIn(responses), [[['one', 4000]], [[Buffer.concat([damaged, ...after]).length]]]);
  }
});

test('finalizing twice, or nothing, is an error', async () => {
  const responses = await replay(stream(FINALIZE, load(ONE), FINALIZE, NAMES));
  assert.match(responses[0].finalize_data_result.error, /empty/);
  assert.match(responses[3].finalize_data_result.error, /finalized already/);
  assert.deepEqual(answersIn(responses), [[['one']]]);
});

test('restoring drops what queries made; a reset or another trace drops everything', async () => {
  const [make, look] = [
    query('create table t(a); create temp view v as select 1; drop table thread'),
    query('select * from t, v'),
  ];
  const reset = (args) => request('RESET_TRACE_PROCESSOR', {reset_trace_processor_args: args});
  const events = query('select count(*) from ftrace_event');
  assert.deepEqual(
    await answers(
      load(ONE),
      make,
      look,
      request('RESTORE_INITIAL_TABLES'),
      look,
      query('select tid from thread'),
      make,
      load(TWO),
      look,
      NAMES,
      events,
      reset(),
      NAMES,
      reset({ingest_ftrace_in_raw_table: false}),
      load(ONE),
      events,
      NAMES,
    ),
    [
      [],
      [],
      'no such table: t (line 1, column 15)',
      [[0], [7]],
      [],
      'no such table: t (line 1, column 15)',
      [['two']],
      [[1]],
      'no such table: slice (line 1, column 18)',
      [[0]],
      [['one']],
    ],
  );
});

test('a table made while the trace loads stays, unless it has the name of one of the trace', async () => {
  const made = (name) => [append(ONE), query(`create table ${name} as select 5`), FINALIZE];
  assert.deepEqual(await answers(made('t'), query('select * from t'), NAMES, made('slice'), NAMES), [
    [],
    [[5]],
    [['one']],
    [],
    [['one']],
  ]);
});

test('cells are typed by value, and text is valid and cut at a NUL', async () => {
  const sql = `values (null, -1, 9223372036854775807), (0.5, '', x'00ff'), (x'', 'a' || char(0) || 'b', cast(x'c3a9ff41' as text))`;
  assert.deepEqual(await answers(query(sql)), [
    [
      [null, -1, 2n ** 63n - 1n],
      [0.5, '', Buffer.of(0, 255)],
      [Buffer.of(), 'a', 'é\ufffdA'],
    ],
  ]);
});

test('the doubles are aligned, whatever precedes them', async () => {
  const queries = Array.from({length: 16}, (_, length) =>
    query(`select 1.5 as ${'a'.repeat(length + 1)}, 2.5 -- ${length % 2 ? 'x' : ''}`),
  );
  const frames = framesIn(await runWasm(stream(queries)));
  assert.equal(frames.length, 16);
  for (const {bytes, message} of frames) {
    assert.equal(bytes.indexOf(Buffer.from(Float64Array.of(1.5, 2.5).buffer)) % 8, 0);
    assert.deepEqual(rowsIn([message.query_result]), [[1.5, 2.5]]);
  }
});

test('a long result comes in batches, of which the first has the names and the last says so', async () => {
  const responses = await replay(stream(query(`${ENDLESS} select i, 'row ' || i as text from n limit 30000`), STATUS));
  const results = responses.slice(0, -1).map(({query_result}) => query_result);
  assert.ok(results.length > 2);
  assert.deepEqual(
    results.map(({column_names}) => column_names),
    results.map((_, index) => (index ? undefined : ['i', 'text'])),
  );
  assert.equal(
    results.findIndex(({batch}) => batch[0].is_last_batch),
    results.length - 1,
  );
  assert.deepEqual(
    rowsIn(results),
    Array.from({length: 30000}, (_, index) => [index + 1, `row ${index + 1}`]),
  );
  assert.equal(responses.at(-1).seq, BigInt(results.length));
});

test('an error may follow rows, and the engine lives on', async () => {
  const sql = `${ENDLESS} select iif(i <= 50010, 1, abs(-9223372036854775807 - 1 + 0 * i)) from n`;
  const [first, last, next] = (await replay(stream(query(sql), query('select 1')))).map(
    ({query_result}) => query_result,
  );
  assert.deepEqual([first.error, last.error, last.batch[0].is_last_batch], [undefined, 'integer overflow', true]);
  assert.equal(rowsIn([first, last]).length, 50010);
  assert.deepEqual(rowsIn([next]), [[1]]);
});

test('all statements run, and the last one gives the rows', async () => {
  const sql =
    "create table t(a); select 0; insert into t values ('x;y'); select a from t; -- done\n /* really */ ; /* open";
  const [{query_result: result}] = await replay(stream(query(sql)));
  assert.deepEqual(
    [result.statement_count, result.statement_with_output_count, result.last_statement_sql],
    [4, 2, 'select a from t;'],
  );
  assert.deepEqual(rowsIn([result]), [['x;y']]);
  const failing = ['', ' ; -- nothing', 'select 1\0; select 2', 'create table a(x); selec; create table b(x)'];
  assert.deepEqual(
    await answers(
      failing.map((sql) => query(sql)),
      query('\ufeffselect name from sqlite_schema\r\n'),
    ),
    [
      'No valid SQL to run',
      'No valid SQL to run',
      'The SQL holds a NUL character; it must be UTF-8 text',
      'near "selec": syntax error (line 1, column 20)',
      [['a']],
    ],
  );
});

test('parentheses nest 250 deep, and those in quotes or comments do not count', async () => {
  const nested = (depth) => `${'select * from ('.repeat(depth)}select 1${')'.repeat(depth)}`;
  const many = '('.repeat(300);
  const quoted = `select length('''${many}') as "${many}", 2 [${many}], 3 \`${many}\` /* ${many} */ -- ${many}`;
  assert.deepEqual(await answers([nested(250), nested(251), quoted].map((sql) => query(sql))), [
    [[1]],
    'The SQL nests parentheses too deeply',
    [[301, 2, 3]],
  ]);
});

test('SQL can reach no file, and cannot change the trace or the engine', async () => {
  const attempts = [
    "attach 'other.db' as other",
    "vacuum into 'copy.db'",
    "select load_extension('x')",
    "select readfile('x')",
    'pragma hard_heap_limit = 1',
    'delete from slice',
    'pragma writable_schema = on; delete from sqlite_schema',
    'create virtual table v using trace_table(nothing)',
  ];
  const results = await answers(
    load(ONE),
    attempts.map((sql) => query(sql)),
    NAMES,
  );
  assert.deepEqual(
    results.map((result) => typeof result),
    [...attempts.map(() => 'string'), 'object'],
  );
  assert.deepEqual(await answers(query("select date('now') > '2020', random() != random(), sqrt(4)")), [[[1, 1, 2]]]);
});

test('a cell too big for a message is an error of its query', async () => {
  const responses = responsesIn(await runWasm(stream(query('select 1, zeroblob(300e6)'), query('select 1'))));
  assert.deepEqual(answersIn(responses), ['string or blob too big', [[1]]]);
});

test('metrics come in three formats', async () => {
  const described = trace(
    {trace_uuid: {msb: 0x0123456789abcdefn, lsb: -2}},
    {trace_config: {unique_session_name: 'a "b"\né'}},
    {system_info: {android_build_fingerprint: 'print', android_sdk_version: 35}},
    {timestamp: 50, service_event: {tracing_started: true}},
    {trace_stats: {buffer_stats: [{buffer_size: 4096}, {patches_failed: 3}]}},
    marker(100, 'one'),
    marker(350, 'two'),
  );
  const formats = ['BINARY_PROTOBUF', 'JSON', 'TEXTPROTO'].map((format) =>
    metric(format, 'trace_metadata', 'trace_stats'),
  );
  const responses = await replay(
    stream(
      metric('JSON', 'trace_stats'),
      load(described),
      formats,
      metric('JSON', 'android_cpu'),
      metric(7),
      metric('JSON'),
    ),
  );
  const [early, binary, json, text, unknown, badFormat, none] = responses.flatMap(
    ({metric_result}) => metric_result ?? [],
  );
  const metrics = decodeAs('TraceMetrics', binary.metrics);
  assert.deepEqual(metrics.trace_metadata, {
    trace_duration_ns: 250n,
    trace_uuid: '01234567-89ab-cdef-ffff-fffffffffffe',
    android_build_fingerprint: 'print',
    trace_size_bytes: BigInt(described.length),
    unique_session_name: 'a "b"\né',
    sched_duration_ns: 0n,
    tracing_started_ns: 50n,
    android_sdk_version: 35n,
    data_loss_count: 1n,
    error_count: 0n,
  });
  const {stat} = metrics.trace_stats;
  assert.deepEqual(
    stat.map(({name}) => name),
    stat.map(({name}) => name).sort(),
  );
  assert.deepEqual(stat.filter(({name}) => name === 'traced_buf_patches_failed')[1], {
    name: 'traced_buf_patches_failed',
    idx: 1,
    severity: 'SEVERITY_DATA_LOSS',
    source: 'SOURCE_TRACE',
    count: 3n,
  });
  const plain = JSON.stringify(metrics, (_, value) => (typeof value === 'bigint' ? Number(value) : value));
  assert.deepEqual(JSON.parse(json.metrics_as_json), JSON.parse(plain));
  assert.match(text.metrics_as_prototext, /^trace_metadata \{\n {2}trace_duration_ns: 250\n/);
  assert.ok(text.metrics_as_prototext.includes('  unique_session_name: "a \\"b\\"\\012\\303\\251"\n'));
  assert.ok(
    text.metrics_as_prototext.includes(
      '    idx: 1\n    severity: SEVERITY_DATA_LOSS\n    source: SOURCE_TRACE\n    count: 3\n  }\n',
    ),
  );
  assert.deepEqual(
    [early, unknown, badFormat, none],
    [
      {error: 'No trace is loaded'},
      {error: 'Unknown metric android_cpu'},
      {error: 'Unknown format of metrics'},
      {metrics_as_json: '{}'},
    ],
  );
});

test('any allocation may fail', () => {
  // Neither kernel events nor args: the thousands of allocations of their schemas are the converter's.
  const instant = {timestamp: 100, trusted_packet_sequence_id: 1, track_event: {type: 'TYPE_INSTANT', name: 'tick'}};
  const small = trace(
    instant,
    [300, 200].map((timestamp) => ({timestamp, sys_stats: {cpufreq_khz: [1, 2]}})),
  );
  const sql =
    'select * from counter left join args on arg_set_id = id order by track_id; select * from stats order by name';
  const session = stream(load(small), query(sql), metric('JSON', 'trace_metadata'), STATUS);
  assert.ok(Number(runNative(session, 4099, 'starve')) > 100);
});

test('the sample gives the same tables natively and in wasm', async () => {
  const tables = ['sched', 'slice', 'counter', 'flow', 'args', 'track', 'ftrace_event', 'heap_profile_allocation'];
  const bytes = stream(
    load(SAMPLE),
    tables.map((table) => query(`select * from ${table}`)),
  );
  const responses = responsesIn(await runWasm(bytes));
  assert.deepEqual(responsesIn(runNative(bytes, 4099)), responses);
  assert.deepEqual(
    answersIn(responses).map((rows) => Array.isArray(rows) && rows.length > 0),
    tables.map(() => true),
  );
});
