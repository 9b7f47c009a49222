import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {test} from 'node:test';
import {ROOT, runEverywhere} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';

test('the sample is what its script makes, and is small', () => {
  assert.ok(execFileSync(process.execPath, ['samples/make-gallery.js'], {cwd: ROOT}).equals(SAMPLE));
  assert.ok(SAMPLE.length < 100_000);
});

test('the sample converts but for its profiles, and holds a little of everything', async () => {
  const {output, report} = await runEverywhere(SAMPLE, {mode: 'json'});
  assert.deepEqual(report.warnings, ['Not converted: 134 perf_sample, 1 profile_packet, 1 heap_graph']);
  const {traceEvents, systemTraceEvents} = JSON.parse(output);
  const phases = new Set(traceEvents.map(({ph}) => ph));
  assert.deepEqual(
    ['C', 's', 'f', 'M'].filter((phase) => !phases.has(phase)),
    [],
  );
  for (const text of ['sched_switch', 'sched_waking', 'cpu_frequency', 'B|4200|DrawFrame', 'C|4200|scrollY']) {
    assert.ok(systemTraceEvents.includes(text), text);
  }
});
