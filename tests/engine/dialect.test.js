// What PerfettoSQL adds to SQLite: definitions, functions, and errors that say where and what to try.
import assert from 'node:assert/strict';
import test from 'node:test';
import * as p from '../convert/packets.js';
import {trace} from '../support/encode.js';
import {ask, check} from './support.js';

// a holds b and d, and b holds c. A flow leads from c to e, and another from f, inside e, to g.
const NESTED = trace(
  p.ON_THREAD,
  p.begin(1, 'a', {categories: ['outer']}),
  p.begin(2, 'b'),
  p.instant(3, 'c', {flow_ids: [1]}),
  p.end(4),
  p.instant(5, 'd'),
  p.end(6),
  p.begin(7, 'e', {terminating_flow_ids: [1]}),
  p.instant(8, 'f', {flow_ids: [2]}),
  p.end(9),
  p.instant(10, 'g', {terminating_flow_ids: [2]}),
);
const idOf = (name) => `(select id from slice where name = '${name}')`;
const withoutPlace = (error) => String(error).replace(/ \(line \d+, column \d+\)$/, '');

async function checkErrors(...pairs) {
  const answers = await ask(NESTED, ...pairs.map(([sql]) => sql));
  pairs.forEach(([sql, message], index) => assert.equal(withoutPlace(answers[index]), message, sql));
}

test('a table keeps its rows and a view follows them, in the declared order of columns', () =>
  check(
    NESTED,
    ['create table t(x); insert into t values (1); create perfetto table kept as select * from t', []],
    ["CREATE PERFETTO VIEW v(y STRING, x JOINID(slice.id)) AS SELECT x, 'a;' AS y FROM t -- the end", []],
    ['insert into t values (2); select * from kept', [[1]]],
    [
      'select * from v',
      [
        ['a;', 1],
        ['a;', 2],
      ],
    ],
    ['create perfetto table kept as select 3', 'table kept already exists (line 1, column 23)'],
    ['create or replace perfetto table kept as select 3; select * from kept', [[3]]],
    [
      'create or replace perfetto table kept as select abs(-9223372036854775808)',
      'integer overflow (line 1, column 34)',
    ],
    ['select * from kept', [[3]]],
  ));

test('a definition that is wrong says how', () =>
  checkErrors(
    ['create perfetto view v(x LONG, z LONG) as select 1 as x, 2 as y', 'the column z is declared, but not selected'],
    ['create perfetto view v(x LONG) as select 1 as x, 2 as y', '2 columns are selected, but 1 declared'],
    ['create perfetto table t as drop view instant', 'syntax error: expected a SELECT'],
    ['create perfetto table t as', 'syntax error: expected a SELECT'],
    ['create perfetto table (', 'syntax error: expected a name'],
    ['create perfetto trigger t', 'syntax error: expected TABLE, VIEW, FUNCTION, MACRO or INDEX'],
    ['create perfetto function f(x LONG) returns LONG as select $y', '$y is not a parameter of f'],
    ['create perfetto function f() returns LONG as select 1, 2', 'the function f must select one column'],
    [
      `create perfetto macro m(${'x Expr, '.repeat(32)}y Expr) returns Expr as 1`,
      'more than the limit of 32 parameters',
    ],
    ['include perfetto module time.conversion too', 'syntax error: expected the end of the statement'],
  ));

test('a definition that is cut short anywhere is an error, and no worse', async () => {
  const cuts = [
    'create or replace perfetto function "f"(x JOINID(a.b), y LONG) returns table(z LONG) as (',
    'create perfetto macro m(x Expr) returns Expr',
    'drop perfetto index i on',
    'include perfetto module time.',
    'select cast_int!((1), [',
  ].flatMap((sql) => Array.from({length: sql.length - 11}, (_, cut) => sql.slice(0, cut + 12)));
  for (const answer of await ask(NESTED, ...cuts)) assert.match(answer, /\(line 1, column \d+\)/);
});

test('an index serves a table of the user, and a table of the trace needs none', () =>
  check(
    NESTED,
    ['create perfetto table t as select * from slice; create perfetto index i on t(name)', []],
    [
      "create or replace perfetto index i on t(depth, name); select name from pragma_index_info('i')",
      [['depth'], ['name']],
    ],
    ["drop perfetto index i on t; select * from pragma_index_list('t')", []],
    ['create perfetto index i on slice(name); drop perfetto index i on slice', []],
  ));

test('functions return values and tables, and can be replaced', () =>
  check(
    NESTED,
    [
      'create perfetto function minus(a LONG, b LONG) returns LONG as select -$b + $a; select minus(5, minus(3, 1))',
      [[3]],
    ],
    ['create perfetto function nought() returns JOINID(slice.id) as select 1 where 0; select nought()', [[null]]],
    [
      `create perfetto function at_depth(d LONG) returns table(name STRING) as select name from slice where depth = $d;
       select a.name, b.name from at_depth(2) a, at_depth(1) b`,
      [
        ['c', 'b'],
        ['c', 'd'],
        ['c', 'f'],
      ],
    ],
    ['create perfetto function n() returns LONG as select count(*) from at_depth(0); select n()', [[3]]],
    ['create or replace perfetto function at_depth(d LONG) returns table(x LONG) as select $d as x; select n()', [[1]]],
    ['select name, x from slice, at_depth(depth) where x = 2', [['c', 2]]],
  ));

test('a call that goes wrong fails its query', () =>
  checkErrors(
    [
      'create perfetto function f() returns LONG as select id from slice; select f()',
      'the function f gave more than one value',
    ],
    [
      'create or replace perfetto function f() returns LONG as select f(); select f()',
      'functions and span joins nest more than 64 deep',
    ],
    [
      `create perfetto function t() returns table(x LONG) as select 1 as x;
       create or replace perfetto function t() returns table(x LONG) as select x from t(); select * from t()`,
      'functions and span joins nest more than 64 deep',
    ],
    ['select * from ancestor_slice', 'the function ancestor_slice takes 1 arguments'],
  ));

test('macros are replaced by their text, outside quotes and comments', () =>
  check(
    NESTED,
    ['create perfetto macro twice(x Expr) returns Expr as $x + $x -- $x', []],
    ["select twice!(twice!(max(1, 2))) * 10, 'twice!(1)', 1!=(2) /* twice!( */", [[26, 'twice!(1)', 1]]],
    [
      `create perfetto macro size(t TableOrSubquery) returns Expr as (select cast_string!(count(*)) from $t);
       create perfetto view sizes as select size!(slice), size!((select 1, 2)); select * from sizes`,
      [['7', '1']],
    ],
  ));

test('macros cannot grow without end', () => {
  const doubling = Array.from(
    {length: 40},
    (_, n) => `create perfetto macro m${n + 1}() returns Expr as m${n}!() m${n}!()`,
  );
  return checkErrors(
    ['select cast_int!(1, 2)', 'the macro cast_int takes 1 arguments, not 2'],
    ['select absent!()', 'no such macro: absent'],
    ['create perfetto macro m() returns Expr as m!(); select m!()', 'macros nest more than 64 deep'],
    [
      `create perfetto macro m0() returns Expr as /* ${' '.repeat(9)} */ '${'x'.repeat(999)}'; ${doubling.join(';')}; select m40!()`,
      'macros expand to more than 16 MiB',
    ],
    [
      `create perfetto macro deep(x Expr) returns Expr as ${'('.repeat(200)}$x${')'.repeat(200)}; select deep!(deep!(1))`,
      'macros nest parentheses too deeply',
    ],
  );
});

test('ancestors, descendants and flows of a slice', () => {
  const names = (call) => `select group_concat(name, '') from ${call}`;
  const ends = (call) =>
    `select group_concat(name, '') from (select name from ${call} join slice s on s.id = slice_in order by 1)`;
  return check(
    NESTED,
    [names(`ancestor_slice(${idOf('c')})`), [['ba']]],
    [names(`descendant_slice(${idOf('a')})`), [['bcd']]],
    [names('descendant_slice(null)'), [[null]]],
    [names('ancestor_slice(999)'), [[null]]],
    ['select group_concat((select count(*) from descendant_slice(s.id))) from slice s', [['3,1,0,0,1,0,0']]],
    [
      "select top.name from slice s left join ancestor_slice(s.id) top on top.depth = 0 where s.name in ('a', 'c') order by s.id",
      [[null], ['a']],
    ],
    [`select slice_is_ancestor(${idOf('a')}, ${idOf('c')}), slice_is_ancestor(${idOf('d')}, ${idOf('c')})`, [[1, 0]]],
    [ends(`following_flow(${idOf('a')})`), [['eg']]],
    [ends(`preceding_flow(${idOf('g')})`), [['eg']]],
    [ends(`directly_connected_flow(${idOf('e')})`), [['e']]],
    [
      `select (select group_concat(name) from pragma_table_info('slice')) in
         (select group_concat(name) from pragma_table_info('ancestor_slice') intersect
          select group_concat(name) from pragma_table_info('descendant_slice'))`,
      [[1]],
    ],
  );
});

test('functions of time, percentiles, patterns and hashes', () =>
  check(
    NESTED,
    ['select trace_start(), trace_end(), trace_dur()', [[1000, 10000, 9000]]],
    [
      'select time_from_ns(1), time_from_us(1), time_from_ms(1.5), time_from_s(1), time_from_min(1), time_from_hours(1), time_from_days(1)',
      [[1, 1e3, 1.5e6, 1e9, 60e9, 3600e9, 86400e9]],
    ],
    [
      'select time_to_ns(n), time_to_us(n), time_to_ms(n), time_to_s(n), time_to_min(n), time_to_hours(n), time_to_days(n) from (select 129600000000000 as n)',
      [[1296e11, 1296e8, 1296e5, 129600, 2160, 36, 1]],
    ],
    [
      'select percentile(column1, 0), percentile(column1, 25), percentile(column1, 100) from (values (30), (null), (10), (20))',
      [[10, 15, 30]],
    ],
    ['select percentile(dur, 50) from slice where 0', [[null]]],
    ['select percentile(dur, 101) from slice', 'percentile takes numbers, and a percentage from 0 to 100'],
    ["select group_concat(name, ''), null regexp 'a' from slice where name regexp '^(a|[f-z])$'", [['afg', null]]],
    ["select 'a' regexp '('", 'the pattern of REGEXP is not a valid POSIX extended regular expression'],
    ["select hash('abc'), hash('a', 'bc') = hash('abc'), hash(1) = hash('1')", [[-1792535898324117685n, 1, 0]]],
  ));

test('older names of tables and columns work, and give way to those of the user', () =>
  check(
    NESTED,
    ["select slice_id, name from slice where cat = 'outer' and slice_id = 0", [[0, 'a']]],
    ["select count(*), (select group_concat(name, '') from instant) from slices", [[7, 'cdfg']]],
    ['drop table if exists slices; create table slices as select 1; select * from slices', [[1]]],
    ['create view if not exists Instant as select 2; select * from instant', [[2]]],
    ['create view instant as select 3', 'view instant already exists (line 1, column 13)'],
  ));

test('an error has its line and column, and an unknown name has advice', async () => {
  await check(
    NESTED,
    ["select 1;\r\n-- é\nselect 'é', nothing_here from slice", 'no such column: nothing_here (line 3, column 13)'],
    ['select 1;\n  create perfetto view v as\nselect , 1', 'near ",": syntax error (line 3, column 8)'],
    ['select 1;\nselect abs(-9223372036854775808)', 'integer overflow (line 2, column 1)'],
    ['select 1; select cast_int!(x)', 'no such column: x (line 1, column 11)'],
    ['select slise.ts from slise', 'no such table: slise (line 1, column 22). Nearest names: slice, slices'],
    ['select * from "Proces"', 'no such table: Proces (line 1, column 15). Nearest names: process'],
    ['select * from ancestor(1)', 'no such table: ancestor (line 1, column 15). Nearest names: ancestor_slice'],
    ['create view w as select * from zzz; select * from w', 'no such table: main.zzz (line 1, column 37)'],
    [
      'select * from android_startups',
      'no such table: android_startups (line 1, column 15). It comes with INCLUDE PERFETTO MODULE android.startup.startups',
    ],
  );
  const [unknown] = await ask(NESTED, 'include perfetto module a.b');
  assert.match(unknown, /^no such module: a\.b\. This engine has android\..*, time\.conversion \(line 1, column 25\)$/);
});

test('.tables lists tables and views with their columns', async () => {
  const [rows] = await ask(NESTED, 'create view mine as select 1 as a, 2 as b; .tables');
  const columns = Object.fromEntries(rows);
  assert.deepEqual([columns.mine, columns.trace_bounds], ['a, b', 'start_ts, end_ts']);
});
