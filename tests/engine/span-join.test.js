import assert from 'node:assert/strict';
import test from 'node:test';
import * as p from '../convert/packets.js';
import {runCapped} from '../limits/support.js';
import {trace} from '../support/encode.js';
import {ask, check} from './support.js';

const TRACE = trace(p.ON_THREAD, p.instant(1, 'a'));
const table = (name, columns, rows) => `create table ${name}(${columns}); insert into ${name} values ${rows};`;
const joined = (using) => `drop table if exists j; create virtual table j using ${using}; select * from j`;

test('instants, open spans and spans without a partition', () =>
  check(
    TRACE,
    [
      table('a', 'ts, dur, p, x', "(0, 10, 1, 'a'), (10, 0, 1, 'z'), (20, -1, 1, 'open'), (5, 3, null, 'none')") +
        table('b', 'y, p, dur, ts', "(1.5, 1, 0, 7), (x'00', 1, 20, 10), (-1, 1, 0, 30)"),
      [],
    ],
    [
      joined('span_left_join(a partitioned p, b PARTITIONED "p")').replace('*', 'ts, dur, x, quote(y)'),
      [
        [0, 7, 'a', 'NULL'],
        [7, 0, 'a', '1.5'],
        [7, 3, 'a', 'NULL'],
        [10, 0, 'z', "X'00'"],
        [20, -1, 'open', "X'00'"],
      ],
    ],
    [
      "select count(*), (select count(*) from j where p = '1'), (select count(*) from j where p = 2) from j",
      [[5, 5, 0]],
    ],
    [
      'delete from b; select ts, dur from j',
      [
        [0, 10],
        [10, 0],
        [20, -1],
      ],
    ],
  ));

test('wrong arguments are named', async () => {
  const errors = await ask(
    TRACE,
    table('a', 'ts, dur, p, x', "(0, 1, 'text', 1)") + table('b', 'ts, dur, q', '(0, 1, 1)') + joined('span_join(a)'),
    joined('span_join(a, absent)'),
    joined('span_join(a, thread)'),
    joined('span_join(a partitioned p, b partitioned p)'),
    joined('span_join(a partitioned p, b partitioned q)'),
    joined('span_join(a, a)'),
    joined('span_join(a partitioned p, b)'),
    `create view v as select ts, dur from a; create virtual table c using span_join(v, b);
     drop view v; create view v as select ts, dur from c; select * from c`,
  );
  assert.deepEqual(
    errors.map((error) => error.split(' (line')[0]),
    [
      'span_join takes two tables, each of which may be followed by PARTITIONED and a column',
      'no such table: absent',
      'thread needs the columns ts and dur for a span join',
      'b needs the columns ts, dur and p for a span join',
      'both tables of a span join must be partitioned by the same column',
      'duplicate column name: p',
      'the partitions of a span join must be integers; hash() makes one of a text',
      'a span join cannot read itself',
    ],
  );
});

/** The join worked out for each unit of time. A span is [ts, dur, partition, id]. */
function unitsOfJoin(sides, partitioned, kept) {
  const partitions = partitioned.includes(true)
    ? new Set(sides.flatMap((spans, side) => (partitioned[side] ? spans.map((span) => span[2]) : [])))
    : [0];
  const units = [];
  for (const partition of partitions) {
    for (let time = 0; time < 60; time++) {
      const [left, right] = sides.map((spans, side) =>
        spans
          .filter(([ts, dur, own]) => ts <= time && time < ts + dur && (!partitioned[side] || own === partition))
          .map((span) => span[3]),
      );
      const pairs = left.flatMap((a) => right.map((b) => [a, b]));
      if (kept[0] && !right.length) pairs.push(...left.map((a) => [a, null]));
      if (kept[1] && !left.length) pairs.push(...right.map((b) => [null, b]));
      units.push(...pairs.map((pair) => String([time, partition, ...pair])));
    }
  }
  return units.sort();
}

test('each kind of join of random spans, which may overlap, covers the right times', async () => {
  let seed = 1;
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const KINDS = {span_join: [false, false], span_left_join: [true, false], span_outer_join: [true, true]};
  const cases = [];
  for (let round = 0; round < 96; round++) {
    const [kind, kept] = Object.entries(KINDS)[round % 3];
    const partitioned = [Boolean(round & 1), Boolean(round & 2)];
    const sides = [0, 1].map(() =>
      Array.from({length: 1 + random(9)}, (_, id) => [random(40), 1 + random(12), random(3), id]),
    );
    const [views, operands] = [[], []];
    sides.forEach((spans, side) => {
      const name = `t${round}_${side}`;
      views.push(
        table(
          name,
          `ts, dur, ${partitioned[side] ? 'p' : `unused${side}`}, id${side}`,
          spans.map((span) => `(${span})`),
        ),
      );
      operands.push(partitioned[side] ? `${name} partitioned p` : name);
    });
    const columns = `ts, dur, ${partitioned.includes(true) ? 'p' : 0}, id0, id1`;
    cases.push([
      views.join('') + joined(`${kind}(${operands})`).replace('*', columns),
      unitsOfJoin(sides, partitioned, kept),
    ]);
  }
  const answers = await ask(TRACE, ...cases.map(([sql]) => sql));
  cases.forEach(([sql, expected], index) => {
    const units = answers[index].flatMap(([ts, dur, ...rest]) =>
      Array.from({length: dur}, (_, at) => String([ts + at, ...rest])),
    );
    assert.deepEqual(units.sort(), expected, sql);
  });
});

test('many partitions and many spans cost no more than their number', () => {
  const sql = `create table a as with recursive n(i) as (select 0 union all select i + 1 from n limit 100000)
      select i * 10 as ts, 10 as dur, i as p from n;
    create view b as select ts + 5 as ts, dur from a;
    create virtual table j using span_left_join(a partitioned p, b);
    select sum((select sum(dur) from j where j.p = a.p)) from a`;
  const {status, stdout} = runCapped('query', TRACE, {operands: [sql], wantsOutput: true});
  assert.deepEqual([status, stdout.split('\n')[1]], [0, '1000000']);
});
