// Random traces whose content is known: each event has a name of its own, and the model says what must come of it.
import * as p from '../convert/packets.js';

/** Gives a function from a bound to a whole number below it. */
export function randomFrom(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

const TEXT_PIECES = ['a', ' ', '"', '\\', '\t', '\x01', 'é', '😀', '{', '],']
  .map((text) => Buffer.from(text))
  .concat(Buffer.from([0xff]));
const THREADS = [11, 12, 21, 22].map((tid) => ({tid, pid: tid - (tid % 10)}));
const CPUS = 3;

/** Each event of the model is `{ph, name, pid, tid, ts, dur, text}`. */
function threadPackets(random, {pid, tid}, count, model) {
  const [asyncTrack, counterTrack] = [tid + 100, tid + 200];
  const packets = [
    {sequence_flags: 1, track_descriptor: {uuid: tid, thread: {pid, tid}}},
    p.track(asyncTrack, {parent_uuid: tid}),
    p.track(counterTrack, {parent_uuid: tid, name: `counter ${tid}`, counter: {}}),
  ];
  const open = {thread: [], async: []};
  for (let iid = 1, ts = 1000; iid <= count; iid++) {
    ts += 1 + random(20);
    const text = Buffer.concat(Array.from({length: random(12)}, () => TEXT_PIECES[random(TEXT_PIECES.length)]));
    const expected = {name: `event ${tid}.${iid}`, pid, tid, ts, text: String(text)};
    const isAsync = random(3) === 0;
    const stack = isAsync ? open.async : open.thread;
    const track_uuid = isAsync ? asyncTrack : tid;
    const action = random(6);
    if (action === 0) {
      packets.push(p.counter(ts, counterTrack, iid));
      model.push({...expected, ph: 'C', name: `counter ${tid}`, text: undefined});
    } else if (action <= 2 && stack.length) {
      packets.push(p.end(ts, undefined, {track_uuid}));
      const slice = stack.pop();
      if (isAsync) model.push({...slice, ph: 'e', ts, text: undefined});
      else Object.assign(slice, {ph: 'X', dur: ts - slice.ts});
    } else {
      const fields = {
        track_uuid,
        name_iid: iid,
        debug_annotations: {name: 'text', string_value: text},
        flow_ids: random(4) ? [] : random(5),
      };
      const interned_data = {event_names: {iid, name: expected.name}};
      packets.push({...(action === 3 ? p.instant : p.begin)(ts, undefined, fields), interned_data});
      expected.ph = action === 3 ? (isAsync ? 'n' : 'I') : isAsync ? 'b' : 'B';
      model.push(expected);
      if (action !== 3) stack.push(expected);
    }
  }
  return packets.map((packet) => ({...packet, trusted_packet_sequence_id: tid}));
}

/** Each line of the model is `{ts, text}`, with the text from the CPU on. No two have one time. */
function cpuPackets(random, cpu, count, model) {
  const tidsHere = [0, 1000 + cpu, 2000 + cpu];
  const packets = [];
  for (let index = 0, ts = 1000 * CPUS + cpu, running = 0; index < count; index++) {
    if (!index || !random(20)) packets.push(p.bundle(cpu, []));
    ts += CPUS * (1 + random(7));
    const pid = tidsHere[random(3)];
    const [payload, body] = [
      [
        {
          sched_switch: {
            prev_comm: running ? `t${running}` : 'swapper',
            prev_pid: running,
            prev_prio: 120,
            prev_state: 1,
            next_comm: `t${pid}`,
            next_pid: pid,
            next_prio: 120,
          },
        },
        `sched_switch: prev_comm=${running ? `t${running}` : 'swapper'} prev_pid=${running} prev_prio=120 prev_state=S ==> next_comm=t${pid} next_pid=${pid} next_prio=120`,
      ],
      [
        {sched_waking: {comm: `t${pid}`, pid, prio: 120, target_cpu: cpu}},
        `sched_waking: comm=t${pid} pid=${pid} prio=120 target_cpu=${cpu}`,
      ],
      [{print: {buf: `C|10|"${index}"|${ts}\n`}}, `tracing_mark_write: C|10|"${index}"|${ts}`],
    ][random(3)];
    packets.at(-1).ftrace_events.event.push(p.kernelEvent(ts, running, payload));
    model.push({ts, text: `[00${cpu}] .... ${(ts / 1e6).toFixed(6)}: ${body}`});
    if (payload.sched_switch) running = pid;
  }
  return packets;
}

/** `count` events for each thread and CPU. The writers' packets are shuffled together in bursts, as a recorder does. */
export function generate(seed, count) {
  const random = randomFrom(seed);
  const [events, lines, packets] = [[], [], []];
  let writers = [
    ...THREADS.map((thread) => threadPackets(random, thread, count, events)),
    ...Array.from({length: CPUS}, (_, cpu) => cpuPackets(random, cpu, count, lines)),
  ];
  for (; writers.length; writers = writers.filter((writer) => writer.length)) {
    packets.push(...writers[random(writers.length)].splice(0, 1 + random(30)));
  }
  return {packets, events, lines: lines.sort((a, b) => a.ts - b.ts), random};
}
