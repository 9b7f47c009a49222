// The "download profile" button, in Chromium.
import {FIRST_DUMP_NS, LAST_DUMP_NS, PID, writeHeapDumps, writeHeapGraph} from '../heap-profiles.js';
import {cachedFile} from '../inputs.js';
import {bothWorkers, OUR_WORKER, runWorker} from '../runners.js';

const heapDumps = () => cachedFile('heap-dumps100.pftrace', (file) => writeHeapDumps(file, 100e6));
const heapGraph = () => cachedFile('heap-graph5m.pftrace', (file) => writeHeapGraph(file, 5e6, 1e6));

/** @param {number} ts */
const request = (ts) => ['--format', 'pprof', '--pid', String(PID), '--ts', String(ts)];

/** @type {import('../row.js').Row[]} */
export const rows = [
  {
    name: 'heap100-pprof',
    title: '100 MB heap profile, its last dump to pprof',
    ...bothWorkers(heapDumps, request(LAST_DUMP_NS)),
  },
  {
    // The reference's worker writes native heap dumps only.
    name: 'graph5m-pprof',
    title: 'Java heap graph of 5 million objects, with a chain of a million, to pprof',
    ours: () => runWorker(OUR_WORKER, heapGraph(), [...request(FIRST_DUMP_NS), '--profile-type', 'java-heap']),
  },
];
