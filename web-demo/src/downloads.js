import {convert} from 'traceconv-wasm';
import {chosenCut} from './cut.js';
import {byId, download} from './dom.js';
import {formatBytes} from './format.js';
import {runTask} from './tasks.js';

/** @param {File} trace @param {'json' | 'systrace'} format */
function downloadAs(trace, format) {
  const cut = chosenCut();
  if (!cut) return;
  const flavor = format === 'json' && byId('portable').checked ? 'portable' : undefined;
  const name = `${trace.name.replace(/(?<=.)(\.[a-z-]+)?(\.(gz|zip|zst))?$/i, '')}.${format}`;
  runTask(`Converting to ${name}`, trace, async (controls) => {
    const {stream, report} = convert(trace, {format, flavor, ...cut, ...controls});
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
    download(blob, name);
    const {outputBytes, notes, warnings} = await report;
    return {text: `Downloaded: ${name}, ${formatBytes(outputBytes)}`, notes, warnings};
  });
}

/** @param {File} trace */
export function offerDownloads(trace) {
  byId('download-json').onclick = () => downloadAs(trace, 'json');
  byId('download-systrace').onclick = () => downloadAs(trace, 'systrace');
}
