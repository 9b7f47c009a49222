// Hands the chosen part of the trace to a Perfetto UI in a new tab.
import {openInPerfetto} from 'traceconv-wasm';
import {chosenCut} from './cut.js';
import {byId} from './dom.js';
import {convertToBlob, outputName} from './downloads.js';
import {formatBytes} from './format.js';
import {runTask} from './tasks.js';

/** @param {File} trace */
function openInUi(trace) {
  const cut = chosenCut();
  if (!cut || !byId('ui-url').reportValidity()) return;
  const title = outputName(trace, 'pftrace');
  runTask('Converting for the Perfetto UI', trace, async (controls) => {
    // If the tab cannot be opened, the conversion stops too.
    const stop = new AbortController();
    const signal = AbortSignal.any([controls.signal, stop.signal]);
    const converting = convertToBlob(trace, {format: 'pftrace', ...cut, ...controls, signal});
    const cutTrace = converting.then(({blob}) => blob);
    await openInPerfetto(cutTrace, {url: byId('ui-url').value, title, signal}).finally(() => stop.abort());
    const {outputBytes, notes, warnings} = await converting;
    return {text: `Handed to the Perfetto UI: ${title}, ${formatBytes(outputBytes)}`, notes, warnings};
  });
}

/** @param {File} trace */
export function offerPerfettoUi(trace) {
  byId('open-perfetto').onclick = () => openInUi(trace);
}
