// Swaps the converter of one version folder. Our worker is the first file in and the last out, so whether the folder
// has been changed can be told from that file alone, even after an interruption or a rebuild of the UI.
import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {DIALECT_GLOBAL} from '../core/dialects.js';
import {naming} from '../node/io-error.js';
import {MANIFEST, read, WASM, WORKER} from './build.js';
import {hashesIn, integrityOf, withHashes} from './manifest.js';

const FILES = [WORKER, WASM, MANIFEST];
const STAMP = `\nself.${DIALECT_GLOBAL} = `;

/** @param {string} name */
const ours = (name) => read(fileURLToPath(new URL(`../../dist/${name}`, import.meta.url)));

/** @param {string} folder @param {string} name */
const originalOf = (folder, name) => path.join(folder, `${name}.original`);

/** @param {string} folder */
const isInstalled = (folder) => read(path.join(folder, WORKER)).includes(STAMP);

/**
 * A server never sees half a file, and whatever the old one was linked to stays as it is.
 * @param {string} folder @param {string} name @param {Uint8Array} bytes
 */
function replace(folder, name, bytes) {
  const file = path.join(folder, name);
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    naming('write', file, () => {
      fs.writeFileSync(temporary, bytes);
      fs.chmodSync(temporary, fs.statSync(file).mode);
      fs.renameSync(temporary, file);
    });
  } finally {
    fs.rmSync(temporary, {force: true});
  }
}

/** @param {string} folder @param {Record<string, string>} hashes */
function setHashes(folder, hashes) {
  replace(folder, MANIFEST, withHashes(read(path.join(folder, MANIFEST)), hashes));
}

/** @param {string} folder */
function removeOriginals(folder) {
  for (const name of FILES) fs.rmSync(originalOf(folder, name), {force: true});
}

/** @param {string} folder @param {import('../core/dialects.js').Dialect} dialect */
export function install(folder, dialect) {
  const worker = Buffer.concat([ours(WORKER), Buffer.from(`${STAMP}'${dialect}';\n`)]);
  const wasm = ours(WASM);
  if (!isInstalled(folder)) {
    removeOriginals(folder);
    for (const name of FILES) {
      const original = originalOf(folder, name);
      naming('write', original, () => fs.copyFileSync(path.join(folder, name), original));
    }
  }
  replace(folder, WORKER, worker);
  replace(folder, WASM, wasm);
  setHashes(folder, {[WORKER]: integrityOf(worker), [WASM]: integrityOf(wasm)});
}

/** @param {string} folder @returns {boolean} Whether there was anything to undo. */
export function uninstall(folder) {
  const wasInstalled = isInstalled(folder);
  if (wasInstalled) {
    const [worker, wasm, manifest] = FILES.map((name) => read(originalOf(folder, name)));
    // Only our two hashes go back: the host may have changed other files since.
    const hashes = hashesIn(manifest);
    setHashes(folder, {[WORKER]: hashes[WORKER], [WASM]: hashes[WASM]});
    replace(folder, WASM, wasm);
    replace(folder, WORKER, worker);
  }
  removeOriginals(folder);
  return wasInstalled;
}

/** Files that a web server may send in place of the ones that we change. @param {string} folder */
export const compressedCopies = (folder) =>
  FILES.flatMap((name) => ['gz', 'br', 'zst'].map((suffix) => path.join(folder, `${name}.${suffix}`))).filter((file) =>
    fs.existsSync(file),
  );
