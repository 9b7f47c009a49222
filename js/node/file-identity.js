// Tells whether two names lead to one file.
import fs from 'node:fs';

/**
 * Nothing for a dangling link, a loop of links, or a name that no file can have. The figures are bigints, since a
 * file's number has 64 bits on Windows, and neighbours would round to the same double.
 * @param {string | number} file A path or a descriptor.
 */
export function statOf(file) {
  try {
    return typeof file === 'number' ? fs.fstatSync(file, {bigint: true}) : fs.statSync(file, {bigint: true});
  } catch {
    return undefined;
  }
}

/** The same for all names of one file. @param {fs.BigIntStats} stats */
export const identityOf = ({dev, ino}) => `${dev}:${ino}`;

/** Whether both are one regular file. @param {string | number} first @param {string | number} second */
export function isSameFile(first, second) {
  const [a, b] = [statOf(first), statOf(second)];
  return Boolean(a?.isFile() && b && identityOf(a) === identityOf(b));
}
