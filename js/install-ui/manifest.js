// A UI's manifest.json lists an integrity hash for each file, and its service worker refuses a file that differs.
import {createHash} from 'node:crypto';

/** @param {Uint8Array} bytes */
export const integrityOf = (bytes) => `sha256-${createHash('sha256').update(bytes).digest('base64')}`;

/** By file name. @param {Uint8Array} manifest @returns {Record<string, string>} */
export const hashesIn = (manifest) => JSON.parse(new TextDecoder().decode(manifest))?.resources ?? {};

/**
 * Changes those hashes and no other byte.
 * @param {Buffer} manifest @param {Record<string, string>} hashes
 */
export function withHashes(manifest, hashes) {
  const text = manifest
    .toString('latin1')
    .replace(/("([^"]*)"\s*:\s*")[^"]*/g, (entry, start, name) =>
      Object.hasOwn(hashes, name) ? start + hashes[name] : entry,
    );
  return Buffer.from(text, 'latin1');
}
