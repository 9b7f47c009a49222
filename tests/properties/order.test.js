// Events come out by time, and ties by their place in the file, however the file mixes them. These inputs fill several
// of the store's blocks with short runs, which it then sorts.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {ask} from '../engine/support.js';
import {runNative, runWasm} from '../support/run.js';

const COUNT = 20_000;
const scatter = (index) => Math.imul(index, 0x9e3779b1) >>> 0;
const TIMES = {
  'nearly in order': (index) => (index >> 2) + (scatter(index) % 7),
  'in reverse': (index) => (COUNT - index) >> 1,
  'in no order, around 0': (index) => (scatter(index) % 2000) - 1000,
  'in long runs': (index) => index % 7000,
};

for (const [how, timeOf] of Object.entries(TIMES)) {
  const events = Array.from({length: COUNT}, (_, index) => ({ph: 'i', name: `e${index}`, ts: timeOf(index), pid: 1}));
  const input = Buffer.from(JSON.stringify({traceEvents: events}));
  const expected = events.toSorted((a, b) => a.ts - b.ts).map(({name}) => name);

  test(`events ${how} are sorted, in memory and when they spill`, async () => {
    for (const options of [{mode: 'json'}, {mode: 'json', memory: '256K'}]) {
      for (const {output, report} of [await runWasm(input, options), runNative(input, options)]) {
        assert.equal(report.spilledBytes > 0, 'memory' in options);
        assert.deepEqual(
          JSON.parse(output).traceEvents.map(({name}) => name),
          expected,
        );
      }
    }
  });

  test(`events ${how} reach the tables, while their records are freed`, async () => {
    const [rows] = await ask(input, 'select name from slice order by id');
    assert.deepEqual(rows.flat(), expected);
  });
}
