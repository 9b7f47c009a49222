import {convert} from 'traceconv-wasm';
import {chosenCut} from './cut.js';
import {byId, download} from './dom.js';
import {formatBytes} from './format.js';
import {remarksOf} from './message.js';
import {symbolOptions} from './symbol-files.js';
import {runTask} from './tasks.js';
import {outputName} from './trace.js';

/** @import {Trace} from './trace.js' */

/** Gives the report, with the output as `blob`. @param {Trace} trace @param {import('traceconv-wasm').ConvertOptions} options */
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

/** @param {Trace} trace @param {'json' | 'systrace' | 'pftrace' | 'firefox'} format */
function downloadAs(trace, format) {
  const cut = chosenCut();
  if (!cut) return;
  const flavor = format === 'json' && byId('portable').checked ? 'portable' : undefined;
  const name = outputName(
    trace,
    [...cut.nameParts, ...(flavor ? [flavor] : [])],
    format === 'firefox' ? 'firefox.json' : format,
  );
  runTask(`Converting to ${name}`, trace, async (controls) => {
    const symbols = format === 'firefox' && symbolOptions();
    const options = /** @type {const} */ ({format, flavor, ...symbols, ...cut.options, ...controls});
    const report = await convertToBlob(trace, options).catch(cut.explainError);
    download(report.blob, name);
    return {text: `Downloaded: ${name}, ${formatBytes(report.blob.size)}${cut.only}`, ...remarksOf(report)};
  });
}

/** @param {Trace} trace */
export function offerDownloads(trace) {
  byId('portable').checked = false;
  for (const format of /** @type {const} */ (['json', 'systrace', 'pftrace', 'firefox'])) {
    byId(`download-${format}`).onclick = () => downloadAs(trace, format);
  }
}
