// The main jobs, in Chromium against the reference's worker.
import {androidTrace, chromeTrace} from '../inputs.js';
import {bothWorkers} from '../runners.js';

/** @type {import('../row.js').Row[]} */
export const rows = [
  {name: 'android2-json', title: '2 MB Android trace to JSON', ...bothWorkers(androidTrace, ['--format', 'json'])},
  {
    name: 'android100-json',
    title: '100 MB Android trace to JSON',
    ...bothWorkers(() => androidTrace(100), ['--format', 'json']),
  },
  {
    name: 'android100-systrace',
    title: '100 MB Android trace to systrace',
    ...bothWorkers(() => androidTrace(100), ['--format', 'systrace']),
  },
  {name: 'chrome150-json', title: 'Big Chrome trace to JSON', ...bothWorkers(chromeTrace, ['--format', 'json'])},
];
