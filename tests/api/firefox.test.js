// Playwright cannot drive a stock Firefox, so the page does the work and posts its findings.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {json} from 'node:stream/consumers';
import {test} from 'node:test';
import {findProgram, serve} from '../../tools/chromium.js';
import {needing} from '../support/optional.js';
import {ROOT, tempDir} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {digestInNode, LONG, ROUTES} from './setup.js';

const FIREFOX = process.env.FIREFOX ?? findProgram('firefox-esr') ?? findProgram('firefox');

/** With no names to look up and no proxy, it can reach only the test's server. */
const PREFERENCES = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
};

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

const PAGE = `<!doctype html><script type="module">
  const findings = await import('/in-page.js').then(${inPage}).catch(String);
  fetch('/', {method: 'POST', body: JSON.stringify(findings)});
</script>`;

test(
  'Firefox converts, and spills to OPFS and to Blobs',
  {...needing(FIREFOX, 'Firefox'), timeout: 300e3},
  async (t) => {
    let report;
    const findings = new Promise((resolve) => (report = resolve));
    const routes = {...ROUTES, '/index.html': {body: PAGE}, '/dist/': path.join(ROOT, 'dist')};
    const server = await serve(routes, (request) => report(json(request)));
    const profile = tempDir();
    const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
    fs.writeFileSync(path.join(profile, 'user.js'), lines.join(''));
    const firefox = spawn(FIREFOX, ['--headless', '--no-remote', '--profile', profile, server.origin], {
      stdio: 'ignore',
      detached: true,
      env: {...process.env, HOME: profile},
    });
    const exited = once(firefox, 'exit');
    t.after(async () => {
      server.close();
      if (firefox.exitCode === null) process.kill(-firefox.pid, 'SIGKILL');
      await exited;
    });
    const long = await digestInNode(LONG, 'systrace');
    assert.deepEqual(await Promise.race([findings, exited]), {
      request: await digestInNode(SAMPLE, 'json'),
      opfs: [1, long, 0],
      blobs: [0, long, 0, 'read'],
    });
  },
);
