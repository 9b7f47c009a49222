// Cuts at random spans, and splits, against the whole trace in our SQL engine.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {randomFrom} from '../properties/generate.js';
import {runNative, runWasm} from '../support/run.js';
import {generate, START_NS} from './generate.js';
import {ask, span, split} from './support.js';

const SEEDS = Number(process.env.CUT_SEEDS ?? 4);
const SPANS_PER_SEED = 5;

const SLICE_FACTS = `s.name, depth, k.name, (select key || '=' || int_value from args where arg_set_id = s.arg_set_id),
  (select tid || thread.name || pid || coalesce(process.name, '') from thread_track join thread using (utid)
   join process using (upid) where thread_track.id = k.id)`;

/** What a viewer shows from `a` to `b`. */
function viewOf(a, b) {
  const clipped = `max(ts, ${a}) as start, iif(dur < 0, ${b}, min(ts + dur, ${b})) as end`;
  const overlaps = `ts <= ${b} and (dur < 0 or ts + dur >= ${a})`;
  const counters = 'counter join counter_track t on t.id = track_id';
  const counter = `t.name || coalesce((select cpu from cpu_counter_track where id = t.id), '') ||
    coalesce((select pid from process_counter_track join process using (upid) where process_counter_track.id = t.id), '')`;
  return {
    slices: `select ${clipped}, ${SLICE_FACTS} from slice s join track k on k.id = track_id where ${overlaps}
             order by 1, 2, 3, 4, 5, 6, 7`,
    scheduling: `select ${clipped}, cpu, tid, name from sched join thread using (utid) where ${overlaps} and start < end
                 and tid != 0 order by 1, 3`,
    'counter values': `select ts, ${counter}, value from ${counters} where ts > ${a} and ts <= ${b} order by 1, 2`,
    'counters at the start': `select name, value from (select ${counter} as name, value, max(counter.id) from ${counters}
                              where ts <= ${a} group by 1) order by 1`,
    flows: `select o.ts, i.ts from flow join slice o on o.id = slice_out join slice i on i.id = slice_in
            where min(o.ts, i.ts) > ${a} and max(o.ts, i.ts) <= ${b} order by 1, 2`,
    'kernel events': `select ts, name, cpu from ftrace_event where ts > ${a} and ts < ${b} order by 1`,
  };
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`a cut shows what the whole trace shows in its span, seed ${seed}`, async () => {
    const {input, endNs} = generate(seed, 800);
    const random = randomFrom(seed);
    const spans = Array.from({length: SPANS_PER_SEED}, () => {
      const from = START_NS + random(endNs - START_NS - 2000);
      return [from, Math.min(from + 1000 + random(10_000), endNs - 1)];
    });
    const views = spans.map(([from, to]) => viewOf(from, to));
    const whole = await ask(input, ...views.flatMap(Object.values));
    for (const [index, [from, to]] of spans.entries()) {
      const options = {mode: 'pftrace', ...span(from, to)};
      const {output} = await runWasm(input, options);
      const [[[first, last]], ...part] = await ask(
        output,
        'select start_ts, end_ts from trace_bounds',
        ...Object.values(views[index]),
      );
      assert.ok(first >= from && last <= to, `${first} to ${last} lies within ${from} to ${to}`);
      for (const [at, name] of Object.keys(views[index]).entries()) {
        assert.deepEqual(part[at], whole[index * part.length + at], `${name}, from ${from} to ${to}`);
      }
      if (index) continue;
      assert.ok(part[0].length > 3, 'the span has slices');
      assert.ok(runNative(input, {...options, memory: 2000}, 97).output.equals(output), 'the same natively, spilling');
    }
  });

  test(`the pieces of a split hold the whole trace, seed ${seed}`, async () => {
    const {input, endNs} = generate(seed, 800);
    const queries = [
      `select ts, iif(dur < 0, null, ts + dur), ${SLICE_FACTS} from slice s join track k on k.id = track_id`,
      'select ts, name, value from counter join counter_track t on t.id = track_id',
      'select ts, name, cpu from ftrace_event',
    ];
    const [slices, ...others] = await ask(input, ...queries);
    const limit = seed % 2 ? {every: `${Math.ceil((endNs - START_NS) / 5)}ns`} : {maxSize: 14_000};
    const {pieces, report} = await split(input, limit);
    assert.ok(pieces.length >= 3);
    if (limit.maxSize) assert.ok(pieces.every(({length}) => length <= limit.maxSize));
    assert.deepEqual(
      report.pieces.map(({bytes}) => bytes),
      pieces.map(({length}) => length),
    );

    const found = [[], [], []];
    for (const piece of pieces) (await ask(piece, ...queries)).forEach((rows, at) => found[at].push(...rows));
    for (const [at, rows] of others.entries()) {
      const have = new Set(found[at + 1].map(String));
      assert.deepEqual(
        rows.filter((row) => !have.has(String(row))),
        [],
      );
    }
    // A slice that crosses an edge goes on in the next piece from where it stopped.
    for (const [start, end, ...facts] of slices) {
      let reached = start;
      for (const [from, to, ...theirs] of found[0]) {
        if (from === reached && reached !== end && String(theirs) === String(facts)) reached = to;
      }
      assert.equal(reached, end, `${facts} from ${start}`);
      assert.ok(found[0].some(([from, , ...theirs]) => from === start && String(theirs) === String(facts)));
    }
  });
}
