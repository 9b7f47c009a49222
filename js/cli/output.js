// Where a command's bytes go.
import fs from 'node:fs';
import path from 'node:path';
import {ioError, naming} from '../node/io-error.js';

/**
 * @typedef {object} Output
 * @property {(bytes: Uint8Array) => void | Promise<void>} write The bytes may be reused once it has finished.
 * @property {() => void} commit
 * @property {() => void} discard Does nothing after a commit.
 */

/** @param {import('node:stream').Writable} stream @param {string} name @param {() => void} close @returns {Output} */
function streamOutput(stream, name, close) {
  /** A failure to open reaches a later write only as "destroyed". @param {Error} error */
  const failure = (error) => ioError('write', name, stream.errored ?? error);
  return {
    write: (bytes) =>
      new Promise((resolve, reject) => stream.write(bytes, (error) => (error ? reject(failure(error)) : resolve()))),
    commit: close,
    discard: close,
  };
}

/** A device or a pipe cannot be replaced, and may keep a write waiting, which must not hold up Ctrl-C. @param {string} name */
function deviceOutput(name) {
  const stream = fs.createWriteStream(name).on('error', () => {});
  return streamOutput(stream, name, () => stream.destroy());
}

/** The file that a write to `name` would reach, even through a link to one that does not exist yet. @param {string} name @returns {string} */
function throughLinks(name) {
  if (!fs.lstatSync(name, {throwIfNoEntry: false})?.isSymbolicLink()) return name;
  return throughLinks(path.resolve(fs.realpathSync(path.dirname(name)), fs.readlinkSync(name)));
}

/** @param {string} name @returns {Output} */
function fileOutput(name) {
  const existing = fs.statSync(name, {throwIfNoEntry: false});
  if (existing?.isDirectory()) throw new Error('it is a directory');
  if (existing) fs.accessSync(name, fs.constants.W_OK);
  if (existing && !existing.isFile()) return deviceOutput(name);
  const target = throughLinks(name);
  const written = path.join(path.dirname(target), `.traceconv-${crypto.randomUUID()}.tmp`);
  const fd = fs.openSync(written, 'wx', existing?.mode);
  let isOpen = true;
  const close = () => {
    if (!isOpen) return;
    isOpen = false;
    fs.closeSync(fd);
  };
  return {
    write: (bytes) => naming('write', name, () => fs.writeFileSync(fd, bytes)),
    commit: () =>
      naming('write', name, () => {
        if (existing) fs.fchmodSync(fd, existing.mode);
        close();
        fs.renameSync(written, target);
      }),
    discard() {
      close();
      fs.rmSync(written, {force: true});
    },
  };
}

/**
 * A regular file is written under a temporary name and renamed on commit, so a failure never harms an existing one.
 * @param {string} [name] Standard output if absent or `-`.
 */
export const openOutput = (name = '-') =>
  name === '-'
    ? streamOutput(process.stdout, 'standard output', () => {})
    : naming('write', name, () => fileOutput(name));
