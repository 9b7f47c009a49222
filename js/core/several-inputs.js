// Several inputs reach the core as one TAR stream, which is also how the Perfetto UI sends them.
import {TraceconvError} from './error.js';
import {bytesOf, isBlob, isBytes} from './kinds.js';
import {chunksOf, chunkSource} from './sources.js';
import {tarChunks} from './tar-writer.js';

/** @import {TarMember} from './tar-writer.js' */
/** @import {Inputs, OneInput} from './types.js' */

/** @typedef {(path: string | URL) => TarMember} OpenPath */

const SLICE_BYTES = 4 << 20;

/** @param {Blob} blob */
async function* slicesOf(blob) {
  for (let start = 0; start < blob.size; start += SLICE_BYTES) {
    yield new Uint8Array(await blob.slice(start, start + SLICE_BYTES).arrayBuffer());
  }
}

/** @param {OneInput} input @param {number} index @param {OpenPath} [openPath] @returns {TarMember} */
function memberOf(input, index, openPath) {
  const name = `input ${index + 1}`;
  if (isBytes(input)) return {name, size: input.byteLength, read: () => [bytesOf(input)]};
  if (isBlob(input))
    return {name: /** @type {File} */ (input).name || name, size: input.size, read: () => slicesOf(input)};
  if (openPath && (typeof input === 'string' || input instanceof URL)) return openPath(input);
  throw new TraceconvError('BAD_OPTION', 'each of several inputs must be a path (in Node), a Blob or bytes');
}

/**
 * The members, under names of their own: a second `a.json` becomes `a.json (2)`.
 * @param {Inputs} inputs @param {OpenPath} [openPath]
 */
export function membersOf(inputs, openPath) {
  if (!inputs.length) throw new TraceconvError('BAD_OPTION', 'there is no input');
  /** @type {Map<string, number>} */
  const uses = new Map();
  return inputs.map((input, index) => {
    const member =
      'data' in Object(input)
        ? namedMember(/** @type {any} */ (input), openPath)
        : memberOf(/** @type {OneInput} */ (input), index, openPath);
    const use = (uses.get(member.name) ?? 0) + 1;
    uses.set(member.name, use);
    return use > 1 ? {...member, name: `${member.name} (${use})`} : member;
  });
}

/** @param {{name: string, data: OneInput}} input @param {OpenPath} [openPath] */
const namedMember = ({name, data}, openPath) => ({...memberOf(data, 0, openPath), name});

/** The size leaves out the headers, which is exact enough for progress. @param {Inputs} inputs @param {OpenPath} [openPath] */
export function tarOf(inputs, openPath) {
  const members = membersOf(inputs, openPath);
  return {chunks: tarChunks(members), size: members.reduce((sum, {size}) => sum + size, 0)};
}

/** @param {Inputs} inputs @param {OpenPath} [openPath] @returns {import('./types.js').Source} */
export function severalSource(inputs, openPath) {
  const {chunks, size} = tarOf(inputs, openPath);
  const {next, close} = chunksOf(chunks);
  return chunkSource(next, {close, size});
}
