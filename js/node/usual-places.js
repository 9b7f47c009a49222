// Where systems and builds leave their symbols and maps. Each function gives those that exist.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {statOf} from './file-identity.js';

const GRADLE_BUILD = 'app/build';

export function usualSymbolPaths() {
  const {ANDROID_PRODUCT_OUT} = process.env;
  return [
    '/usr/lib/debug',
    path.join(os.homedir(), '.debug'),
    ...(ANDROID_PRODUCT_OUT ? [path.join(ANDROID_PRODUCT_OUT, 'symbols')] : []),
    path.join(GRADLE_BUILD, 'intermediates/cmake'),
    path.join(GRADLE_BUILD, 'intermediates/merged_native_libs'),
    '.build-id',
  ].filter((folder) => statOf(folder));
}

/** One for each variant of a Gradle build. */
export function usualMaps() {
  const folder = path.join(GRADLE_BUILD, 'outputs/mapping');
  const variants = statOf(folder)?.isDirectory() ? fs.readdirSync(folder).sort() : [];
  return variants.map((variant) => path.join(folder, variant, 'mapping.txt')).filter((map) => statOf(map));
}
