// The kinds of place that take a command's bytes: a file, a device or pipe, and one of the process's descriptors.
import fs from 'node:fs';
import path from 'node:path';
import tty from 'node:tty';
import {ioError, naming} from '../node/io-error.js';
import {targetOf} from './paths.js';

/**
 * @typedef {object} Destination
 * @property {(bytes: Uint8Array) => void | Promise<void>} write The bytes may be reused once it has finished.
 * @property {() => void} close Ends the writing. A file does not have its name yet.
 * @property {() => void} commit After `close`.
 * @property {() => void} discard Does nothing after a commit.
 * @property {boolean} isTerminal
 */

const NOTHING_TO_END = {close() {}, commit() {}, discard() {}};

/** @param {import('node:stream').Writable} stream @param {string} name @returns {Destination['write']} */
function writerOf(stream, name) {
  // A failed write also reaches its callback. A failure to open reaches it only as "destroyed".
  if (!stream.listenerCount('error')) stream.on('error', () => {});
  /** @param {Error} error */
  const failure = (error) => ioError('write', name, stream.errored ?? error);
  return (bytes) =>
    new Promise((resolve, reject) => stream.write(bytes, (error) => (error ? reject(failure(error)) : resolve())));
}

/** @param {number} fd */
function streamOf(fd) {
  if (fd === 1) return process.stdout;
  return fd === 2 ? process.stderr : fs.createWriteStream('', {fd, autoClose: false});
}

/** Written where the shell left it, so that `>>` appends. @param {number} fd @param {string} name @returns {Destination} */
function descriptor(fd, name) {
  // Node's own stream for a file overlooks a write that a full disk cut short.
  const write = fs.fstatSync(fd).isFile()
    ? (/** @type {Uint8Array} */ bytes) => naming('write', name, () => fs.writeFileSync(fd, bytes))
    : writerOf(streamOf(fd), name);
  return {...NOTHING_TO_END, write, isTerminal: tty.isatty(fd)};
}

/**
 * A device or a pipe cannot be replaced, and may keep a write waiting, which must not hold up Ctrl-C. So may the
 * opening of a pipe.
 * @param {string} name @param {fs.Stats} stats @returns {Destination}
 */
function device(name, stats) {
  const fd = stats.isCharacterDevice() ? fs.openSync(name, 'w') : undefined;
  const stream = fs.createWriteStream(name, {fd});
  const close = () => void stream.destroy();
  const isTerminal = fd !== undefined && tty.isatty(fd);
  return {...NOTHING_TO_END, write: writerOf(stream, name), close, discard: close, isTerminal};
}

/**
 * Written under a temporary name and renamed on commit, so a failure never harms an existing file.
 * @param {string} target @param {string} name @param {fs.Stats} [existing] @returns {Destination}
 */
function regularFile(target, name, existing) {
  const written = path.join(path.dirname(target), `.traceconv-${crypto.randomUUID()}.tmp`);
  let fd = fs.openSync(written, 'wx', existing?.mode);
  function close() {
    const open = fd;
    // A write that comes after a cancel must fail, and not reach the next file that gets this number.
    fd = -1;
    if (open >= 0) fs.closeSync(open);
  }
  return {
    write: (bytes) => naming('write', name, () => fs.writeFileSync(fd, bytes)),
    close: () =>
      naming('write', name, () => {
        if (existing && fd >= 0) fs.fchmodSync(fd, existing.mode);
        close();
      }),
    commit: () => naming('write', name, () => fs.renameSync(written, target)),
    discard() {
      close();
      fs.rmSync(written, {force: true});
    },
    isTerminal: false,
  };
}

/** @param {string} name Standard output if `-`. @returns {Destination} */
export function openDestination(name) {
  if (name === '-') return descriptor(1, 'standard output');
  return naming('write', name, () => {
    const target = targetOf(name);
    if (typeof target === 'number') return descriptor(target, name);
    const existing = fs.statSync(name, {throwIfNoEntry: false});
    if (existing?.isDirectory()) throw new Error('it is a directory');
    if (existing) fs.accessSync(name, fs.constants.W_OK);
    return existing && !existing.isFile() ? device(name, existing) : regularFile(target, name, existing);
  });
}
