// Systrace text to protobuf.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {eventLines} from '../convert/support.js';
import {runWasm} from '../support/run.js';
import {toProtobuf} from './support.js';

const line = (cpu, time, body) => `            main-11    (   10) [00${cpu}] .... 5.${time}: ${body}`;
const textOf = (lines) => `# tracer: nop\n${lines.join('\n')}\n`;
const kernelEventsOf = ({packets}) => packets.flatMap(({ftrace_events}) => ftrace_events?.event ?? []);

const LINES = [
  line(0, '000001', 'tracing_mark_write: B|10|draw'),
  line(1, '000002', 'sched_waking: comm=other pid=12 prio=120 target_cpu=1'),
  line(0, '000003', 'cpu_frequency: state=300000 cpu_id=0'),
  line(
    0,
    '000004',
    'sched_switch: prev_comm=main prev_pid=11 prev_prio=120 prev_state=D ==> next_comm=other next_pid=12 next_prio=98',
  ),
  line(1, '000005', 'vendor_event: size=-12 name=two words code=007'),
  line(1, '000009', 'tracing_mark_write: E|10'),
];

test('kernel lines come back as they were, with their thread and process', async () => {
  const {output} = await toProtobuf(textOf(LINES));
  const back = await runWasm(output, {mode: 'systrace'});
  assert.deepEqual([eventLines(String(back.output)), back.report.warnings], [LINES, []]);
});

test('a line of an unknown event becomes a generic event, with all of its text', async () => {
  const result = await toProtobuf(
    textOf([LINES[4], line(0, '000006123', 'ext4_sync: dev 8,1 ino=4 '), line(0, '000007', 'do_exit <-do_group_exit')]),
  );
  const generics = kernelEventsOf(result).map(({timestamp, generic}) => [
    timestamp,
    generic.event_name,
    ...generic.field.map(({name, int_value, str_value}) => [name, str_value ?? Number(int_value)]),
  ]);
  assert.deepEqual(generics, [
    ['5000006123', 'ext4_sync', ['text', 'dev 8,1'], ['ino', 4]],
    ['5000007000', 'function', ['text', 'do_exit <-do_group_exit']],
    ['5000005000', 'vendor_event', ['size', -12], ['name', 'two words'], ['code', '007']],
  ]);
});

test('a cut moves markers and values to its edges', async () => {
  const result = await toProtobuf(textOf(LINES), {from: '@5000004000', to: '@5000006000'});
  assert.deepEqual(
    kernelEventsOf(result).map(({timestamp, ...event}) => `${Object.keys(event).at(-1)} ${timestamp - 5e9}`),
    ['print 4000', 'cpu_frequency 4000', 'sched_switch 4000', 'generic 5000', 'print 6000'],
  );
});

test('a line that is no event, and a name that no process is known for, are counted', async () => {
  const lines = [LINES[2].replace('(   10)', '(-----)'), 'CPU:0 [LOST 5 EVENTS]'];
  const counters = {systrace_line_not_event: 1, pftrace_text: 1, pftrace_thread_name: 1};
  assert.equal(kernelEventsOf(await toProtobuf(textOf(lines), {counters})).length, 1);
});
