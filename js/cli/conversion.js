import {UsageError} from './command.js';
import {runToOutput} from './run.js';

/** @import {Command} from './command.js' */

/** Only these may be written to a terminal. */
export const isTextMode = (/** @type {string} */ mode) => mode === 'json' || mode === 'systrace';

/** @type {Command['flags']} */
const CUT_FLAGS = {
  from: {value: 'TIME', help: 'start of the cut, counted from the first event, such as 2s or 150ms'},
  to: {value: 'TIME', help: 'end of the cut; either may be a timestamp in nanoseconds, such as @1234567890123'},
  around: {value: 'NAME', help: 'keep the span of the longest slice of this name'},
  margin: {value: 'TIME', help: 'add this to both sides of the span of --around'},
  clip: {help: 'clip slices to the span, and move earlier counter values to its start'},
  pid: {value: 'PID', multiple: true, help: 'keep only this process (repeatable)'},
  process: {value: 'NAME', multiple: true, help: 'keep only the processes of this name (repeatable)'},
  category: {value: 'NAME', multiple: true, help: 'keep only events of this category (repeatable)'},
  'exclude-process': {value: 'NAME|PID', multiple: true, help: 'leave out these processes (repeatable)'},
  'exclude-category': {value: 'NAME', multiple: true, help: 'leave out events of this category (repeatable)'},
  'min-duration': {value: 'TIME', help: 'leave out the slices that are shorter than this'},
  source: {value: 'NAME', multiple: true, help: 'keep only this trace of an archive or a merge (repeatable)'},
  machine: {value: 'NAME|ID', multiple: true, help: 'keep only this machine (repeatable)'},
  align: {value: 'clock|start', help: 'place several traces by their clocks (the default), or by their first events'},
  offset: {value: 'NAME=TIME', multiple: true, help: 'move one of several traces, as in b.json=-2ms (repeatable)'},
  memory: {value: 'SIZE', help: 'how much of the trace stays in memory before it spills to $TMPDIR (default 192M)'},
};

/** @type {Command['flags']} */
export const PROTOBUF_FLAGS = {
  compress: {help: 'compress the packets, as the Perfetto UI can read them'},
  ...CUT_FLAGS,
};

/** @type {Command['flags']} */
const FLAGS = {
  truncate: {short: 't', value: 'start|end', help: 'keep only that end of a trace that is too big'},
  'max-size': {value: 'SIZE', help: 'the limit on the output for --truncate (default 140M)'},
  ...CUT_FLAGS,
  threads: {value: 'N', help: 'how many threads work on it (default: by the cores and the size of the input)'},
  'full-sort': {help: 'no effect: the output is always fully sorted'},
};

/** @param {string} flag */
function offsetEntry(flag) {
  const split = flag.lastIndexOf('=');
  if (split < 1) throw new UsageError(`--offset needs a name and a time, as in b.json=-2ms, not '${flag}'`);
  return [flag.slice(0, split), flag.slice(split + 1)];
}

/** The flags of this file, as the core takes them. @param {Record<string, any>} flags */
export const jobOptionsOf = ({offset, ...flags}) => ({
  ...flags,
  fullSort: undefined,
  offset: offset && Object.fromEntries(offset.map(offsetEntry)),
});

/**
 * A command that converts the events of a trace.
 * @param {string} mode @param {string} summary @param {Command['flags']} [ownFlags] @returns {Command}
 */
export const conversion = (mode, summary, ownFlags) => ({
  summary,
  operands: '[IN [OUT]]',
  flags: {...ownFlags, ...FLAGS},
  async run(operands, options, signal) {
    await runToOutput(operands, {...jobOptionsOf(options), mode}, {isBinary: !isTextMode(mode), signal});
  },
});
