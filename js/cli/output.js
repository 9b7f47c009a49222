// A command's output. Nothing of it is seen in a file until all of it has been written.
import fs from 'node:fs';
import path from 'node:path';
import {finished} from 'node:stream/promises';
import {createGzip} from 'node:zlib';
import {isSameFile} from '../node/file-identity.js';
import {naming} from '../node/io-error.js';
import {UsageError} from './command.js';
import {common} from './common-flags.js';
import {openDestination} from './destination.js';
import {targetOf} from './paths.js';
import {printHint} from './terminal.js';

/** @import {Destination} from './destination.js' */

/**
 * @typedef {object} Output
 * @property {Destination['write']} write
 * @property {() => Promise<void>} close Ends the writing. A file does not have its name yet.
 * @property {() => Promise<void>} commit Closes it if need be, and gives a file its name.
 * @property {() => void} discard Does nothing after a commit.
 * @property {boolean} isTerminal
 */

/** zlib works on another thread. @param {Destination} destination */
function gzipInto(destination) {
  /** @type {Buffer[]} */
  const made = [];
  const gzip = createGzip({chunkSize: 1 << 18}).on('data', (chunk) => made.push(chunk));
  const passOn = () => destination.write(Buffer.concat(made.splice(0)));
  return {
    /** @param {Uint8Array} bytes */
    write: (bytes) => new Promise((resolve) => gzip.write(bytes, resolve)).then(passOn),
    end: () => finished(gzip.end()).then(passOn),
  };
}

/** @param {string} [name] Standard output if absent or `-`. @param {{isBinary?: boolean}} [content] @returns {Output} */
export function openOutput(name = '-', {isBinary = false} = {}) {
  const destination = openDestination(name);
  const {isTerminal, discard} = destination;
  if (isTerminal && (isBinary || common.gzip)) {
    discard();
    throw new UsageError('the output is binary: name a file, or redirect standard output');
  }
  const gzip = common.gzip ? gzipInto(destination) : undefined;
  /** @type {Promise<void> | undefined} */
  let closing;
  const close = () => (closing ??= Promise.resolve(gzip?.end()).then(destination.close));
  async function commit() {
    await close();
    destination.commit();
    if (!gzip && /\.gz$/i.test(name)) printHint(`${name} is not compressed; add --gzip for that`);
  }
  return {write: (gzip ?? destination).write, close, commit, discard, isTerminal};
}

/** Text that is a command's whole output. Unlike `console.log`, it fails if the write does. @param {string} text */
export async function printOutput(text) {
  const output = openOutput();
  await output.write(Buffer.from(text));
  await output.commit();
}

/**
 * Whether writing an output of this name would destroy the file.
 * @param {string | undefined} outputName @param {string | number} file A path or a descriptor.
 */
export function wouldReplace(outputName = '-', file) {
  if (outputName === '-' || !isSameFile(outputName, file)) return false;
  return typeof targetOf(outputName) === 'string';
}

/** Files of one folder, which appear together or not at all. Each is written before the next is opened. */
export class OutputFolder {
  /** @type {Output[]} */
  #outputs = [];
  /** The outermost folder that had to be made for it. @type {string | undefined} */
  #firstMade;
  #path;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.#path = path.resolve(name);
    this.#firstMade = naming('write', name, () => fs.mkdirSync(this.#path, {recursive: true}));
  }

  /** @param {string} fileName */
  async open(fileName) {
    await this.#outputs.at(-1)?.close();
    const output = openOutput(path.join(this.#path, common.gzip ? `${fileName}.gz` : fileName));
    this.#outputs.push(output);
    return output;
  }

  async commit() {
    await this.#outputs.at(-1)?.close();
    // From here on nothing waits for the event loop, so Ctrl-C cannot come between two files.
    for (const output of this.#outputs) await output.commit();
    this.#firstMade = undefined;
  }

  /** Does nothing after a commit. */
  discard() {
    for (const output of this.#outputs) output.discard();
    for (let folder = this.#path; this.#firstMade && folder.startsWith(this.#firstMade);) {
      if (fs.readdirSync(folder).length) return;
      fs.rmdirSync(folder);
      folder = path.dirname(folder);
    }
  }
}
