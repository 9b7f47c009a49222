import assert from 'node:assert/strict';
import {test} from 'node:test';
import {runWasm} from '../support/run.js';
import {longTrace} from '../support/traces.js';
import {askWorker, openPage, workerAfter} from '../support/worker.js';

const TRACE = longTrace(3 << 20);
/** Makes each result of a helper show up as a status. */
const TELLS_OF_HELPERS = `const Real = Worker;
  self.Worker = class extends Real {
    constructor(...args) {
      super(...args);
      this.addEventListener('message', ({data}) => data.result && postMessage({kind: 'helped'}));
    }
  }`;

const page = await openPage({
  '/trace': {body: TRACE},
  '/dist/telling.js': workerAfter(TELLS_OF_HELPERS),
  '/dist/refusing.js': workerAfter(`self.Worker = class { constructor() { throw new Error('forbidden'); } }`),
  '/dist/failing.js': workerAfter(`if (self.name) throw new Error('blocked')`),
  '/dist/dying.js': workerAfter(
    `if (self.name) addEventListener('message', ({data}) => { if (data.input) throw new Error('killed'); })`,
  ),
});
const {output: expected} = await runWasm(TRACE, {mode: 'systrace', threads: 1});

const convertWith = (script) =>
  askWorker(page, [{kind: 'ConvertTraceAndDownload', format: 'systrace', trace: {url: '/trace'}, threads: 3}], {
    url: `/dist/${script}.js`,
  });
const downloadIn = (messages) => messages.find(({kind}) => kind === 'downloadFile')?.buffer;

test('helper Workers print the same bytes', async () => {
  const messages = await convertWith('telling');
  assert.ok(messages.some(({kind}) => kind === 'helped'));
  assert.ok(downloadIn(messages).equals(expected));
});

for (const script of ['refusing', 'failing']) {
  test(`one Worker does the job where a second is ${script} to start`, async () => {
    assert.ok(downloadIn(await convertWith(script)).equals(expected));
  });
}

test('a helper that dies ends the job with an error', async () => {
  const messages = await convertWith('dying');
  assert.match(messages.find(({kind}) => kind === 'error').error.message, /a helper Worker failed: .*killed/);
  assert.equal(downloadIn(messages), undefined);
});
