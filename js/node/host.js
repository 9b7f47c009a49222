// Runs jobs in Node, on the calling thread, a few milliseconds at a time, with helper threads for big traces.
import fs from 'node:fs';
import os from 'node:os';
import {setImmediate} from 'node:timers/promises';
import {Worker} from 'node:worker_threads';
import {assets} from '../core/assets.js';
import {TraceconvError} from '../core/error.js';
import {Helpers} from '../core/helpers.js';
import {instantiate} from '../core/instance.js';
import {runJob} from '../core/job.js';
import {withSymbolSearch} from '../profiles/symbol-search.js';
import {naming} from './io-error.js';
import {isPath, sourceOf} from './source.js';
import {openTempStorage} from './temp-storage.js';

/** @import {Hooks, Input, Job, JobOptions} from '../core/types.js' */

/** By name, or by what `setAssets` gave in its place. @type {Map<unknown, WebAssembly.Module>} */
const compiledModules = new Map();

/** @param {string} name */
function builtWasm(name) {
  const file = new URL(`../../dist/${name}.wasm`, import.meta.url);
  if (!fs.existsSync(file)) throw new TraceconvError('IO', `dist/${name}.wasm is missing: run make`);
  return file;
}

/** @param {string} name */
function compile(name) {
  const given = {
    traceconv: assets.wasm,
    engine: assets.engineWasm,
    traceconv_symbols: assets.symbolsWasm,
    traceconv_tools: assets.toolsWasm,
  }[name];
  let compiled = compiledModules.get(given ?? name);
  if (!compiled) {
    const wasm = given ?? builtWasm(name);
    compiled = new WebAssembly.Module(isPath(wasm) ? naming('read', wasm, () => fs.readFileSync(wasm)) : wasm);
    compiledModules.set(given ?? name, compiled);
  }
  return compiled;
}

/** @param {string} name */
const glueUrlOf = (name) => new URL(`../../dist/${name}_glue.js`, import.meta.url).href;

/** @param {string} name @returns {import('../core/helpers.js').StartHelper} */
const helperStarter = (name) => (onMessage, onError) => {
  // Some of the caller's flags, such as --input-type, would stop a thread from starting.
  const settings = {workerData: {glueUrl: glueUrlOf(name)}, execArgv: []};
  const thread = new Worker(new URL('./helper-thread.js', import.meta.url), settings);
  let taskCount = 0;
  let isEnding = false;
  thread.on('error', onError).on('exit', () => onError('it has ended'));
  // Only a helper that owes an answer keeps the process alive, since a caller may drop a job without ending it.
  thread.on('message', (message) => {
    // The job waits for the exit of a helper that it ends, so a late answer must not let the process go.
    if (!--taskCount && !isEnding) thread.unref();
    onMessage(message);
  });
  return {
    post(message, transfer) {
      if (!taskCount++) thread.ref();
      thread.postMessage(message, transfer);
    },
    terminate() {
      isEnding = true;
      return thread.terminate();
    },
  };
};

/** @param {string} name A module of dist/, such as `traceconv`. */
export async function loadInstance(name) {
  const compiled = compile(name);
  const {default: glue} = await import(glueUrlOf(name));
  return instantiate(glue, compiled);
}

/**
 * The bytes of an `output` event last only until the next event.
 * @param {Input} input
 * @param {JobOptions} options
 * @param {Hooks} [hooks]
 * @returns {Job}
 */
export async function* startJob(input, options, {module = 'traceconv', ...hooks} = {}) {
  const source = sourceOf(input);
  const core = await loadInstance(module).catch((error) => {
    source.close?.();
    throw error;
  });
  const helpers = new Helpers(helperStarter(module), compile(module));
  const platform = {
    source,
    openStorage: openTempStorage,
    breathe: setImmediate,
    helpers,
    cores: os.availableParallelism(),
  };
  return yield* runJob(core, options, platform, withSymbolSearch(hooks, startSymbolsJob));
}

/** @param {JobOptions} options @param {Hooks} hooks @returns {Job} */
const startSymbolsJob = (options, hooks) =>
  startJob(new Uint8Array(), options, {...hooks, module: 'traceconv_symbols'});
