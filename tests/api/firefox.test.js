import assert from 'node:assert/strict';
import path from 'node:path';
import {test} from 'node:test';
import {evaluateInFirefox, IN_FIREFOX} from '../support/firefox.js';
import {ROOT} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {digestInNode, LONG, ROUTES} from './setup.js';

async function inPage({blobAt, digest, pausedJob, setAssets, spillFiles}) {
  const worker = new Worker('/dist/traceconv_bundle.js');
  worker.postMessage({kind: 'ConvertTraceAndDownload', format: 'json', trace: await blobAt('/sample')});
  const {buffer} = await new Promise((resolve) => {
    worker.onmessage = ({data}) => (data.buffer || data.error) && resolve(data);
  });
  async function spill() {
    const job = await pausedJob();
    return [(await spillFiles()).length, await job.finish(), (await spillFiles()).length];
  }
  const opfs = await spill();
  setAssets({worker: '/no-opfs.js'});
  const blobWasRead = new Promise((resolve) => (new BroadcastChannel('blobs').onmessage = ({data}) => resolve(data)));
  return {request: await digest(buffer), opfs, blobs: [...(await spill()), await blobWasRead]};
}

test('Firefox converts, and spills to OPFS and to Blobs', IN_FIREFOX, async (t) => {
  const routes = {...ROUTES, '/dist/': path.join(ROOT, 'dist')};
  const findings = await evaluateInFirefox(t, routes, `import('/in-page.js').then(${inPage})`);
  const long = await digestInNode(LONG, 'systrace');
  assert.deepEqual(findings, {
    request: await digestInNode(SAMPLE, 'json'),
    opfs: [1, long, 0],
    blobs: [0, long, 0, 'read'],
  });
});
