// What the user has opened: one file, or several that the package puts on one timeline.

/** @typedef {(File | File[]) & {name: string, size: number}} Trace */

/** Only these are taken off a name, since a package's name such as `com.example.app` has dots too. */
const EXTENSIONS =
  /(?<=.)(\.(pftrace|perfetto[-_]trace|perfetto|pb|trace|json|systrace|ctrace|html|txt))?(\.(gz|zip|zst|tar|tgz))*$/i;

/** @param {{name: string}} trace */
const stemOf = ({name}) => name.replace(EXTENSIONS, '');

/** @param {File[]} files @returns {Trace} */
export function traceOf(files) {
  if (files.length === 1) return files[0];
  const size = files.reduce((sum, file) => sum + file.size, 0);
  return Object.assign([...files], {name: `${stemOf(files[0])} and ${files.length - 1} more`, size});
}

/** @param {Trace} trace @param {string[]} parts What tells this output from others. @param {string} extension */
export const outputName = (trace, parts, extension) =>
  [stemOf(trace), ...parts.map((part) => part.match(/[\p{L}\p{N}._-]+/gu)?.join('_') ?? '_'), extension].join('.');

/** A browser reads nothing of a file that has changed since it was chosen. @param {Trace} trace */
export async function findUnreadableFile(trace) {
  for (const file of Array.isArray(trace) ? trace : [trace]) {
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      return file;
    }
  }
}
