// The mode firefox.
import assert from 'node:assert/strict';
import {text} from 'node:stream/consumers';
import {test} from 'node:test';
import {convert} from '../../js/index.js';
import {assertRefused} from '../cli/support.js';
import {bundle, marker, processTree, us} from '../convert/packets.js';
import {trace} from '../support/encode.js';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';
import {longTrace, SAMPLE} from '../support/traces.js';
import {readFirefox} from './firefox.js';
import * as samples from './samples.js';
import {callstacks, cleanEnv, cpuSample, MIXED, sampled} from './support.js';

async function firefox(input, options) {
  const {output, report, error} = await runEverywhere(Buffer.from(input), {mode: 'firefox', ...options});
  assert.ifError(error);
  return {...readFirefox(output), report};
}

const APP = trace(
  processTree(
    1,
    [
      {pid: 7, ppid: 1, cmdline: 'app'},
      {pid: 8, ppid: 1, cmdline: 'other'},
    ],
    [
      {tid: 7, tgid: 7, name: 'main'},
      {tid: 70, tgid: 7, name: 'render'},
    ],
  ),
  bundle(0, [
    marker(1000, 7, 'B|7|draw "it"\t'),
    marker(1500, 7, 'C|7|queue|5'),
    marker(2000, 7, 'E|7'),
    marker(2500, 70, 'S|7|load|1'),
    marker(3000, 7, 'C|7|queue|2'),
    marker(3500, 70, 'F|7|load|1'),
    marker(4000, 8, 'B|8|forever'),
  ]),
  callstacks(['main', 'load'], ['main', 'draw']),
  [
    [3000, 2, 70],
    [1250, 1, 7],
    [1750, 2, 7],
  ].map(([time, stack, tid]) => ({timestamp: us(time), ...cpuSample(stack, {tid})})),
);

test('samples, atrace markers and counters lie on named threads, on one clock', async () => {
  const {meta, threads, counters} = await firefox(APP);
  const [main, render] = threads;
  assert.deepEqual(main, {
    ...{name: 'main', processName: 'app', pid: '7', tid: 7, isMainThread: true},
    samples: [
      [0.25, 'main;load'],
      [0.75, 'main;draw'],
    ],
    markers: [['draw "it"\t', 0, 1]],
  });
  assert.deepEqual([render.name, render.isMainThread, render.samples], ['render', false, [[2, 'main;draw']]]);
  assert.deepEqual(
    threads.slice(2).map(({pid, markers}) => [pid, markers.map((each) => each.slice(0, 3))]),
    [
      ['7', [['load', 1.5, 2.5]]],
      ['8', [['forever', 3, 'unfinished']]],
    ],
  );
  assert.deepEqual(counters, [
    {
      name: 'queue',
      pid: '7',
      values: [
        [0.5, 5],
        [2, 2],
      ],
    },
  ]);
  assert.equal(meta.interval, 0.5);
});

test('a cut applies to samples and markers alike', async () => {
  assert.deepEqual(
    (await firefox(APP, {process: 'other'})).threads.map(({pid, samples}) => [pid, samples]),
    [['8', []]],
  );
  const {threads, stacks} = await firefox(APP, {from: '500us', to: '1ms'});
  assert.deepEqual([stacks, threads.map(({markers}) => markers)], [{'main;draw': 1}, [[['draw "it"\t', -0.5, 0.5]]]]);
  assert.deepEqual(
    (await firefox(samples.PERF_SCRIPT, {to: '0s'})).threads.map(({name}) => name),
    ['Web Content'],
  );
  assertRefused(cli(['firefox', '--from', '9s'], {input: APP, env: cleanEnv()}), /selects no event/);
  assert.match((await runWasm(APP, {mode: 'firefox', truncate: 'start'})).error.message, /truncate/);
});

test('every kind of CPU sample is there as often as in pprof, and heap dumps are said to be left out', async () => {
  const input = trace(MIXED, samples.V8_PACKETS, samples.CHROME_PACKETS, samples.EVENT_PACKETS);
  const inPprof = await samples.exported(input, {allKinds: true, format: 'pprof'});
  const expected = Object.entries(inPprof).flatMap(([name, stacks]) =>
    name.includes('heap')
      ? []
      : Object.entries(stacks).map(([stack, [count]]) => [
          stack.replace(/@[^;]*/g, '').replace(/;$/, ';libapp.so+0x1f40'),
          count,
        ]),
  );
  const {stacks, report} = await firefox(input);
  assert.deepEqual(stacks, samples.sumByStack(expected));
  assert.equal(report.counters.not_in_firefox_heap, 6);
});

test("V8's samples lie on the thread that was sampled, and a second sampler there gets its own row", async () => {
  const {threads} = await firefox(samples.v8Json());
  assert.deepEqual(
    threads.map(({name, processName, samples}) => [name, processName, samples.map(([time]) => time)]),
    [['Main', 'Renderer', [0.01, 0.02, 0.03, 0.04, 0.05]]],
  );
  const both = await firefox(
    trace(callstacks(['native']), {timestamp: 1, ...cpuSample(1, {pid: 10, tid: 11})}, samples.V8_PACKETS),
  );
  assert.deepEqual(
    both.threads.map(({name, samples}) => [name, samples.length]),
    [
      ['Main', 1],
      ['Main (v8)', 5],
    ],
  );
});

test("frames are markers in their process, and Chrome's samples are not", async () => {
  const frame = (time, frame_timeline_event) => ({timestamp: us(time), frame_timeline_event});
  const {threads} = await firefox(
    trace(
      frame(2000, {actual_display_frame_start: {cookie: 1, token: 42, pid: 9}}),
      frame(6000, {frame_end: {cookie: 1}}),
      samples.CHROME_PACKETS,
    ),
  );
  assert.deepEqual(
    threads.map(({name, pid, samples, markers}) => [
      name,
      pid,
      samples.length,
      markers.map(([name, start, end]) => [name, Math.round(end - start)]),
    ]),
    [
      ['Gpu', '20', 3, []],
      ['Actual Timeline', '9', 0, [['Actual Timeline', 4]]],
    ],
  );
});

test('JSON events keep their args as text, and what has no form is counted', async () => {
  const events = [
    {ph: 'X', name: 'task', pid: 1, tid: 2, ts: 0, dur: 1500, args: {cause: {stack: 99}}},
    {ph: 'i', name: 'tick', pid: 1, tid: 2, ts: 2000},
    {ph: 'N', name: 'object', pid: 1, tid: 2, ts: 2000, id: 1},
  ];
  const {threads, report} = await firefox(JSON.stringify(events));
  assert.deepEqual(threads[0].markers, [
    ['task', 0, 1.5, {cause: {stack: 99}}],
    ['tick', 2, 'instant'],
  ]);
  assert.deepEqual(report.counters, {not_in_firefox: 1});
});

test('a trace without events still has a thread, and spilling changes nothing', async () => {
  assert.equal((await firefox(trace({timestamp: 1}))).threads.length, 1);
  assert.ok((await firefox(SAMPLE)).threads.some(({markers}) => markers.length));
  const long = longTrace(12 << 20);
  const [roomy, tight] = [await runWasm(long, {mode: 'firefox'}), await runWasm(long, {mode: 'firefox', memory: '1M'})];
  assert.ok(tight.report.spilledBytes > 0 && tight.output.equals(roomy.output));
  readFirefox(tight.output);
});

test('the command and the API name frames from a map', async () => {
  const input = trace(sampled(['a.b']));
  const map = 'shop.Cart -> a:\n  void add() -> b\n';
  const fromCli = cli(['firefox', '--proguard-map', tempFile(map)], {input, env: cleanEnv()}).stdout;
  const fromApi = await text(convert(input, {format: 'firefox', proguardMaps: [new Blob([map])]}).stream);
  assert.equal(String(fromCli), fromApi);
  assert.deepEqual(readFirefox(fromApi).stacks, {'shop.Cart.add': 1});
});
