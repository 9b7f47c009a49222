import fs from 'node:fs';
import {finishJob} from '../../core/job.js';
import {printable} from '../../core/printable.js';
import {chunksOf} from '../../core/sources.js';
import {startJob} from '../../node/host.js';
import {ioError} from '../../node/io-error.js';
import {printOutput} from '../output.js';
import {acceptReport} from '../report.js';
import {inputNamed} from '../run.js';
import {printReport, ProgressBar} from '../terminal.js';

/** @import {Hooks, Input, Report} from '../../core/types.js' */

/**
 * @typedef {{count: number, line: number, column: number, cause: string, example: string}} Problem
 * @typedef {{counts: Record<string, number>, problems: Record<string, Problem>, refusal?: Problem}} Verdict
 */

/**
 * Lets the start of a stream be read twice: once to learn its format, and again to convert it.
 * @param {Input} input
 */
function rereadable(input) {
  if (typeof input === 'string' && fs.statSync(input, {throwIfNoEntry: false})?.isFile() !== false) {
    return {read: () => input, forget() {}, close() {}};
  }
  const {next, close} = chunksOf(typeof input === 'string' ? fs.createReadStream(input) : input);
  /** @param {unknown} cause */
  const fail = (cause) => Promise.reject(typeof input === 'string' ? ioError('read', input, cause) : cause);
  /** @type {Uint8Array[]} */
  const start = [];
  let keepsStart = true;
  return {
    async *read() {
      yield* start.splice(0);
      for (let chunk; (chunk = await next().catch(fail)); yield chunk) if (keepsStart) start.push(chunk);
    },
    forget: () => void (keepsStart = false),
    close,
  };
}

/**
 * Checks the input, or if it is not JSON, what `json` makes of it.
 * @param {Input} input @param {{memory?: string}} options @param {Hooks} hooks
 * @returns {Promise<Report & Verdict>}
 */
async function check(input, options, {signal, onProgress}) {
  /** @param {Input} json @param {Hooks} hooks @returns {Promise<any>} */
  const checkJson = (json, hooks) =>
    finishJob(startJob(json, {...options, mode: 'check'}, {...hooks, module: 'traceconv_tools', signal}));
  const source = rereadable(input);
  try {
    // The job asks, once, when it has found that the input is JSON.
    const direct = await checkJson(source.read(), {onProgress, ask: () => (source.forget(), new Uint8Array())});
    if (direct.counts) return direct;
    source.forget();
    /** @type {Report | undefined} */
    let conversion;
    async function* converted() {
      const job = startJob(source.read(), {...options, mode: 'json'}, {signal, onProgress});
      try {
        let next;
        while (!(next = await job.next()).done) if (next.value.kind === 'output') yield next.value.bytes;
        conversion = next.value;
      } finally {
        await job.return(/** @type {any} */ (undefined));
      }
    }
    return {...(await checkJson(converted(), {})), ...conversion};
  } finally {
    source.close();
  }
}

/** @param {Record<string, Problem>} problems */
const totalOf = (problems) => Object.values(problems).reduce((total, {count}) => total + count, 0);

/** @param {string} title @param {Problem} problem */
const linesOf = (title, {count, line, column, cause, example}) => [
  '',
  `${title}: ${count}`,
  `  first at line ${line}, column ${column}: ${cause}`,
  ...(example ? [`  ${example}`] : []),
];

/** @param {Report & Verdict} report */
function describe({inputFormat, counts, problems, refusal}) {
  const warnings = totalOf(problems);
  const words = (/** @type {string} */ name) => name.replace(/[A-Z]/g, ' $&').toLowerCase();
  return [
    ...(inputFormat === 'json'
      ? []
      : [`This is about the JSON that traceconv makes of this ${inputFormat} trace.`, '']),
    ...Object.entries(counts).map(([name, count]) => words(name).padEnd(22) + String(count).padStart(10)),
    ...Object.entries(problems).flatMap(([type, problem]) => linesOf(type, problem)),
    ...(refusal ? linesOf('fatal errors', refusal) : []),
    '',
    refusal
      ? 'The legacy viewer would refuse this trace.'
      : `The legacy viewer would open this trace, with ${warnings || 'no'} warning${warnings === 1 ? '' : 's'} about its events.`,
  ];
}

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Say what the legacy viewer would make of a trace',
  operands: '[IN]',
  flags: {
    json: {help: 'print the result as JSON'},
    memory: {value: 'SIZE', help: 'how much stays in memory before it spills to $TMPDIR (default 192M)'},
  },
  async run([name], {json, memory}, signal) {
    const bar = new ProgressBar();
    const report = await check(inputNamed(name), {memory}, {signal, onProgress: bar.draw}).finally(() => bar.end());
    const {counts, problems, refusal} = report;
    const result = {
      inputFormat: report.inputFormat,
      ...counts,
      warningCount: totalOf(problems),
      warnings: problems,
      refusal,
    };
    const lines = json ? [JSON.stringify(result)] : describe(report).map(printable);
    await printOutput(`${lines.join('\n')}\n`);
    printReport(await acceptReport(report));
    return refusal ? 1 : 0;
  },
};
