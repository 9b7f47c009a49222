// Parses the command line, runs the command, and turns any failure into one line and an exit code.
import fs from 'node:fs';
import os from 'node:os';
import {parseArgs} from 'node:util';
import {messageOf, TraceconvError} from '../core/error.js';
import {printable} from '../core/printable.js';
import {UsageError} from './command.js';
import {COMMON_FLAGS, takeCommonOptions} from './common-flags.js';
import {GROUPS, takeWord} from './groups.js';
import {printOutput} from './output.js';
import {checkReportFile} from './report.js';
import {printReport} from './terminal.js';

/** @import {Command} from './command.js' */

const COMMANDS = new URL('./commands/', import.meta.url);
const MODES = fs.readdirSync(COMMANDS).flatMap((file) => /^(\w.*)\.js$/.exec(file)?.[1] ?? []);
/** Apart from 1 for any other failure, and from 2, which shells use for a bad command line. */
const DATA_LOSS_EXIT_CODE = 3;
const EXIT_GRACE_MS = 200;
const STOP_SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']);

/** @param {string} mode @returns {Promise<Command>} */
async function load(mode) {
  /** @type {{command: Command}} */
  const {command} = await import(new URL(`${mode}.js`, COMMANDS).href);
  const readsTrace = /\bIN\b/.test(command.operands);
  return readsTrace ? {...command, flags: {...command.flags, ...COMMON_FLAGS}} : command;
}

/** @param {string} name */
const camelCase = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

/** @param {string[][]} rows */
function columns(rows) {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}

async function overview() {
  const rows = await Promise.all(MODES.map(async (mode) => [mode, (await load(mode)).summary]));
  return `Usage: traceconv MODE [OPTIONS] [IN [OUT]]

${columns(rows)}

IN and OUT are standard input and output if they are absent or "-".
"traceconv MODE --help" or "traceconv help MODE" lists a mode's options, and "traceconv --version" prints the version.
"traceconv convert FORMAT" and "traceconv util UTILITY" are other names for some of the modes.`;
}

/** @param {string} group */
async function groupHelp(group) {
  const {noun, modes} = GROUPS[group];
  const rows = await Promise.all(Object.entries(modes).map(async ([word, mode]) => [word, (await load(mode)).summary]));
  return `Usage: traceconv ${group} ${noun} [OPTIONS] ...

${columns(rows)}

"traceconv help ${group} ${noun}" lists its operands and options.`;
}

/** @param {string} mode @param {Command} command */
function help(mode, {summary, operands, flags}) {
  const rows = Object.entries(flags).map(([name, {short, value, help}]) => [
    `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`,
    help,
  ]);
  return `Usage: traceconv ${mode} [OPTIONS] ${operands}\n\n${summary}\n\n${columns(rows)}`.trim();
}

/** @param {string} mode @param {Command} command @param {string[]} args */
function parse(mode, {operands, flags}, args) {
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, {value, short, multiple = false}]) => [
      name,
      {type: /** @type {'string' | 'boolean'} */ (value ? 'string' : 'boolean'), multiple, ...(short && {short})},
    ]),
  );
  let parsed;
  try {
    parsed = parseArgs({args, options, allowPositionals: true});
  } catch (error) {
    throw new UsageError(messageOf(error).split(/\.\s/)[0]);
  }
  const names = operands.match(/[A-Z]+/g) ?? [];
  const required = operands.replace(/\[.*\]/, '').match(/[A-Z]+/g) ?? [];
  const {positionals, values} = parsed;
  if (positionals.length > names.length && !operands.endsWith('...'))
    throw new UsageError(`surplus argument '${positionals[names.length]}'`);
  if (positionals.length < required.length) throw new UsageError(`${mode} needs ${required.join(' and ')}`);
  return {
    positionals,
    values: Object.fromEntries(Object.entries(values).map(([name, value]) => [camelCase(name), value])),
  };
}

/** @param {string[]} args @param {AbortSignal} signal @returns {Promise<number | void>} */
async function run(args, signal) {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const wantsHelp = flags.includes('--help') || flags.includes('-h');
  if (flags.includes('--version') || flags.includes('-v')) {
    const {version} = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
    return printOutput(`${version}\n`);
  }
  const {word, rest} = takeWord(args, [...MODES, ...Object.keys(GROUPS), 'help']);
  if (word === 'help') return rest.length ? run([...rest, '--help'], signal) : printOutput(`${await overview()}\n`);
  if (word && MODES.includes(word)) return runMode(word, rest, wantsHelp, signal);
  if (!word || !Object.hasOwn(GROUPS, word)) {
    if (wantsHelp) return printOutput(`${await overview()}\n`);
    throw new UsageError(word ? `unknown mode '${word}'` : 'no mode given');
  }
  const {modes} = GROUPS[word];
  const member = takeWord(rest, Object.keys(modes));
  if (member.word && Object.hasOwn(modes, member.word))
    return runMode(modes[member.word], member.rest, wantsHelp, signal);
  if (wantsHelp) return printOutput(`${await groupHelp(word)}\n`);
  throw new UsageError(`${word} needs one of ${Object.keys(modes).join(', ')}`);
}

/** @param {string} mode @param {string[]} args @param {boolean} wantsHelp @param {AbortSignal} signal */
async function runMode(mode, args, wantsHelp, signal) {
  const command = await load(mode);
  if (wantsHelp) return printOutput(`${help(mode, command)}\n`);
  const {positionals, values} = parse(mode, command, args);
  const options = takeCommonOptions(values);
  const fileFlags = Object.keys(command.flags).filter((name) => command.flags[name].value?.endsWith('FILE'));
  checkReportFile([...positionals, ...fileFlags.flatMap((name) => options[camelCase(name)] ?? [])]);
  return command.run(positionals, options, signal);
}

/** The core names an option as the API does. @param {string} message */
const withFlagNames = (message) =>
  message.replace(/option (\w+)/, (_, name) => `option --${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`);

/** @param {string[]} args @returns {Promise<number>} The exit code. */
export async function main(args) {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.once(name, () => stop.abort(name));
  // A failed write also reaches its callback, which is where we hear of it.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    return (await run(args, stop.signal)) ?? 0;
  } catch (error) {
    if (stop.signal.aborted) {
      const name = /** @type {NodeJS.Signals} */ (stop.signal.reason);
      // Node cannot exit while one of its threads waits on a named pipe. The signal, with no handler left, ends it.
      setTimeout(() => process.kill(process.pid, name), EXIT_GRACE_MS).unref();
      return 128 + os.constants.signals[name];
    }
    if (/** @type {any} */ (error)?.cause?.code === 'EPIPE') return 0;
    if (error instanceof TraceconvError && error.report) {
      printReport(error.report);
      console.error('traceconv: --strict allows no loss or damage');
      return DATA_LOSS_EXIT_CODE;
    }
    const isAboutOption = error instanceof TraceconvError && error.code === 'BAD_OPTION';
    const message = isAboutOption ? withFlagNames(error.message) : messageOf(error);
    console.error(`traceconv: ${printable(message)}${error instanceof UsageError ? ' (see traceconv --help)' : ''}`);
    return 1;
  }
}
