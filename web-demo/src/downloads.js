import {convert} from 'traceconv-wasm';
import {chosenCut} from './cut.js';
import {byId, download} from './dom.js';
import {formatBytes} from './format.js';
import {runTask} from './tasks.js';

/** @param {File} trace @param {string} format */
export const outputName = (trace, format) =>
  `${trace.name.replace(/(?<=.)(\.[a-z-]+)?(\.(gz|zip|zst))?$/i, '')}.${format}`;

/** Gives the report, with the output as `blob`. @param {File} trace @param {import('traceconv-wasm').ConvertOptions} options */
export async function convertToBlob(trace, options) {
  const {stream, report} = convert(trace, options);
  // As Blobs, the parts are kept outside the tab's memory.
  /** @type {Blob[]} */
  const parts = [];
  await stream.pipeTo(new WritableStream({write: (chunk) => void parts.push(new Blob([chunk]))}));
  const blob = new Blob(parts);
  // A browser that had no room for a Blob says so only when the Blob is read.
  await blob
    .slice(-1)
    .arrayBuffer()
    .catch((cause) => {
      throw new Error(
        `the browser has no room for ${formatBytes(blob.size)}: convert a part, or use the command line`,
        {cause},
      );
    });
  return {...(await report), blob};
}

/** @param {File} trace @param {'json' | 'systrace' | 'pftrace'} format */
function downloadAs(trace, format) {
  const cut = chosenCut();
  if (!cut) return;
  const flavor = format === 'json' && byId('portable').checked ? 'portable' : undefined;
  const name = outputName(trace, format);
  runTask(`Converting to ${name}`, trace, async (controls) => {
    const {blob, notes, warnings} = await convertToBlob(trace, {format, flavor, ...cut, ...controls});
    download(blob, name);
    return {text: `Downloaded: ${name}, ${formatBytes(blob.size)}`, notes, warnings};
  });
}

/** @param {File} trace */
export function offerDownloads(trace) {
  byId('download-json').onclick = () => downloadAs(trace, 'json');
  byId('download-systrace').onclick = () => downloadAs(trace, 'systrace');
  byId('download-pftrace').onclick = () => downloadAs(trace, 'pftrace');
}
