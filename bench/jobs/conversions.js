// The main jobs, in Chromium against the reference's worker.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {androidTrace, chromeTrace} from '../inputs.js';
import {bothWorkers, OUR_WORKER, runWorker} from '../runners.js';

const android100 = () => androidTrace(100);
const TO_JSON = ['--format', 'json'];

/** As on a page that forbids nested Workers. @param {string} trace */
function runInOneWorker(trace) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'one-worker-'));
  try {
    const bundle = path.join(folder, path.basename(OUR_WORKER));
    fs.writeFileSync(bundle, `self.Worker = undefined;\n${fs.readFileSync(OUR_WORKER, 'utf8')}`);
    fs.copyFileSync(path.join(path.dirname(OUR_WORKER), 'traceconv.wasm'), path.join(folder, 'traceconv.wasm'));
    return runWorker(bundle, trace, TO_JSON);
  } finally {
    fs.rmSync(folder, {recursive: true});
  }
}

/** @param {'start' | 'end'} end @returns {import('../row.js').Row} */
const truncationRow = (end) => ({
  name: `android100-truncate-${end}`,
  title: `The ${end} of the 100 MB Android trace to JSON`,
  ours() {
    const whole = runWorker(OUR_WORKER, android100(), TO_JSON);
    const kept = runWorker(OUR_WORKER, android100(), [...TO_JSON, '--truncate', end]);
    return {...kept, details: {'times as fast as the whole conversion': whole.wallMs / kept.wallMs}};
  },
});

/** @type {import('../row.js').Row[]} */
export const rows = [
  {name: 'android2-json', title: '2 MB Android trace to JSON', ...bothWorkers(androidTrace, TO_JSON)},
  {name: 'android100-json', title: '100 MB Android trace to JSON', ...bothWorkers(android100, TO_JSON)},
  {name: 'android100-one-worker', title: 'The same with one Worker', ours: () => runInOneWorker(android100())},
  {
    name: 'android100-systrace',
    title: '100 MB Android trace to systrace',
    ...bothWorkers(android100, ['--format', 'systrace']),
  },
  truncationRow('start'),
  truncationRow('end'),
  {name: 'chrome150-json', title: 'Big Chrome trace to JSON', ...bothWorkers(chromeTrace, TO_JSON)},
  {name: 'chrome150-one-worker', title: 'The same with one Worker', ours: () => runInOneWorker(chromeTrace())},
];
