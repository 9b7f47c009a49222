import {UsageError} from '../command.js';
import {PROFILE_FLAGS, writeProfiles} from '../profile-command.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Write the heap dumps, CPU samples and Java heap graphs of a trace as pprof files',
  operands: '[IN]',
  flags: {
    alloc: {help: "only heapprofd's dumps"},
    perf: {help: 'only CPU samples'},
    'java-heap': {help: 'only Java heap graphs'},
    ...PROFILE_FLAGS,
  },
  async run([inputName], {alloc, perf, javaHeap, ...flags}, signal) {
    const kinds = [alloc && 'alloc', perf && 'perf', javaHeap && 'java-heap'].filter(Boolean);
    if (kinds.length > 1) throw new UsageError('give one of --alloc, --perf and --java-heap, or none for all');
    await writeProfiles(inputName, {...flags, kind: kinds[0]}, signal);
  },
};
