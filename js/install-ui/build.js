// Finds and reads the version folders of a built Perfetto UI. Nothing here writes.
import fs from 'node:fs';
import path from 'node:path';
import {dialectOfPage} from '../core/dialects.js';
import {naming} from '../node/io-error.js';
import {hashesIn} from './manifest.js';

export const WORKER = 'traceconv_bundle.js';
export const WASM = 'traceconv.wasm';
export const MANIFEST = 'manifest.json';
const FRONTEND = 'frontend_bundle.js';

/** @param {string} file */
export const read = (file) => naming('read', file, () => fs.readFileSync(file));

/** @param {string} folder */
const hasFrontend = (folder) => fs.existsSync(path.join(folder, FRONTEND));

/** @param {string} folder @param {string} reason */
const refusal = (folder, reason) => new Error(`${folder} is not a built Perfetto UI: ${reason}`);

/** @param {string} folder */
function inspect(folder) {
  const missing = [WORKER, WASM, MANIFEST].find((name) => !fs.existsSync(path.join(folder, name)));
  if (missing) throw refusal(folder, `it has no ${missing}`);
  const manifest = path.join(folder, MANIFEST);
  const hashes = naming('read', manifest, () => hashesIn(fs.readFileSync(manifest)));
  const unlisted = [WORKER, WASM].find((name) => typeof hashes[name] !== 'string');
  if (unlisted) throw refusal(folder, `its ${MANIFEST} has no hash of ${unlisted}`);
  naming('write', folder, () => fs.accessSync(folder, fs.constants.W_OK));
  return {folder, dialect: dialectOfPage(String(read(path.join(folder, FRONTEND))))};
}

/**
 * Throws unless every version folder can be changed. A site has one for each release channel.
 * @param {string} root The UI's root, or one version folder.
 */
export function versionFolders(root) {
  const children = naming('read', root, () => fs.readdirSync(root)).sort();
  const folders = hasFrontend(root) ? [root] : children.map((name) => path.join(root, name)).filter(hasFrontend);
  if (!folders.length) throw refusal(root, `neither it nor a folder in it has a ${FRONTEND}`);
  // A link such as `latest` leads to a folder that is already listed.
  const distinct = new Map(folders.map((folder) => [fs.realpathSync(folder), folder]));
  return [...distinct.values()].map(inspect);
}
