// Playwright cannot drive a stock Firefox, so a page does the work and posts its findings.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {json} from 'node:stream/consumers';
import {findProgram, serve} from '../../tools/chromium.js';
import {needing} from './optional.js';
import {tempDir} from './run.js';

const FIREFOX = process.env.FIREFOX ?? findProgram('firefox-esr') ?? findProgram('firefox');

/** The options of a test that uses it. */
export const IN_FIREFOX = {...needing(FIREFOX, 'Firefox'), timeout: 300e3};

/** With no names to look up and no proxy, it can reach only the test's server. */
const PREFERENCES = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
};

/** Gives what the promise `expression` comes to, or its error as text, in a page of a server with `routes`. */
export async function evaluateInFirefox(t, routes, expression) {
  const body = `<!doctype html><body><script type="module">
    const findings = await (${expression}).catch(String);
    fetch('/', {method: 'POST', body: JSON.stringify(findings)});
  </script>`;
  let report;
  const findings = new Promise((resolve) => (report = resolve));
  const server = await serve({...routes, '/index.html': {body}}, (request) => report(json(request)));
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
  return Promise.race([findings, exited]);
}
