// node tools/coverage.js TEST...    runs tests on the builds in build/coverage, and prints the line coverage of src/
import {execFileSync, spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const MIN_PERCENT = 90;
const WORST_FILES = 25;
const folder = path.resolve('build/coverage');
const profiles = path.join(folder, 'profiles');
const programs = {
  TRACECONV_NATIVE: path.join(folder, 'traceconv-native'),
  TRACECONV_LENDER: path.join(folder, 'lender'),
  TRACECONV_FAULTS: path.join(folder, 'faults'),
  TRACECONV_ENGINE_NATIVE: path.join(folder, 'engine-native'),
};

fs.rmSync(profiles, {recursive: true, force: true});
const tests = spawnSync(process.execPath, ['--test', '--test-concurrency=2', ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: {...process.env, ...programs, LLVM_PROFILE_FILE: path.join(profiles, '%m.profraw')},
});

const merged = path.join(folder, 'merged.profdata');
execFileSync('llvm-profdata', ['merge', '-sparse', profiles, '-o', merged]);
const [first, ...others] = Object.values(programs);
const inputs = [`-instr-profile=${merged}`, first, ...others.map((program) => `-object=${program}`), 'src'];
execFileSync('llvm-cov', ['show', '-format=html', `-output-dir=${folder}/html`, ...inputs]);
const summary = execFileSync('llvm-cov', ['export', '-summary-only', ...inputs], {encoding: 'utf8'});

/** @typedef {{count: number, covered: number, percent: number}} Lines */
/** @type {{files: {filename: string, summary: {lines: Lines}}[], totals: {lines: Lines}}} */
const {files, totals} = JSON.parse(summary).data[0];
/** @param {Lines} lines */
const missed = (lines) => lines.count - lines.covered;
/** @param {string} name @param {Lines} lines */
const printRow = (name, lines) =>
  console.log(`${lines.percent.toFixed(1).padStart(5)}%  ${String(missed(lines)).padStart(5)} missed  ${name}`);

files.sort((a, b) => missed(b.summary.lines) - missed(a.summary.lines));
for (const file of files.slice(0, WORST_FILES)) printRow(path.relative('.', file.filename), file.summary.lines);
printRow(`of the ${totals.lines.count} lines of src/; see build/coverage/html/index.html`, totals.lines);

if (tests.status !== 0) console.error('error: some tests failed');
if (totals.lines.percent < MIN_PERCENT) console.error(`error: the coverage is below ${MIN_PERCENT}%`);
process.exitCode = Number(tests.status !== 0 || totals.lines.percent < MIN_PERCENT);
