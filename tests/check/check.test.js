import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';
import {bytesOf, event, LINKED, OPENED, REFUSED} from './cases.js';

const check = async (trace) => (await runEverywhere(bytesOf(trace), {mode: 'check'})).report;
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

for (const [name, trace, counts, warnings] of OPENED) {
  test(name, async () => {
    const report = await check(trace);
    assert.equal(report.refusal, undefined);
    assert.deepEqual(report.counts, {...mapValues(report.counts, () => 0), ...counts});
    assert.deepEqual(
      mapValues(report.problems, ({count}) => count),
      warnings,
    );
  });
}

for (const [name, trace] of LINKED) {
  test(`a system trace is linked to the events ${name}`, async () => {
    const {refusal, counts} = await check(trace);
    assert.deepEqual([refusal, counts.systemTraceLines], [undefined, 1]);
  });
}

for (const [cause, trace] of REFUSED) {
  test(`refused: ${cause}`, async () => assert.equal((await check(trace)).refusal?.cause, cause));
}

test('the example of a problem is the first in the file, not in time', async () => {
  const [late, early] = [9, 1].map((ts) => JSON.stringify(event('f', ts, {id: ts})));
  const {problems} = await check(`[\n  ${late},\n${early}`);
  const cause = 'a flow goes on that has not started';
  assert.deepEqual(problems, {flow_slice_ordering_error: {count: 2, line: 2, column: 3, cause, example: late}});
});

test('spilling changes nothing', async () => {
  const events = Array.from({length: 30_000}, (_, index) => {
    const [ts, id] = [((index * 7919) % 30_000) * 10, index];
    return [event('X', ts, {dur: 5}), event('s', ts + 1, {id}), event('f', ts + (id % 3 ? 2 : 7), {id, bp: 'e'})];
  });
  const {report} = await runWasm(bytesOf(events.flat()), {mode: 'check', memory: '1M'});
  assert.deepEqual([report.counts.flows, report.problems.flow_slice_end_error.count], [20_000, 10_000]);
});

test('the command prints counts and problems, and exits 1 only for a refusal', () => {
  const warned = cli([
    'check',
    tempFile(zlib.gzipSync(bytesOf([event('X', 1, {dur: 1}), event('E', 1, {name: '\x9b'})]))),
  ]);
  assert.equal(warned.status, 0);
  assert.match(String(warned.stdout), /^slices +1$/m);
  assert.match(
    String(warned.stdout),
    /^duration_parse_error: 1\n {2}first at line 1, column \d+: an E has no B\n.*"name":"\?"/m,
  );
  const refused = cli(['check', '--json'], {input: bytesOf(REFUSED[0][1])});
  assert.equal(refused.status, 1);
  assert.equal(JSON.parse(refused.stdout).refusal.cause, REFUSED[0][0]);
});
