// Many JSON files, as the ranks of a training job write them, into one protobuf trace.
import fs from 'node:fs';
import path from 'node:path';
import {BENCH_CACHE, cachedFile} from '../inputs.js';
import {writeJsonEvents} from '../json-events.js';
import {runCli} from '../runners.js';

/** @param {number} count @param {number} megabytes Of each file. */
async function merge(count, megabytes) {
  const file = cachedFile(`events${megabytes}.json`, (partial) => writeJsonEvents(partial, megabytes * 1e6));
  const folder = fs.mkdtempSync(path.join(BENCH_CACHE, 'ranks-'));
  try {
    for (let rank = 0; rank < count; rank++) fs.linkSync(file, path.join(folder, `rank${rank}.json`));
    const {details, ...measured} = await runCli(['merge', '--output', '-'], folder);
    const inputBytes = count * fs.statSync(file).size;
    return {...measured, inputBytes, details: {...details, 'input, MB/s': inputBytes / 1e3 / measured.wallMs}};
  } finally {
    fs.rmSync(folder, {recursive: true});
  }
}

/** @type {import('../row.js').Row[]} */
export const rows = [
  {
    name: 'merge-1000',
    title: '1,000 small JSON files merged, Node',
    async ours() {
      const [tenth, all] = [await merge(100, 0.1), await merge(1000, 0.1)];
      return {...all, details: {...all.details, 'time per file against 100 files': all.wallMs / tenth.wallMs / 10}};
    },
  },
  {name: 'scale-merge-64', title: '64 JSON files of 30 MB merged, Node', isOptIn: true, ours: () => merge(64, 30)},
];
