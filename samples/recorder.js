// Turns what imaginary threads do into kernel events and track events. Times are in ms from the start of the trace.

const START_NS = 5_000e9;
const SLEEPING = 1;
const PRIORITY = 120;

export const at = (ms) => START_NS + Math.round(ms * 1e6);

const inTimeOrder = (events) => events.toSorted((a, b) => a.timestamp - b.timestamp);

/** Each thread is `{process: {pid, name}, tid, name, cpu}`, and has that CPU to itself. */
export class Recorder {
  #threads;
  #kernelEvents;
  #trackEvents = [];
  #descriptors = [];
  /** By process or thread. */
  #tracks = new Map();

  constructor(threads) {
    this.#threads = threads;
    this.#kernelEvents = threads.map(() => []);
    for (const thread of threads) {
      const {process, tid, name} = thread;
      if (!this.#tracks.has(process)) {
        this.#tracks.set(process, this.track({process: {pid: process.pid, process_name: process.name}}));
      }
      this.#tracks.set(thread, this.track({thread: {pid: process.pid, tid, thread_name: name}}));
    }
  }

  /** Gives the new track's uuid. */
  track(descriptor, parent) {
    const uuid = this.#descriptors.length + 1;
    this.#descriptors.push({uuid, parent_uuid: this.#tracks.get(parent), ...descriptor});
    return uuid;
  }

  #kernelEvent(cpu, ms, pid, event) {
    this.#kernelEvents[cpu].push({timestamp: at(ms), pid, ...event});
  }

  marker(thread, ms, text) {
    this.#kernelEvent(thread.cpu, ms, thread.tid, {print: {buf: `${text}\n`}});
  }

  frequency(ms, kHz) {
    for (const {cpu} of this.#threads) this.#kernelEvent(cpu, ms, 0, {cpu_frequency: {state: kHz, cpu_id: cpu}});
  }

  #switch(cpu, ms, from, to) {
    const sched_switch = {
      ...{prev_comm: from.name, prev_pid: from.tid, prev_prio: PRIORITY, prev_state: from.tid ? SLEEPING : 0},
      ...{next_comm: to.name, next_pid: to.tid, next_prio: PRIORITY},
    };
    this.#kernelEvent(cpu, ms, from.tid, {sched_switch});
  }

  #section(thread, start, [name, ...parts]) {
    if (name) this.marker(thread, start, `B|${thread.process.pid}|${name}`);
    let end = start + 0.02;
    for (const part of parts) end = 0.02 + (Array.isArray(part) ? this.#section(thread, end, part) : end + part);
    if (name) this.marker(thread, end, `E|${thread.process.pid}`);
    return end;
  }

  /**
   * Schedules a thread for one atrace section, `[name, ...parts]`, each part being a duration or a section.
   * Gives the time at which the thread sleeps again.
   */
  run(thread, start, section, waker) {
    const {cpu, tid, name} = thread;
    const idle = {tid: 0, name: `swapper/${cpu}`};
    const sched_waking = {comm: name, pid: tid, prio: PRIORITY, target_cpu: cpu};
    this.#kernelEvent(waker?.cpu ?? cpu, start - 0.25, waker?.tid ?? 0, {sched_waking});
    this.#switch(cpu, start, idle, thread);
    const end = this.#section(thread, start + 0.02, section) + 0.02;
    this.#switch(cpu, end, thread, idle);
    return end;
  }

  /** `track` is a thread or a uuid. */
  #trackEvent(track, ms, event) {
    this.#trackEvents.push({timestamp: at(ms), track_event: {track_uuid: this.#tracks.get(track) ?? track, ...event}});
  }

  slice(track, start, duration, categories, name, {args = {}, ...rest} = {}) {
    const debug_annotations = Object.entries(args).map(([name, value]) => ({
      name,
      [typeof value === 'string' ? 'string_value' : 'int_value']: value,
    }));
    this.#trackEvent(track, start, {type: 'TYPE_SLICE_BEGIN', categories, name, debug_annotations, ...rest});
    this.#trackEvent(track, start + duration, {type: 'TYPE_SLICE_END'});
  }

  instant(track, ms, categories, name) {
    this.#trackEvent(track, ms, {type: 'TYPE_INSTANT', categories, name});
  }

  count(track, ms, counter_value) {
    this.#trackEvent(track, ms, {type: 'TYPE_COUNTER', counter_value});
  }

  packets() {
    const processes = [...new Set(this.#threads.map(({process}) => process))];
    const process_tree = {
      processes: processes.map(({pid, name}) => ({pid, ppid: 1, cmdline: name})),
      threads: this.#threads.map(({process, tid, name}) => ({tid, tgid: process.pid, name})),
    };
    const sequence = [
      {incremental_state_cleared: true},
      ...this.#descriptors.map((track_descriptor) => ({track_descriptor})),
      ...inTimeOrder(this.#trackEvents),
    ];
    return [
      {timestamp: at(0), process_tree},
      ...this.#kernelEvents.map((events, cpu) => ({ftrace_events: {cpu, event: inTimeOrder(events)}})),
      ...sequence.map((packet) => ({trusted_packet_sequence_id: 1, ...packet})),
    ];
  }
}
