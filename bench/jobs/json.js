// Trace Event JSON as input.
import {cachedFile} from '../inputs.js';
import {writeJsonEvents} from '../json-events.js';
import {bothWorkers, runCli} from '../runners.js';

/** @param {number} megabytes */
const jsonTrace = (megabytes) =>
  cachedFile(`events${megabytes}.json`, (file) => writeJsonEvents(file, megabytes * 1e6));

/** @type {import('../row.js').Row[]} */
export const rows = [
  {name: 'json100-json', title: '100 MB of JSON to JSON', ...bothWorkers(() => jsonTrace(100), ['--format', 'json'])},
  {name: 'json100-node', title: '100 MB of JSON to JSON, in Node', ours: () => runCli(['json'], jsonTrace(100))},
  {name: 'json100-check', title: 'check of 100 MB of JSON, in Node', ours: () => runCli(['check'], jsonTrace(100))},
  {
    name: 'scale-json2000-node',
    title: '2 GB of JSON to JSON, in Node',
    isOptIn: true,
    ours: () => runCli(['json'], jsonTrace(2000)),
  },
];
