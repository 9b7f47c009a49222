import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {on, once} from 'node:events';
import http from 'node:http';
import net from 'node:net';
import {buffer} from 'node:stream/consumers';
import test, {after} from 'node:test';
import {promisify} from 'node:util';
import WebSocket from 'ws';
import {connectEngine} from '../../js/index.js';
import {CLI, cli} from '../support/run.js';
import {longTrace, SAMPLE, SAMPLE_PATH} from '../support/traces.js';
import {answersIn, decodeAs, encodeAs, ENDLESS, frame, query, responsesIn, rowsIn, STATUS, stream} from './support.js';

const server = spawn(process.execPath, [
  CLI,
  'serve',
  SAMPLE_PATH,
  '--port',
  '0',
  '--allow-origin',
  'http://mine.test/',
  '--allow-host',
  'proxy.test',
]);
after(() => server.kill());
// A warning about the trace comes before the address.
const [origin, port] = await new Promise((resolve) =>
  server.stderr.on('data', (text) => {
    const address = /http:\/\/127\.0\.0\.1:(\d+)/.exec(text);
    if (address) resolve(address);
  }),
);

async function send(path, body, options) {
  const [response] = await once(
    http.request(origin + path, {method: 'POST', agent: false, ...options}).end(body),
    'response',
  );
  return {status: response.statusCode, headers: response.headers, body: await buffer(response)};
}

const queryArgs = (sql_query) => encodeAs('QueryArgs', {sql_query});
const rowsOf = async (sql) => rowsIn([decodeAs('QueryResult', (await send('/query', queryArgs(sql))).body)]);
const HAS_SLICES = 'select count(*) > 0 from slice';

test('it starts with the trace that it was given', async () => {
  const {headers, body} = await send('/status', undefined, {method: 'GET'});
  assert.equal(headers['content-type'], 'application/x-protobuf');
  assert.equal(decodeAs('Status', body).loaded_trace_name, 'gallery.pftrace');
  assert.deepEqual(await rowsOf(HAS_SLICES), [[1]]);
  assert.equal((await send('/nothing')).status, 404);
});

test('the plain endpoints', async () => {
  assert.match(decodeAs('AppendResult', (await send('/parse', Buffer.alloc(3e6, 'no trace '))).body).error, /ERR:fmt/);
  await send('/notify_eof');
  const long = longTrace(3e6);
  assert.deepEqual(decodeAs('AppendResult', (await send('/parse', long)).body), {
    total_bytes_parsed: BigInt(long.length),
  });
  assert.equal((await send('/notify_eof', undefined, {method: 'GET'})).body.length, 0);
  assert.equal((await rowsOf('select ts, dur from ftrace_event, (select 1 dur) limit 60000')).length, 60000);
  await rowsOf('create table mine(a)');
  assert.equal((await send('/restore_initial_tables')).body.length, 0);
  assert.equal(
    decodeAs('QueryResult', (await send('/query', queryArgs('select * from mine'))).body).error,
    'no such table: mine (line 1, column 15)',
  );
  const {body} = await send('/compute_metric', encodeAs('MetricArgs', {metric_names: 'trace_metadata'}));
  assert.equal(
    decodeAs('TraceMetrics', decodeAs('MetricResult', body).metrics).trace_metadata.trace_size_bytes,
    BigInt(long.length),
  );
  assert.equal((await send('/query', 'select 1')).status, 400);
  assert.deepEqual(await rowsOf(HAS_SLICES), [[1]]);
});

test('/rpc takes pieces of one stream, and a new one after that has died', async () => {
  const bytes = stream(query('select 1'), query('select 2'));
  const first = await send('/rpc', bytes.subarray(0, -3));
  assert.deepEqual(await rowsOf('select 3'), [[3]]);
  const second = await send('/rpc', bytes.subarray(-3));
  assert.deepEqual(
    [first, second].map(({body}) => answersIn(responsesIn(body))),
    [[[[1]]], [[[2]]]],
  );
  assert.deepEqual(responsesIn((await send('/rpc', 'junk')).body), [{fatal_error: 'RPC framing error'}]);
  assert.equal(responsesIn((await send('/rpc', frame(STATUS))).body)[0].status.api_version, 14);
});

test('the client works over HTTP, and stopping a query leaves the trace', async () => {
  const engine = connectEngine(origin);
  await engine.load(SAMPLE);
  assert.equal((await engine.query(`${ENDLESS} select i, zeroblob(500) from n limit 5000`).all()).rows.length, 5000);
  const stop = new AbortController();
  await assert.rejects(async () => {
    for await (const {rows} of engine.query(`select 1; ${ENDLESS} select count(*) from n`, {
      allResults: true,
      signal: stop.signal,
    }))
      stop.abort(new Error(`after ${rows}`));
  }, /after 1/);
  assert.ok((await engine.getCpus()).length > 0);
  await assert.rejects(connectEngine(`${origin}/elsewhere/`).getCpus(), {code: 'IO', message: /HTTP status 404/});
});

test('a WebSocket is a pipe, and closing it stops its query', async () => {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/websocket`, {origin: 'https://ui.perfetto.dev'});
  await once(socket, 'open');
  const bytes = stream(STATUS, query(HAS_SLICES), query(`${ENDLESS} select count(*) from n`));
  for (let at = 0; at < bytes.length; at += 7) socket.send(bytes.subarray(at, at + 7));
  const frames = [];
  for await (const [data] of on(socket, 'message')) if (frames.push(data) === 2) break;
  socket.terminate();
  assert.deepEqual(answersIn(responsesIn(Buffer.concat(frames))), [[[1]]]);
  assert.deepEqual(await rowsOf(HAS_SLICES), [[1]]);
});

/** Starts a query, and reads nothing after the first bytes. */
async function stalledOverHttp(sql) {
  const request = http.request(`${origin}/query`, {method: 'POST', agent: false}).end(queryArgs(sql));
  return (await once(request, 'response'))[0];
}

test('a client that reads late holds up no other, and then gets all its rows', async () => {
  const response = await stalledOverHttp(`${ENDLESS} select i, zeroblob(10000) from n limit 2000`);
  assert.deepEqual(await rowsOf('select 1'), [[1]]);
  assert.equal(rowsIn([decodeAs('QueryResult', await buffer(response))]).length, 2000);
});

test('a client that has stopped reading an endless result is dropped for one that waits', async () => {
  const sql = `${ENDLESS} select zeroblob(100000) from n`;
  const response = await stalledOverHttp(sql);
  assert.deepEqual(await rowsOf('select 1'), [[1]]);
  await assert.rejects(buffer(response), {code: 'ECONNRESET'});

  const socket = new WebSocket(`ws://127.0.0.1:${port}/websocket`);
  await once(socket, 'open');
  socket.send(stream(query(sql)));
  await once(socket, 'message');
  socket.pause();
  assert.deepEqual(await rowsOf('select 2'), [[2]]);
  socket.resume();
  assert.equal((await once(socket, 'close'))[0], 1006);
});

test('/status answers while a query runs, and names the latest trace', async () => {
  const engine = connectEngine(origin);
  await engine.load(SAMPLE, {name: 'latest'});
  const result = engine.query(`select 1; ${ENDLESS} select count(*) from n`, {allResults: true});
  await result[Symbol.asyncIterator]().next();
  assert.equal(decodeAs('Status', (await send('/status')).body).loaded_trace_name, 'latest');
  engine.close();
});

test('a body of 70 MiB gets an answer, even if the client reads only after it has sent all', async () => {
  const body = Buffer.alloc(70 << 20, 'x');
  for (const [path, status, host = 'localhost'] of [
    ['/query', 413],
    ['/status', 200],
    ['/rpc', 200],
    ['/nothing', 404],
    ['/query', 403, 'other.test'],
  ]) {
    const socket = net.connect(port, '127.0.0.1');
    socket.write(
      `POST ${path} HTTP/1.1\r\nhost: ${host}\r\nconnection: close\r\ncontent-length: ${body.length}\r\n\r\n`,
    );
    await promisify(socket.write).call(socket, body);
    assert.match(String(await buffer(socket)), new RegExp(`^HTTP/1.1 ${status} `), path);
  }
  assert.deepEqual(await rowsOf(HAS_SLICES), [[1]]);
});

test('a foreign origin or host is refused, unless a flag allows it', async () => {
  for (const [headers, status] of [
    [{origin: 'http://other.test'}, 403],
    [{origin: 'null'}, 403],
    [{origin: 'https://ui.perfetto.dev.other.test'}, 403],
    [{host: `other.test:${port}`}, 403],
    [{host: 'localhost.other.test'}, 403],
    [{'sec-fetch-site': 'cross-site'}, 403],
    [{origin: 'http://mine.test', 'sec-fetch-site': 'cross-site'}, 200],
    [{host: 'proxy.test:80'}, 200],
    [{host: `localhost:${port}`}, 200],
  ]) {
    const response = await send('/status', undefined, {headers});
    assert.equal(response.status, status, JSON.stringify(headers));
    assert.equal(response.headers['access-control-allow-origin'], status === 200 ? headers.origin : undefined);
    if (status === 200) continue;
    const [error] = await once(new WebSocket(`ws://127.0.0.1:${port}/websocket`, {headers}), 'error');
    assert.match(error.message, /403/);
  }
  const preflight = await send('/parse', undefined, {
    method: 'OPTIONS',
    headers: {origin: 'http://mine.test', 'access-control-request-method': 'POST'},
  });
  assert.equal(preflight.status, 204);
  assert.deepEqual(await rowsOf(HAS_SLICES), [[1]], 'a preflight appends nothing');
});

test('an engine that has crashed is replaced, and gets the first trace again', async () => {
  const chain = Array.from({length: 20_000}, (_, index) => `c${index + 1} as (select * from c${index})`);
  await send('/parse', 'an unfinished trace');
  assert.equal((await send('/query', queryArgs(`with c0 as (select 1), ${chain} select * from c20000`))).status, 500);
  assert.deepEqual(await rowsOf(HAS_SLICES), [[1]]);
});

test('mistakes get one line, and Ctrl-C ends it', async () => {
  for (const [args, message] of [
    [['--port', port], /cannot listen on port \d+: it is in use\n$/],
    [['--port', 'x'], /--port must be a number/],
    [['--port', '0', '--allow-origin', '*'], /--allow-origin must be like/],
    [['--port', '0', '/no/such/file'], /cannot read/],
  ]) {
    const {status, stderr} = cli(['serve', ...args]);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
  server.kill('SIGINT');
  assert.deepEqual(await once(server, 'exit'), [0, null]);
});
