// What a name on the command line leads to.
import fs from 'node:fs';
import path from 'node:path';

const DESCRIPTOR_FOLDER = '/dev/fd';
/** As in Linux. Past it, the system itself reports the loop. */
const MAX_LINKS = 40;

/** Such as /proc/123/fd/1 on Linux. @param {string} name With no link in its folder's path. */
const isDescriptor = (name) =>
  /^\d+$/.test(path.basename(name)) &&
  fs.existsSync(DESCRIPTOR_FOLDER) &&
  path.dirname(name) === fs.realpathSync(DESCRIPTOR_FOLDER);

/**
 * One of the process's own descriptors, as for /dev/stdout; or else the file that a write would reach, even through a
 * link to one that does not exist yet.
 * @param {string} name
 * @returns {number | string}
 */
export function targetOf(name) {
  for (let links = 0; links < MAX_LINKS && fs.existsSync(path.dirname(name)); links++) {
    const folder = fs.realpathSync.native(path.dirname(name));
    if (isDescriptor(path.join(folder, path.basename(name)))) return Number(path.basename(name));
    if (!fs.lstatSync(name, {throwIfNoEntry: false})?.isSymbolicLink()) break;
    name = path.resolve(folder, fs.readlinkSync(name));
  }
  return name;
}
