// Plain words for the kinds of packet and event, and a device's facts, which `info` gives as the names of fields.
import {capitalised} from './format.js';

const LABELS = new Map(
  Object.entries({
    ftrace_events: 'Kernel events',
    'ftrace lines': 'Kernel events',
    systemTraceEvents: 'Kernel events',
    ftrace_stats: 'Kernel buffer use',
    traceEvents: 'Events',
    track_event: 'Track events',
    track_descriptor: 'Track names',
    interned_data: 'Shared names',
    process_tree: 'Process list',
    process_stats: 'Process memory',
    sys_stats: 'System counters',
    trace_stats: 'Recorder statistics',
    trace_config: 'Recording settings',
    packages_list: 'Package list',
    frame_timeline_event: 'Frames',
    perf_sample: 'CPU samples',
    profile_packet: 'Allocation dumps',
    heap_graph: 'Java heap dumps',
    memory_tracker_snapshot: 'Memory dumps',
    sched_switch: 'Thread switches',
    sched_waking: 'Thread wakings',
    sched_wakeup: 'Thread wakeups',
    sched_wakeup_new: 'New threads woken',
    sched_blocked_reason: 'Reasons for blocking',
    task_newtask: 'New threads',
    task_rename: 'Renamed threads',
    print: 'App markers',
    tracing_mark_write: 'App markers',
    zero: 'Driver markers',
    clock_set_rate: 'Clock speeds',
    cpu_idle: 'CPU idle states',
    rss_stat: 'Memory changes',
    slice: 'Whole slices',
    slice_begin: 'Slice starts',
    slice_end: 'Slice ends',
    async_begin: 'Async slice starts',
    async_end: 'Async slice ends',
    instant: 'Instants',
    counter: 'Counter values',
    flow: 'Flows',
    cpus: 'CPUs',
  }),
);

/** There are hundreds of kinds, so the rare ones are only spelt as words. @param {string} kind */
export function labelOf(kind) {
  const words = kind
    .replaceAll('_', ' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase();
  return LABELS.get(kind) ?? capitalised(words.replace(/\b(cpu|gpu|irq|ipi|oom|sdk)\b/g, (word) => word.toUpperCase()));
}
