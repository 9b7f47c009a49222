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

/** @type {Output} */
const standardOutput = {
  write: (bytes) =>
    new Promise((resolve, reject) => {
      process.stdout.write(bytes, (error) => (error ? reject(ioError('write', 'standard output', error)) : resolve()));
    }),
  commit() {},
  discard() {},
};

/** The file that a write to `name` would reach, even through a link to one that does not exist yet. @param {string} name @returns {string} */
function throughLinks(name) {
  if (!fs.lstatSync(name, {throwIfNoEntry: false})?.isSymbolicLink()) return name;
  return throughLinks(path.resolve(fs.realpathSync(path.dirname(name)), fs.readlinkSync(name)));
}

/** @param {string} name @returns {Output} */
function fileOutput(name) {
  const existing = fs.statSync(name, {throwIfNoEntry: false});
  // A device or a pipe cannot be replaced, and has nothing to lose.
  const isReplaced = !existing || existing.isFile();
  const target = isReplaced ? throughLinks(name) : name;
  const written = isReplaced ? path.join(path.dirname(target), `.traceconv-${crypto.randomUUID()}.tmp`) : name;
  if (existing) fs.accessSync(name, fs.constants.W_OK);
  const fd = fs.openSync(written, isReplaced ? 'wx' : 'w', existing?.mode);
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
        if (existing && isReplaced) fs.fchmodSync(fd, existing.mode);
        close();
        if (isReplaced) fs.renameSync(written, target);
      }),
    discard() {
      close();
      if (isReplaced) fs.rmSync(written, {force: true});
    },
  };
}

/**
 * A regular file is written under a temporary name and renamed on commit, so a failure never harms an existing one.
 * @param {string} [name] Standard output if absent or `-`.
 */
export const openOutput = (name = '-') =>
  name === '-' ? standardOutput : naming('write', name, () => fileOutput(name));
