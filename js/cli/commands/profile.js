import {UsageError} from '../command.js';
import {PROFILE_FLAGS, writeProfiles} from '../profile-command.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Write the heap dumps, CPU samples and Java heap graphs of a trace for pprof, speedscope or a flame graph',
  operands: '[IN]',
  flags: {
    alloc: {help: "only heapprofd's dumps"},
    perf: {help: 'only the CPU samples of linux.perf, or of perf script'},
    'java-heap': {help: 'only Java heap graphs'},
    v8: {help: "only V8's CPU profiles"},
    chrome: {help: "only the samples of Chrome's stack sampler"},
    'track-event': {help: 'only the callstacks of track events'},
    'all-kinds': {help: 'every kind; by default the last three only if the trace has no other'},
    combined: {help: 'one CPU profile of all processes, with process and thread as labels'},
    ...PROFILE_FLAGS,
  },
  async run([inputName], {alloc, perf, javaHeap, v8, chrome, trackEvent, ...flags}, signal) {
    const given = {alloc, perf, 'java-heap': javaHeap, v8, chrome, 'track-event': trackEvent};
    const kinds = Object.entries(given).flatMap(([kind, isGiven]) => (isGiven ? kind : []));
    if (kinds.length > 1) throw new UsageError(`give one of --${kinds.join(' and --')}, or none for all`);
    await writeProfiles(inputName, {...flags, kind: kinds[0]}, signal);
  },
};
