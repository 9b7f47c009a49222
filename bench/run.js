// The benchmark's command line. The rows are in jobs/, and row.js says what one is.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {parseArgs} from 'node:util';
import {messageOf} from '../js/core/error.js';
import {chart} from './chart.js';
import {ROOT} from './inputs.js';
import {Missing} from './row.js';
import {figure, formatResult, HEADER} from './table.js';

/** @import {Measurement, Result, Row} from './row.js' */

const USAGE = `Usage: make bench BENCH='[OPTIONS] [NAME ...]'

A NAME picks the row of that name, or else the rows whose names start with it. Without one, all but the opt-in rows run.

  --quick       leave the reference out
  --list        list the rows
  --json FILE   where the results go (default build/bench.json)
  --merge       keep the rows in that file that are not run again
  --chart FILE  run nothing, and draw the results in that file as an SVG`;

// With this set, every Node starts by reading certificates for about 60 ms, which is no part of any job.
delete process.env.NODE_EXTRA_CA_CERTS;

/** A job that takes longer is run only once. */
const PATIENCE_MS = 15_000;
/** The shorter a job is, the more its time varies. @param {number} wallMs */
const runCountFor = (wallMs) => (wallMs < 1000 ? 9 : wallMs < PATIENCE_MS ? 3 : 1);

/** @returns {Promise<Row[]>} */
async function loadRows() {
  const folder = new URL('jobs/', import.meta.url);
  const files = fs.readdirSync(folder).sort();
  return (await Promise.all(files.map((file) => import(new URL(file, folder).href)))).flatMap(({rows}) => rows);
}

/** @param {Row[]} rows @param {string[]} names */
function pick(rows, names) {
  const picked = names.flatMap((wanted) => {
    const found = rows.filter(({name}) => name.startsWith(wanted));
    if (!found.length) throw new Error(`no row's name starts with "${wanted}"; --list shows them`);
    return found.find(({name}) => name === wanted) ?? found;
  });
  return rows.filter((row) => (names.length ? picked.includes(row) : !row.isOptIn));
}

/** @param {Measurement[]} runs */
const medianOf = (runs) => ({...runs.toSorted((a, b) => a.wallMs - b.wallMs)[runs.length >> 1], runs: runs.length});

/** The two sides take turns, so that a slow spell of the machine falls on both. @param {Row} row @param {boolean} [isQuick] */
async function measure({name, title, ours, reference}, isQuick) {
  /** @type {Result} */
  const result = {name, title};
  /** @type {Record<string, Measurement[]>} */
  const runs = {ours: [], reference: []};
  try {
    do {
      runs.ours.push(await ours());
      result.ours = medianOf(runs.ours);
      if (!reference || isQuick || runs.reference[0]?.wallMs > PATIENCE_MS) continue;
      runs.reference.push(await reference());
      result.reference = medianOf(runs.reference);
    } while (runs.ours.length < runCountFor(runs.ours[0].wallMs));
  } catch (error) {
    result[error instanceof Missing ? 'skipped' : 'error'] = messageOf(error);
  }
  return result;
}

function describeSetUp() {
  const wasmBytes = fs.statSync(path.join(ROOT, 'dist/traceconv.wasm')).size;
  const machine = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  return {machine, node: process.version, wasmBytes};
}

/** @param {string} file @returns {Result[]} */
const resultsIn = (file) => JSON.parse(fs.readFileSync(file, 'utf8')).results;

async function main() {
  const {values: options, positionals: names} = parseArgs({
    allowPositionals: true,
    options: {
      quick: {type: 'boolean'},
      list: {type: 'boolean'},
      json: {type: 'string', default: path.join(ROOT, 'build/bench.json')},
      merge: {type: 'boolean'},
      chart: {type: 'string'},
      help: {type: 'boolean'},
    },
  });
  if (options.help) return console.log(USAGE);
  if (options.chart) return fs.writeFileSync(options.chart, chart(resultsIn(options.json)));
  const rows = await loadRows();
  if (options.list) {
    for (const {name, title, isOptIn} of rows) console.log(`${name.padEnd(26)}${title}${isOptIn ? ' (opt-in)' : ''}`);
    return;
  }
  const picked = pick(rows, names);
  const setUp = describeSetUp();
  console.log(
    `${setUp.machine}; Node ${setUp.node}; traceconv.wasm is ${figure(setUp.wasmBytes / 1e3)} KB\n\n${HEADER}`,
  );
  const earlier = options.merge && fs.existsSync(options.json) ? resultsIn(options.json) : [];
  const byName = new Map(earlier.map((result) => [result.name, result]));
  fs.mkdirSync(path.dirname(options.json), {recursive: true});
  for (const row of picked) {
    const result = await measure(row, options.quick);
    console.log(formatResult(result));
    if (result.error || result.skipped) process.exitCode = 1;
    // Written after each row, so that an interrupted run keeps what it has.
    byName.set(row.name, result);
    const results = rows.flatMap(({name}) => byName.get(name) ?? []);
    fs.writeFileSync(options.json, `${JSON.stringify({...setUp, results}, null, 2)}\n`);
  }
}

await main().catch((error) => {
  console.error(`bench: ${messageOf(error)}`);
  process.exitCode = 1;
});
