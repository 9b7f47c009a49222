// Trace Event JSON as input.
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {cachedFile, chromeTrace, ROOT} from '../inputs.js';
import {writeJsonEvents} from '../json-events.js';
import {bothWorkers, runCli} from '../runners.js';

/** @param {number} megabytes */
const jsonTrace = (megabytes) =>
  cachedFile(`events${megabytes}.json`, (file) => writeJsonEvents(file, megabytes * 1e6));

const CLI = path.join(ROOT, 'js/cli.js');
const PARSE = 'JSON.parse(fs.readFileSync(process.argv[1], "utf8"))';

const chromeJson = () =>
  cachedFile('chrome100.json', (file) =>
    execFileSync(process.execPath, [CLI, 'json', '--truncate', 'start', '--max-size', '100M', chromeTrace(), file], {
      stdio: 'ignore',
    }),
  );

/** A whole run of Node, with its output discarded. @param {string[]} args @param {string} trace */
function runNode(args, trace) {
  const start = performance.now();
  execFileSync(process.execPath, [...args, trace], {stdio: 'ignore'});
  return {wallMs: performance.now() - start, inputBytes: fs.statSync(trace).size};
}

/** @type {import('../row.js').Row[]} */
export const rows = [
  {name: 'json100-json', title: '100 MB of JSON to JSON', ...bothWorkers(() => jsonTrace(100), ['--format', 'json'])},
  {name: 'json100-node', title: '100 MB of JSON to JSON, in Node', ours: () => runCli(['json'], jsonTrace(100))},
  {
    name: 'chrome-json100-node',
    title: "100 MB of Chrome's JSON to JSON, in Node, against JSON.parse",
    ours: () => runNode([CLI, 'json'], chromeJson()),
    reference: () => runNode(['--eval', PARSE], chromeJson()),
  },
  {
    name: 'json100-pftrace',
    title: '100 MB of JSON to protobuf, in Node',
    ours: () => runCli(['pftrace'], jsonTrace(100)),
  },
  {name: 'json100-check', title: 'check of 100 MB of JSON, in Node', ours: () => runCli(['check'], jsonTrace(100))},
  {
    name: 'scale-json2000-node',
    title: '2 GB of JSON to JSON, in Node',
    isOptIn: true,
    ours: () => runCli(['json'], jsonTrace(2000)),
  },
  {
    name: 'scale-json2000-pftrace',
    title: '2 GB of JSON to protobuf, in Node',
    isOptIn: true,
    ours: () => runCli(['pftrace'], jsonTrace(2000)),
  },
];
