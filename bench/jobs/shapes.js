// Whether time and memory grow no faster than the input: each shape of shapes.js at its size and at ten times that.
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {cachedFile, ROOT} from '../inputs.js';
import {SHAPES, writeShape} from '../shapes.js';

/** @import {Row} from '../row.js' */
/** @import {Shape} from '../shapes.js' */

const PRINT_USAGE =
  'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))';

/** Converts to JSON, which is thrown away. @param {Shape} shape @param {number} count */
function measure(shape, count) {
  const trace = cachedFile(`shape-${shape.name}-${count}.pftrace`, (file) => writeShape(file, shape, count));
  const args = ['--import', PRINT_USAGE, path.join(ROOT, 'js/cli.js'), 'json', trace];
  const start = performance.now();
  const {status, stderr} = spawnSync(process.execPath, args, {stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8'});
  const wallMs = performance.now() - start;
  if (status !== 0) throw new Error(stderr.split('\n')[0] || 'it was killed');
  const {userCPUTime, systemCPUTime, maxRSS} = JSON.parse(stderr.slice(stderr.lastIndexOf('{')));
  return {
    wallMs,
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
    peakMiB: maxRSS / 1024,
    inputBytes: fs.statSync(trace).size,
  };
}

/** @type {Row[]} */
export const rows = SHAPES.map((shape) => ({
  name: `shape-${shape.name}`,
  title: `${(shape.count * 10).toLocaleString('en')} ${shape.title}, Node`,
  isOptIn: true,
  ours() {
    const once = measure(shape, shape.count);
    const {cpuMs, ...tenfold} = measure(shape, shape.count * 10);
    const details = {'CPU at 1x, ms': once.cpuMs, 'CPU at 10x, ms': cpuMs, 'peak at 1x, MiB': once.peakMiB};
    return {...tenfold, details};
  },
}));
