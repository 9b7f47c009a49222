// One small trace of each format, with something for each stage to allocate.
import {trace} from '../support/encode.js';

const event = (timestamp, track_event, more) => ({timestamp, trusted_packet_sequence_id: 1, track_event, ...more});
const switched = (timestamp, prev_pid, next_pid) => ({
  timestamp,
  pid: prev_pid,
  sched_switch: {prev_comm: 'a', prev_pid, prev_state: 1, next_comm: 'b', next_pid},
});
const marked = (timestamp, buf) => ({timestamp, pid: 7, print: {buf}});

export const PACKETS = [
  {clock_snapshot: {clocks: [3, 6].map((clock_id) => ({clock_id, timestamp: clock_id}))}},
  {process_tree: {processes: {pid: 7, ppid: 1, cmdline: 'app'}, threads: {tid: 8, tgid: 7, name: 'io'}}},
  {track_descriptor: {uuid: 1, thread: {pid: 7, tid: 8}}},
  {track_descriptor: {uuid: 2, process: {pid: 7}}},
  {track_descriptor: {uuid: 3, parent_uuid: 2, name: 'async'}},
  {track_descriptor: {uuid: 4, parent_uuid: 2, name: 'level', counter: {}}},
  event(
    10,
    {
      type: 1,
      track_uuid: 1,
      name_iid: 1,
      categories: 'cat',
      flow_ids: 5,
      debug_annotations: {name: 'd', dict_entries: {name: 'e', array_values: {int_value: 1}}},
      source_location: {file_name: 'a.c'},
    },
    {sequence_flags: 1, interned_data: {event_names: {iid: 1, name: 'outer'}}},
  ),
  event(40, {type: 2, track_uuid: 1, debug_annotations: {name: 'j', legacy_json_value: '{"a":[1]}'}}),
  event(20, {type: 1, track_uuid: 3, name: 'wait', terminating_flow_ids: 5}),
  event(30, {type: 2, track_uuid: 3}),
  event(25, {type: 4, track_uuid: 4, counter_value: 3}),
  event(26, {name: 'old', legacy_event: {phase: 98, unscoped_id: 9, pid_override: 7, tid_override: 8}}),
  {chrome_events: {metadata: {name: 'version', string_value: '1'}}},
  {
    ftrace_events: {
      cpu: 0,
      event: [
        switched(11, 0, 7),
        marked(12, 'B|7|draw\n'),
        marked(13, 'C|7|queue|2\n'),
        marked(14, 'S|7|load|1\n'),
        {timestamp: 15, pid: 7, cpu_frequency: {cpu_id: 0, state: 300}},
        marked(21, 'F|7|load|1\n'),
        marked(22, 'E|7\n'),
        switched(23, 7, 0),
      ],
    },
  },
];
export const TRACE = trace(PACKETS);

const on = {pid: 7, tid: 8, cat: 'cat'};
export const JSON_TRACE = JSON.stringify({
  traceEvents: [
    {...on, ph: 'M', name: 'thread_name', args: {name: 'io'}},
    {...on, ph: 'B', ts: 1, name: 'a\n', args: {x: [1, {y: 'é'}]}},
    {...on, ph: 's', ts: 2, name: 'f', id: 1},
    {...on, ph: 'E', ts: 5},
    {...on, ph: 'X', ts: 6, dur: 2, name: 'b'},
    {...on, ph: 'f', ts: 7, name: 'f', id: 1, bp: 'e'},
    {...on, ph: 'b', ts: 3, name: 'c', id: '0x2'},
    {...on, ph: 'e', ts: 4, name: 'c', id: '0x2'},
    {...on, ph: 'C', ts: 4, name: 'level', args: {v: 1}},
  ],
  metadata: {version: 1},
});

export const SYSTRACE = `# tracer: nop
 <idle>-0 (-----) [000] d..2 1.000001: sched_switch: prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=app next_pid=7 next_prio=120
 app-7 (    7) [000] ...1 1.000002: tracing_mark_write: B|7|draw
 app-7 (    7) [000] ...1 1.000003: tracing_mark_write: C|7|queue|2
 app-7 (    7) [000] ...1 1.000004: cpu_frequency: state=300 cpu_id=0
 app-7 (    7) [000] ...1 1.000005: tracing_mark_write: E|7
`;

export const TEXT_PROTO = `packet { timestamp: 1 track_event { type: TYPE_INSTANT name: "a" "b" flow_ids: [1, 2] } }\n`;
