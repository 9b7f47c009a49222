// Runs jobs in Node, on the calling thread, a few milliseconds at a time.
import fs from 'node:fs';
import {setImmediate} from 'node:timers/promises';
import {TraceconvError} from '../core/error.js';
import {instantiate} from '../core/instance.js';
import {runJob} from '../core/job.js';
import {portableSource} from '../core/sources.js';
import {fileSource} from './file-source.js';
import {openTempStorage} from './temp-storage.js';

/** @import {Hooks, Input, Job, JobOptions} from '../core/types.js' */

/** @type {Map<string, WebAssembly.Module>} */
const compiledModules = new Map();

/** @param {string} name A module of dist/, such as `traceconv`. */
export async function loadInstance(name) {
  const wasm = new URL(`../../dist/${name}.wasm`, import.meta.url);
  if (!fs.existsSync(wasm)) throw new TraceconvError('IO', `dist/${name}.wasm is missing: run make`);
  const compiled = compiledModules.get(name) ?? new WebAssembly.Module(fs.readFileSync(wasm));
  compiledModules.set(name, compiled);
  const {default: glue} = await import(new URL(`../../dist/${name}_glue.js`, import.meta.url).href);
  return instantiate(glue, compiled);
}

/**
 * The bytes of an `output` event last only until the next event.
 * @param {Input} input
 * @param {JobOptions} options
 * @param {Hooks & {module?: string}} [hooks]
 * @returns {Job}
 */
export async function* startJob(input, options, {module = 'traceconv', ...hooks} = {}) {
  const core = await loadInstance(module);
  const source = typeof input === 'string' || input instanceof URL ? fileSource(input) : portableSource(input);
  return yield* runJob(core, options, {source, openStorage: openTempStorage, breathe: setImmediate}, hooks);
}
