import assert from 'node:assert/strict';
import {spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import test from 'node:test';
import zlib from 'node:zlib';
import {TABLE} from '../../js/engine/formats.js';
import {CLI, cli, tempFile} from '../support/run.js';
import {longTrace, TIMELINE, TIMELINE_PATH} from '../support/traces.js';
import {ENDLESS} from './support.js';

function query(args, settings) {
  const {status, stdout, stderr} = cli(['query', ...args], settings);
  return {status, stdout: String(stdout), stderr};
}

test('CSV, with every result, up to the first error', () => {
  const sql = `select 'a"b' as "x""y", -5 i, null n, x'00' b; create table t(a); select a from t;
    values (1.5), (0.0078125), (0.0234375), (-1e-9), (1e22), (-9e999); select nothing_here; select 2`;
  assert.deepEqual(query([TIMELINE_PATH, sql]), {
    status: 1,
    stdout: `"x""y","i","n","b"\n"a""b",-5,"[NULL]","<raw bytes>"\n\n"a"\n\n"column1"\n1.500000\n0.007812\n0.023438\n-0.000000\n10000000000000000000000.000000\n-inf\n`,
    stderr: 'traceconv: no such column: nothing_here (line 2, column 79)\n',
  });
});

test('text keeps what follows a NUL, from SQL and from a trace', () => {
  const input = JSON.stringify([{ph: 'X', name: 'a\0b', pid: 1, tid: 1, ts: 1, dur: 1}]);
  const sql = `select name, x'01' b, char(0) || cast(x'ff' as text) t, 'z' z from slice`;
  assert.equal(query(['-', sql], {input}).stdout, '"name","b","t","z"\n"a\0b","<raw bytes>","\0\ufffd","z"\n');
  assert.deepEqual(JSON.parse(query(['-', '--json', sql], {input}).stdout), [
    {name: 'a\0b', b: 'AQ==', t: '\0\ufffd', z: 'z'},
  ]);
});

test('--excel guards the text that a spreadsheet would run, and plain CSV gives one hint', () => {
  const sql = `select '=1+1' as "@x", -5 n union all values ('+a', -0.5), ('-a', 'a=b'), (char(9), char(13)); select '=2' y`;
  assert.deepEqual(query([TIMELINE_PATH, '--excel', sql]), {
    status: 0,
    stdout: `"'@x","n"\n"'=1+1",-5\n"'+a",-0.500000\n"'-a","a=b"\n"'\t","'\r"\n\n"y"\n"'=2"\n`,
    stderr: '',
  });
  const spaced = `select ' =1' a, char(10) b, ' 1' c`;
  assert.equal(query([TIMELINE_PATH, '--excel', spaced]).stdout, `"a","b","c"\n"' =1","'\n"," 1"\n`);
  const plain = query([TIMELINE_PATH, '--csv', sql]);
  assert.ok(plain.stdout.startsWith('"@x","n"\n"=1+1",-5\n'));
  assert.match(plain.stderr, /^Hint: .*--excel.*\n$/);
  assert.equal(query([TIMELINE_PATH, '--csv', `select -5 n, 'a=b' t`]).stderr, '');
  assert.equal(query([TIMELINE_PATH, '--json', sql]).stderr, '');
});

test('JSON keeps every value', () => {
  const sql = `select 9007199254740993 a, 0.5 a, '"' "a:1", null n, x'ff' b, 9e999 f; select 1 where 0`;
  assert.equal(
    query([TIMELINE_PATH, '--json', sql]).stdout,
    '[\n{"a":9007199254740993,"a:2":0.5,"a:1":"\\"","n":null,"b":"/w==","f":"Infinity"}\n]\n[]\n',
  );
});

test('a table is aligned, and text cannot move the cursor', () => {
  const printed = TABLE.printer(['name', 'n']).rows([
    ['日本語', 5n],
    ['a\x1b', 1234n],
    [null, Uint8Array.of(1)],
  ]);
  assert.equal(
    printed,
    'name     n\n-------  ---------\n日本語           5\na\\u001b       1234\n[NULL]   <1 bytes>\n',
  );
});

test('the SQL may be in a file as editors save it, and the trace on standard input', () => {
  const file = tempFile('\ufeff-- a comment\r\nselect count(*) > 0 as ok\r\nfrom slice;\r\n', 'query.sql');
  const expected = {status: 0, stdout: '"ok"\n1\n', stderr: ''};
  assert.deepEqual(query(['-', '--file', file], {input: zlib.gzipSync(TIMELINE)}), expected);
  assert.deepEqual(query([TIMELINE_PATH, '-f', '-'], {input: 'select 1 as ok'}), expected);
});

test('mistakes get one line', () => {
  for (const [args, message] of [
    [[TIMELINE_PATH], /either SQL or --file/],
    [['-', '--file', '-'], /cannot both be standard input/],
    [[TIMELINE_PATH, '--file', tempFile(Buffer.from('\ufeffselect 1', 'utf16le'))], /not UTF-8/],
    [['/no/such/file', 'select 1'], /cannot read \/no\/such\/file/],
    [[tempFile('plain text'), 'select 1'], /trace/],
  ]) {
    const {status, stdout, stderr} = query(args);
    assert.deepEqual([status, stdout, stderr.split('\n').length], [1, '', 2]);
    assert.match(stderr, message);
  }
});

test('a damaged trace gives a warning and its rows', () => {
  const {status, stdout, stderr} = query([tempFile(TIMELINE.subarray(0, -5)), 'select count(*) > 0 as ok from sched']);
  assert.deepEqual([status, stdout], [0, '"ok"\n1\n']);
  assert.match(stderr, /^Warning: /);
});

test('running out of memory: a trace is told to be cut, and a query fails alone', () => {
  const within40MiB = (...args) =>
    spawnSync(process.execPath, ['--wasm-max-mem-pages=640', ...args], {encoding: 'utf8'});
  assert.match(
    within40MiB(CLI, 'query', tempFile(longTrace(20e6)), 'select 1').stderr,
    /^traceconv: .*too big for the engine\. Cut/,
  );
  const script = `import {openEngine} from ${JSON.stringify(new URL('../../js/index.js', import.meta.url))};
    const engine = openEngine();
    await engine.load(${JSON.stringify(TIMELINE_PATH)});
    await engine.query('${ENDLESS} select randomblob(1000) from n order by 1').all().catch(({code, message}) => console.log(code, message));
    console.log(await engine.getNumberOfProcesses() > 1);`;
  assert.match(within40MiB('--input-type=module', '--eval', script).stdout, /^SQL .*out of memory\ntrue\n$/);
});

test('Ctrl-C stops a runaway query, and so does a closed pipe', async () => {
  for (const [columns, stop, status] of [
    ['count(*)', (child) => child.kill('SIGINT'), 130],
    ['i', (child) => child.stdout.destroy(), 0],
  ]) {
    const child = spawn(process.execPath, [
      CLI,
      'query',
      TIMELINE_PATH,
      `select 1; ${ENDLESS} select ${columns} from n`,
    ]);
    await once(child.stdout, 'data');
    stop(child);
    assert.deepEqual(await once(child, 'exit'), [status, null]);
  }
});
