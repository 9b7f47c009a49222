// Helper threads change nothing but the time, and leave nothing behind.
import assert from 'node:assert/strict';
import {randomBytes} from 'node:crypto';
import fs from 'node:fs';
import {describe, test} from 'node:test';
import zlib from 'node:zlib';
import {convert} from '../../js/index.js';
import * as p from '../convert/packets.js';
import {generate} from '../properties/generate.js';
import {trace} from '../support/encode.js';
import {cli, runNative, runWasm, tempFile} from '../support/run.js';
import {longTrace} from '../support/traces.js';

const SEEDS = (process.env.SEEDS ?? '1,2,3').split(',').map(Number);

/** Runs `work`, and gives its result with the threads that it started. Each has `tasks`, and `hasExited`. */
async function watchingThreads(work, onTask = () => {}) {
  const threads = [];
  const watch = (thread) => {
    const seen = {tasks: 0, hasExited: false};
    threads.push(seen);
    thread.on('exit', () => (seen.hasExited = true));
    thread.on('message', ({result}) => result && onTask(thread, ++seen.tasks));
  };
  process.on('worker', watch);
  try {
    return {result: await work(), threads};
  } finally {
    process.off('worker', watch);
  }
}

/** The job gives the same with 2 and 4 threads, and natively with a helper that comes and goes, as it does alone. */
async function assertSameWithHelpers(input, options) {
  const alone = await runWasm(input, {...options, threads: 1});
  assert.ok(alone.output.length);
  for (const count of [2, 4]) {
    const {result, threads} = await watchingThreads(() => runWasm(input, {...options, threads: count}));
    assert.ok(result.output.equals(alone.output), `the same output with ${count} threads`);
    assert.deepEqual(result.report, alone.report);
    assert.equal(threads.length, count - 1);
    assert.ok(
      threads.some(({tasks}) => tasks),
      'helpers did some of the work',
    );
    assert.ok(threads.every(({hasExited}) => hasExited));
  }
  assert.ok(runNative(input, {...options, threads: 2}).output.equals(alone.output), 'the same output natively');
}

for (const seed of SEEDS) {
  describe(`seed ${seed}`, () => {
    const {packets, random} = generate(seed, 300);
    const input = trace(packets);
    const blockSize = 100 + random(3000);
    for (const options of [
      {mode: 'json'},
      {mode: 'systrace'},
      {mode: 'systrace', from: '500us', to: '2ms', memory: 4096},
      {mode: 'json', truncate: 'end', maxSize: 150_000},
    ]) {
      test(`${JSON.stringify(options)} does not depend on the threads`, () =>
        assertSameWithHelpers(input, {...options, blockSize}));
    }
  });
}

test('compact events, odd names and described events are the same from a helper', async () => {
  const names = ['plain', 'with "quotes"', 'cut\0off', 'long '.repeat(40), ''];
  const count = 400;
  const column = (value) => Array.from({length: count}, (_, index) => value(index));
  const compact_sched = {
    intern_table: names,
    switch_timestamp: column(() => 1000),
    switch_prev_state: column((index) => index % 3),
    // These tids share one slot of the printer.
    switch_next_pid: column((index) => 5 + 2048 * (index % 7)),
    switch_next_prio: column((index) => index - 5),
    switch_next_comm_index: column((index) => index % names.length),
    waking_timestamp: column(() => 1001),
    waking_pid: column((index) => index),
    waking_target_cpu: column((index) => index % 8),
    waking_prio: column(() => 120),
    waking_comm_index: column((index) => index % names.length),
  };
  const event = column((index) =>
    p.kernelEvent(index, 5, {generic: {event_name: 'custom', field: {name: 'n', int_value: index}}}),
  );
  const input = trace({ftrace_events: {cpu: 1, compact_sched, event}});
  for (const mode of ['json', 'systrace']) await assertSameWithHelpers(input, {mode, blockSize: 700});
});

test('helpers inflate packets, and a damaged one is reported as without them', async () => {
  // Enough for several steps, since helpers start between two of them.
  const compressed = Array.from({length: 120}, (_, index) => {
    const noise = {debug_annotations: {name: 'noise', string_value: randomBytes(20_000).toString('hex')}};
    const inner = trace({...p.instant(index + 1, `event ${index}`, noise), trusted_packet_sequence_id: 1});
    return {compressed_packets: zlib.deflateSync(inner).subarray(0, index === 100 ? -9 : undefined)};
  });
  const input = trace(compressed);
  assert.equal((await runWasm(input, {mode: 'json', threads: 2})).report.counters.damaged_compressed_packet, 1);
  await assertSameWithHelpers(input, {mode: 'json'});
});

const BIG = tempFile(longTrace(8 << 20));

test('a small trace starts no helper unless it is asked to', async () => {
  const {threads} = await watchingThreads(() => runWasm(BIG, {mode: 'systrace'}));
  assert.deepEqual(threads, []);
});

test('a helper that dies with a task fails the job, and the others end', async () => {
  const {result, threads} = await watchingThreads(
    () => runWasm(BIG, {mode: 'systrace', threads: 3, blockSize: 4096}),
    // It dies on getting its next task. One that dies idle owes nothing, and the job goes on without it.
    (thread, tasks) => tasks === 5 && (thread.postMessage = () => thread.terminate()),
  );
  assert.deepEqual(result.error, {code: 'IO', message: 'a helper Worker failed: it has ended'});
  assert.ok(threads.every(({hasExited}) => hasExited));
});

test('a cancel ends the helpers', async () => {
  const stop = new AbortController();
  const {threads} = await watchingThreads(
    async () => {
      const {stream, report} = convert(BIG, {format: 'systrace', threads: 3, signal: stop.signal});
      await assert.rejects(stream.pipeTo(new WritableStream()), {name: 'AbortError'});
      await assert.rejects(report, {name: 'AbortError'});
    },
    () => stop.abort(),
  );
  assert.deepEqual(
    threads.map(({hasExited}) => hasExited),
    [true, true],
  );
});

test('a failed write ends the command, helpers and all', {skip: !fs.existsSync('/dev/full')}, () => {
  const {status, stderr} = cli(['systrace', '--threads', '3', BIG, '/dev/full'], {timeout: 120_000});
  assert.equal(status, 1);
  assert.match(stderr, /cannot write \/dev\/full/);
});

test('the number of threads is checked', () => {
  for (const count of ['0', '65', 'many']) {
    assert.match(cli(['json', '--threads', count, BIG]).stderr, /--threads must be a whole number from 1 to 64/);
  }
});
