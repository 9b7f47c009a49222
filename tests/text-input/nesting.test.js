// How the slices and threads of JSON input come out in SQL and in cuts.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {randomFrom} from '../properties/generate.js';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';

const event = (ph, name, ts, more) => ({ph, name, ts, pid: 1, tid: 1, cat: 'c', ...more});
const pair = (name, start, end, more) => [event('B', name, start, more), event('E', name, end, more)];
const bytesOf = (events) => Buffer.from(JSON.stringify(events));

function query(bytes, sql) {
  const {stdout, stderr} = cli(['query', '--json', tempFile(bytes), sql]);
  return {rows: JSON.parse(stdout).map(Object.values), stderr};
}
const slicesOf = (bytes) => query(bytes, 'SELECT name, ts / 1000, dur / 1000, depth FROM slice ORDER BY name').rows;

/** In SQL, in our own JSON, and in a cut that keeps everything. */
async function assertSlices(events, expected) {
  const input = bytesOf(events);
  const whole = (await runEverywhere(input, {mode: 'json'})).output;
  const cut = (await runWasm(input, {mode: 'json', to: '1s'})).output;
  for (const bytes of [input, whole, cut]) assert.deepEqual(slicesOf(bytes), expected);
  assert.deepEqual((await runWasm(whole, {mode: 'json'})).output, whole);
  assert.deepEqual((await runWasm(input, {mode: 'json', memory: '1K'})).output, whole);
}

test('an end comes before a complete slice that starts then', () =>
  assertSlices(
    [event('B', 'a', 0), event('X', 'b', 0, {dur: 10}), event('X', 'c', 10, {dur: 10}), event('E', 'a', 10)],
    [
      ['a', 0, 10, 0],
      ['b', 0, 10, 1],
      ['c', 10, 10, 0],
    ],
  ));

test('what takes no time stays inside the slice that ends then', () =>
  assertSlices(
    [event('B', 'a', 0), event('X', 'b', 5, {dur: 0}), ...pair('c', 5, 5), event('E', 'a', 5), ...pair('d', 5, 9)],
    [
      ['a', 0, 5, 0],
      ['b', 5, 0, 1],
      ['c', 5, 0, 1],
      ['d', 5, 4, 0],
    ],
  ));

test('a slice that the file has inside another stays there, whatever the order of their ends', () =>
  assertSlices(
    [event('B', 'a', 0), event('B', 'b', 0), event('E', 'a', 10), event('E', 'b', 3)],
    [
      ['a', 0, 10, 0],
      ['b', 0, 3, 1],
    ],
  ));

/** Slices that often share a start or an end with their parent or their neighbour, but never both with the parent. */
function tree(random, prefix, start, end, depth) {
  const slices = [];
  for (let at = start + random(2); at < end; at += random(2)) {
    const slice = {name: `${prefix}.${at}`, start: at, end: (at += 1 + random(end - at)), depth};
    if (slice.start === start && slice.end === end) break;
    slices.push(slice, ...tree(random, slice.name, slice.start, slice.end, depth + 1));
  }
  return slices;
}

test('pairs nest by their times, in whatever order they are written', async () => {
  const random = randomFrom(1);
  const threads = Array.from({length: 90}, (_, tid) => tree(random, `t${tid}`, 0, 40, 0));
  const events = threads.flatMap((slices, tid) => {
    const shuffled = slices.map((slice) => [random(1000), slice]).sort(([a], [b]) => a - b);
    return shuffled.flatMap(([, {name, start, end}]) => {
      if (tid % 3 === 0) return [event('b', name, start, {id: tid}), event('e', name, end, {id: tid})];
      return tid % 3 === 1 && random(2)
        ? [event('X', name, start, {tid, dur: end - start})]
        : pair(name, start, end, {tid});
    });
  });
  const expected = threads.flat().map(({name, start, end, depth}) => [name, start, end - start, depth]);
  await assertSlices(
    events,
    expected.sort(([a], [b]) => (a < b ? -1 : 1)),
  );
});

test('slices past the depth limit are warned of, and the others keep their ends', async () => {
  for (const [begin, end, more] of [
    ['B', 'E'],
    ['b', 'e', {id: 1}],
  ]) {
    const input = bytesOf([...begin.repeat(600), ...end.repeat(600)].map((ph, ts) => event(ph, 'a', ts, more)));
    const {rows, stderr} = query(input, 'SELECT count(*), sum(dur = 1199000 - 2 * ts) FROM slice');
    assert.deepEqual(rows, [[512, 512]]);
    assert.match(stderr, /past 512 deep.*: 88/);
    const {output, report} = await runWasm(input, {mode: 'json', to: '1s'});
    assert.deepEqual([JSON.parse(output).traceEvents.length, report.counters], [1200, {json_slice_unpaired: 88}]);
  }
});

test('leaked begins do not stop the pairing of others', () => {
  const leaked = Array.from({length: 270_000}, (_, id) => ({ph: 'b', ts: id / 1000, id}));
  const later = [...pair('later', 505, 509), ...pair('later', 500, 505), event('b', 'later', 510, {id: 'x'})];
  const input = bytesOf([...leaked, ...later, event('e', 'later', 513, {id: 'x'})]);
  assert.deepEqual(query(input, 'SELECT dur FROM slice WHERE dur > 0 ORDER BY ts').rows, [[5000], [4000], [3000]]);
});

test('tid 0 and pid 0 are ids like any other, and what pid 0 says of the whole trace is in every cut', async () => {
  const metadata = (name, pid, args) => ({ph: 'M', name, pid, tid: 0, args});
  const cpus = metadata('num_cpus', 0, {number: 8});
  const other = [metadata('thread_name', 1, {name: 'Other'}), event('X', 'b', 1, {tid: 0, dur: 1})];
  const main = [metadata('thread_name', 0, {name: 'Main'}), event('X', 'a', 1, {pid: 0, tid: 0, dur: 1})];
  const input = bytesOf([cpus, ...main, ...other]);
  const sql =
    'SELECT s.name a, t.name b FROM slice s JOIN thread_track k ON k.id = track_id JOIN thread t USING (utid)';
  assert.deepEqual(query(input, `${sql} ORDER BY 1`).rows, [
    ['a', 'Main'],
    ['b', 'Other'],
  ]);
  assert.deepEqual(JSON.parse(cli(['json', '--pid', '1'], {input}).stdout).traceEvents, [cpus, ...other]);
  assert.equal(JSON.parse(cli(['info', '--json'], {input}).stdout).device.cpus, '8');
});
