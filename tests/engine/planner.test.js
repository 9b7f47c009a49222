// Whatever shortcut a virtual table takes, it must answer as a plain SQLite table with the same rows does.
import assert from 'node:assert/strict';
import test from 'node:test';
import {trace} from '../support/encode.js';
import {ask} from './support.js';

const NAMES = ['b', 'a', 'B', 'ab', 'é', '7', undefined, 'a*'];
const VALUES = [0, -0.5, 2, 1e300, -3, 2 ** 53, 0.25];
const event = (timestamp, track_event) => ({timestamp, trusted_packet_sequence_id: 1, track_event});
const TRACE = trace(
  {trusted_packet_sequence_id: 1, track_descriptor: {uuid: 9, counter: {}}},
  Array.from({length: 60}, (_, index) => [
    event(10 * (index >> 1), {
      type: index % 5 < 3 ? 'TYPE_SLICE_BEGIN' : 'TYPE_SLICE_END',
      track_uuid: 1 + (index % 3),
      name: index % 5 < 3 ? NAMES[index % 8] : undefined,
    }),
    event(10 * index, {type: 'TYPE_COUNTER', track_uuid: 9, double_counter_value: VALUES[index % 7]}),
  ]),
);
const COLUMNS = {slice: ['id', 'ts', 'dur', 'track_id', 'name', 'parent_id', 'category'], counter: ['value']};
const OPERANDS = [
  '2',
  '-1',
  '20',
  '2.0',
  '0.25',
  '-0.5',
  "'2'",
  "'a'",
  "''",
  "'none'",
  '7',
  'null',
  "x'61'",
  '1e300',
  '9007199254740993',
  '9223372036854775807',
  '-9223372036854775808',
];

/** In each query, @name stands for a table. */
async function assertAsPlain(queries) {
  const copies = Object.keys(COLUMNS).map((table) => `create table plain_${table} as select * from ${table}`);
  const [, ...answers] = await ask(
    TRACE,
    copies.join(';'),
    ...queries.flatMap((sql) => [sql.replaceAll('@', ''), sql.replaceAll('@', 'plain_')]),
  );
  queries.forEach((sql, index) => {
    assert.ok(Array.isArray(answers[2 * index]), `${sql}: ${answers[2 * index]}`);
    assert.deepEqual(answers[2 * index], answers[2 * index + 1], sql);
  });
  assert.ok(answers.filter((rows) => rows.length > 1).length > queries.length / 2, 'the queries find rows');
}

const forEachColumn = (queriesFor) =>
  Object.entries(COLUMNS).flatMap(([table, columns]) => columns.flatMap((column) => queriesFor(`@${table}`, column)));

test('comparisons with values of any type', () =>
  assertAsPlain(
    forEachColumn((table, column) =>
      ['=', '<', '<=', '>', '>=', 'is', '!='].flatMap((operator) =>
        OPERANDS.map((operand) => `select id from ${table} where ${column} ${operator} ${operand} order by +id`),
      ),
    ),
  ));

test('orders, groups and distinct values, with and without terms', () =>
  assertAsPlain(
    forEachColumn((table, column) =>
      [
        '1',
        'ts between 50 and 200',
        'track_id = 1',
        'track_id = 1 and ts > 100',
        `${column} is not null`,
        `${column} is null`,
        `${column} > 1`,
        `${column} in (2, 1, 'a', 20)`,
        'id % 7 = 3',
      ].flatMap((where) => [
        `select ${column} from ${table} where ${where} order by ${column}`,
        `select ${column} from ${table} where ${where} order by ${column} desc limit 9 offset 1`,
        `select distinct ${column} from ${table} where ${where} order by ${column} desc`,
        `select distinct ${column} from ${table} where ${where} order by ${column}`,
        `select count(distinct ${column}), count(${column}), min(${column}), max(${column}) from ${table} where ${where}`,
        `select ${column}, count(*), sum(id) from ${table} where ${where} group by ${column} order by 1`,
        `select distinct count(*) from ${table} where ${where} group by ${column} order by 1`,
      ]),
    ),
  ));

test('joins, patterns and collations', () =>
  assertAsPlain([
    ...forEachColumn((table, column) => [
      `select a.id, b.id from ${table} a join ${table} b using (${column}) order by 1, 2`,
      `select a.id, b.id from ${table} a left join ${table} b on b.${column} is a.${column} and b.ts > a.ts order by 1, 2`,
      `select a.id, b.id from @slice a join ${table} b on b.${column} = a.name or b.${column} = a.depth order by 1, 2`,
      `select id, (select b.ts from ${table} b where b.${column} = a.${column} and b.ts < a.ts order by b.ts desc) from ${table} a`,
    ]),
    ...[
      "glob 'a*'",
      "glob 'a[*]'",
      "glob '?'",
      "glob 'é*'",
      "glob ''",
      'glob 7',
      "not glob 'a*'",
      "like 'b%'",
      "= 'b' collate nocase",
    ].map((test) => `select name from @slice where name ${test} order by name`),
    'select name from @slice order by name collate nocase, id',
  ]));

test('the rowid is the id, also where DISTINCT skips rows', async () => {
  const [byRowid, byId] = await ask(
    TRACE,
    ...['rowid', 'id'].map((id) => `select distinct name from slice where ${id} > 30 order by name`),
  );
  assert.ok(byId.length > 1);
  assert.deepEqual(byRowid, byId);
});
