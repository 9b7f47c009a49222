// Random traces with all that makes a cut hard: threads that change CPU, bundles out of order, both forms of
// scheduling, incremental clocks and counters, and interned names that are cleared. No two events have one time.
import {randomFrom} from '../properties/generate.js';
import {trace} from '../support/encode.js';
import {change, marker} from './support.js';

export const START_NS = 100_000;
const CPUS = 3;
const THREADS = [10, 11, 12, 20, 21].map((tid) => ({tid, pid: tid - (tid % 10)}));

/** What the threads do, as a list of kernel events for each CPU. */
function simulateKernel(random, nextTime, count) {
  const cpus = Array.from({length: CPUS}, () => ({running: 0, events: []}));
  const depths = new Map();
  const cookies = new Set();
  for (let index = 0; index < count; index++) {
    const cpu_id = random(CPUS);
    const cpu = cpus[cpu_id];
    const tid = cpu.running;
    const pid = tid - (tid % 10);
    const timestamp = nextTime();
    const action = tid ? random(12) : random(3);
    if (action <= 1) {
      const free = THREADS.map((thread) => thread.tid).filter((id) => cpus.every(({running}) => running !== id));
      cpu.running = tid && !random(4) ? 0 : free[random(free.length)];
      cpu.events.push(change(timestamp, tid, cpu.running, random(3)));
    } else if (action === 2) {
      cpu.events.push({timestamp, pid: tid, cpu_frequency: {state: index, cpu_id: random(CPUS)}});
    } else if (action === 3) {
      const woken = THREADS[random(THREADS.length)].tid;
      cpu.events.push({
        timestamp,
        pid: tid,
        sched_waking: {comm: `task${woken}`, pid: woken, prio: 120, target_cpu: 1},
      });
    } else if (action === 4) {
      cpu.events.push(marker(timestamp, tid, `C|${pid}|level ${random(3)}|${index}`));
    } else if (action === 5) {
      const job = random(4);
      const cookie = `${pid}|job ${pid + job}|${job}`;
      cpu.events.push(marker(timestamp, tid, `${cookies.delete(cookie) ? 'F' : cookies.add(cookie) && 'S'}|${cookie}`));
    } else {
      const ends = depths.get(tid) && random(2);
      depths.set(tid, (depths.get(tid) ?? 0) + (ends ? -1 : 1));
      cpu.events.push(marker(timestamp, tid, ends ? `E|${pid}` : `B|${pid}|marker ${index}`));
    }
  }
  return cpus.map(({events}) => events);
}

/** Moves the switches into columns. */
function compact(events) {
  const switches = events.filter((event) => event.sched_switch);
  const column = (name) => switches.map((event) => event.sched_switch[name]);
  const compact_sched = {
    intern_table: column('next_comm'),
    switch_timestamp: switches.map(({timestamp}, at) => timestamp - (switches[at - 1]?.timestamp ?? 0)),
    switch_prev_state: column('prev_state'),
    switch_next_pid: column('next_pid'),
    switch_next_prio: column('next_prio'),
    switch_next_comm_index: switches.map((_, at) => at),
  };
  return {event: events.filter((event) => !event.sched_switch), compact_sched};
}

function bundlesOf(random, events, cpu) {
  const bundles = [];
  for (let at = 0; at < events.length;) {
    const event = events.slice(at, (at += 1 + random(30)));
    bundles.push({ftrace_events: {cpu, ...(bundles.length && random(2) ? compact(event) : {event})}});
  }
  return bundles;
}

/** One thread's sequence, as Chrome writes it. */
function trackEvents(random, nextTime, {pid, tid}, count) {
  const [uuid, asyncTrack, sumTrack, extraTrack] = [1, 2, 3, 4].map((part) => tid * 10 + part);
  const packets = [];
  const open = new Map([uuid, asyncTrack].map((track) => [track, 0]));
  let [last, iids] = [0, new Map()];
  for (let index = 0; index < count; index++) {
    const now = nextTime();
    if (!index || !random(15)) {
      [last, iids] = [now - 1, new Map()];
      const clocks = [
        {clock_id: 6, timestamp: last},
        {clock_id: 64, timestamp: last, is_incremental: true},
      ];
      const trace_packet_defaults = {timestamp_clock_id: 64, track_event_defaults: {track_uuid: uuid}};
      const descriptors = [
        {uuid, thread: {pid, tid, thread_name: `writer ${tid}`}},
        {uuid: asyncTrack, parent_uuid: uuid, name: `async ${tid}`},
        {uuid: sumTrack, parent_uuid: uuid, name: `sum ${tid}`, counter: {is_incremental: true}},
        {uuid: extraTrack, parent_uuid: uuid, name: `extra ${tid}`, counter: {is_incremental: true}},
      ];
      packets.push({sequence_flags: 1, trace_packet_defaults, clock_snapshot: {clocks}});
      packets.push(...descriptors.map((track_descriptor) => ({timestamp: 0, track_descriptor})));
    }
    const name = `name ${random(8)}`;
    const isNew = !iids.has(name);
    if (isNew) iids.set(name, iids.size + 1);
    const iid = iids.get(name);
    const interned_data = isNew
      ? {event_names: {iid, name}, debug_annotation_names: {iid, name: `of ${name}`}}
      : undefined;
    const track_uuid = random(3) ? undefined : asyncTrack;
    const stack = track_uuid ?? uuid;
    const action = random(8);
    const type = action === 0 ? 'TYPE_INSTANT' : action < 5 && open.get(stack) ? 'TYPE_SLICE_END' : 'TYPE_SLICE_BEGIN';
    let track_event = {type, track_uuid};
    if (action === 7) {
      track_event = {type: 'TYPE_COUNTER', track_uuid: sumTrack, counter_value: 1 + random(9)};
    } else if (type === 'TYPE_SLICE_END') {
      open.set(stack, open.get(stack) - 1);
    } else {
      if (type === 'TYPE_SLICE_BEGIN') open.set(stack, open.get(stack) + 1);
      Object.assign(track_event, {name_iid: iid, debug_annotations: {name_iid: iid, int_value: index}});
      if (!random(3)) track_event.flow_ids = 1 + random(4);
      if (!random(4)) Object.assign(track_event, {extra_counter_track_uuids: extraTrack, extra_counter_values: 2});
    }
    packets.push({timestamp: now - last, sequence_flags: 2, interned_data, track_event});
    last = now;
  }
  return packets.map((packet) => ({trusted_packet_sequence_id: tid, ...packet}));
}

/** Gives `{input, endNs}`. The trace has about `count` events. */
export function generate(seed, count) {
  const random = randomFrom(seed);
  const streamCount = 3;
  let endNs = START_NS;
  // Each stream has times of its own remainder.
  const clockOf = (stream, stepCount) => {
    let now = START_NS + stream;
    return () => {
      now += streamCount * (1 + random(Math.ceil((20 * count) / stepCount)));
      endNs = Math.max(endNs, now);
      return now;
    };
  };
  const streams = [
    ...simulateKernel(random, clockOf(0, count / 2), count / 2).map((events, cpu) => bundlesOf(random, events, cpu)),
    ...[1, 2].map((stream) => trackEvents(random, clockOf(stream, count / 4), {pid: 30, tid: 30 + stream}, count / 4)),
  ];
  const packets = [];
  for (let left = streams; left.length; left = left.filter((stream) => stream.length)) {
    packets.push(...left[random(left.length)].splice(0, 1 + random(12)));
  }
  const process_tree = {
    processes: [10, 20].map((pid) => ({pid, ppid: 1, cmdline: [`app${pid}`, '--flag']})),
    threads: THREADS.map(({tid, pid}) => ({tid, tgid: pid, name: `final${tid}`})),
  };
  return {input: trace(packets, {timestamp: endNs, process_tree}), endNs};
}
