// Portable JSON, which shows what markers mean.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {bundle, kernelEvent, marker, processTree, schedSwitch} from './packets.js';
import {toJson} from './support.js';

const portable = (packets, counters) => toJson(packets, {flavor: 'portable', counters});

/** The markers come from thread 11, at 1 µs, 2 µs and so on. */
const shownOf = async (texts, counters) =>
  (
    await portable(
      [
        bundle(
          0,
          texts.map((text, index) => marker(index + 1, 11, text)),
        ),
      ],
      counters,
    )
  ).shown;

test('B, E and I are slices and instants on the emitter', async () => {
  const shown = await shownOf(['E', 'B|10|a|b', 'B|10|', 'E|10|surplus', 'E\0', 'I|10|i|surplus', 'Begin|0|open'], {
    end_without_begin: 1,
  });
  assert.deepEqual(shown, [
    'X [empty slice name] 10/11 @3 dur=1',
    'X a|b 10/11 @2 dur=3',
    'I i 10/11 @6 s=t',
    'B open 10/11 @7',
  ]);
});

test("C is a sample of the process's counter, or of a global one", async () => {
  assert.deepEqual(await shownOf(['C|10|c|-5|surplus', 'C|10|ScreenState|2', 'C|10|battery_stats.x|1']), [
    'C c 10/10 @1 args={"value":-5}',
    'C ScreenState 0/0 @2 args={"value":2}',
    'C battery_stats.x 0/0 @3 args={"value":1}',
  ]);
});

test('S and F match on pid, name and cookie, and do not nest', async () => {
  assert.deepEqual(
    await shownOf(['S|10|a|1', 'S|10|a|1', 'F|20|a|1', 'F|10|b|1', 'F|10|a|2', 'F|10|a|1'], {end_without_begin: 3}),
    ['b a 10/10 @1 id2={"local":"0x1"} scope=a', 'e a 10/10 @6 id2={"local":"0x1"} scope=a'],
  );
});

test('G and H nest on a named track, and N is an instant there', async () => {
  const shown = await shownOf([
    'G|10|t|a|1',
    'G|10|t|b|1',
    'H|10|t|1',
    'H|10|t|any|1',
    'N|10|t|n',
    'N|10|DeviceStateChanged|open',
  ]);
  assert.deepEqual(shown, [
    'b a 10/10 @1 args={"track_name":"t"} id2={"local":"0x1"} scope=t',
    'b b 10/10 @2 args={"track_name":"t"} id2={"local":"0x1"} scope=t',
    'e b 10/10 @3 id2={"local":"0x1"} scope=t',
    'e a 10/10 @4 id2={"local":"0x1"} scope=t',
    'n n 10/10 @5 args={"track_name":"t"} id2={"local":"0x0"} scope=t',
    'n open 0/0 @6 args={"track_name":"DeviceStateChanged"} id=0x0 scope=DeviceStateChanged',
  ]);
});

test('malformed markers have no effect, and are counted', async () => {
  const texts = [
    '',
    'hello',
    'B|x|a',
    'B',
    'C|10|c|1.5',
    'C|10||1',
    'S|10|a',
    'S|10|a|1x',
    'G|10||a|1',
    'H|10|t',
    'N|10|t|',
    'I|10|',
    'Z|10|a',
  ];
  assert.deepEqual(await shownOf(texts, {not_portable: texts.length}), []);
});

test('invalid UTF-8 is removed from a name', async () => {
  const {events} = await portable([
    bundle(0, kernelEvent(1, 11, {print: {buf: Buffer.from('I|10|a\xff\xc3\xa9', 'latin1')}})),
  ]);
  assert.equal(events[0].name, 'aé');
});

test('the low memory killer marks its victim', async () => {
  const shown = await shownOf([
    'C|10|kill_one_process|30',
    'C|10|kill_one_process|0',
    'B|10|lmk,40,1,900',
    'B|10|lmk,x',
  ]);
  assert.deepEqual(
    shown.filter((text) => text.includes('mem.lmk')).map((text) => text.split(' ', 4).join(' ')),
    ['n mem.lmk 30/30 @1', 'n mem.lmk 40/40 @3'],
  );
});

test("vendors' events act as markers", async () => {
  const typed = (event, name, type) => (kind) => ({
    [event]: {pid: 10, [name]: event, [type]: kind.charCodeAt(0), value: 5},
  });
  const vendors = [
    ...['g2d', 'mali', 'dpu'].map((vendor) => typed(`${vendor}_tracing_mark_write`, 'name', 'type')),
    ...['sde', 'samsung'].map((vendor) => typed(`${vendor}_tracing_mark_write`, 'trace_name', 'trace_type')),
    typed('lwis_tracing_mark_write', 'func_name', 'type'),
    typed('panel_write_generic', 'name', 'type'),
    (kind) => ({zero: {pid: 10, name: 'zero', flag: {B: 7, E: 6, C: 4}[kind], value: 5}}),
  ];
  const pairs = ['tracing_mark_write', 'sde_tracing_mark_write'].flatMap((event) =>
    [1, 0].map((trace_begin) => ({[event]: {pid: 10, trace_name: 'plain', trace_begin}})),
  );
  const payloads = [...vendors.flatMap((make) => [...'BEC'].map(make)), ...pairs];
  const {events} = await portable([
    bundle(
      0,
      payloads.map((payload, index) => kernelEvent(index, 11, payload)),
    ),
  ]);
  assert.deepEqual(
    events.map(({ph, name, pid, dur, args}) => [ph, name, pid, dur ?? args.value]),
    [
      ...vendors.flatMap((make) =>
        Object.keys(make('B')).flatMap((name) => [
          ['X', name, 10, 1],
          ['C', name, 10, 5],
        ]),
      ),
      ['X', 'plain', 10, 1],
      ['X', 'plain', 10, 1],
    ],
  );
});

test('scheduling and frequency are tracks, and there is no kernel text', async () => {
  const {events, names, document} = await portable(
    [
      processTree(0, [], {tid: 11, tgid: 10, name: 'worker'}),
      bundle(2, [
        schedSwitch(1, 0, 11, {next_prio: 120}),
        schedSwitch(3, 11, 0),
        schedSwitch(5, 0, 12, {next_comm: 'last'}),
      ]),
      bundle(0, [
        kernelEvent(4, 0, {cpu_frequency: {cpu_id: 2, state: 300000}}),
        kernelEvent(4, 0, {sched_process_exit: {}}),
      ]),
    ],
    {not_portable: 1},
  );
  assert.deepEqual(
    events
      .filter(({cat}) => cat !== 'thread_state')
      .map(({ph, name, tid, ts, dur, args}) => [ph, name, tid, ts, dur, args]),
    [
      ['B', 'worker', 2, 1, undefined, {tid: 11, pid: 10, prio: 120}],
      ['E', 'worker', 2, 3, undefined, {tid: 11, pid: 10, prio: 120}],
      ['C', 'CPU 2 frequency (kHz)', 2, 4, undefined, {value: 300000}],
      ['B', 'last', 2, 5, undefined, {tid: 12, prio: 0}],
    ],
  );
  const {pid} = events.find(({ph}) => ph === 'B');
  assert.deepEqual(
    names.filter((name) => name.startsWith(`${pid}/`)),
    [`${pid}/0 process_name=CPUs`, `${pid}/2 thread_name=CPU 2`],
  );
  assert.deepEqual(Object.keys(document), ['traceEvents', 'displayTimeUnit', 'metadata']);
});
