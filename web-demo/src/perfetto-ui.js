// Hands the chosen part of the trace to a Perfetto UI in a new tab.
import {openInPerfetto} from 'traceconv-wasm';
import {chosenCut} from './cut.js';
import {byId} from './dom.js';
import {convertToBlob} from './downloads.js';
import {formatBytes} from './format.js';
import {remarksOf} from './message.js';
import {runTask} from './tasks.js';
import {outputName} from './trace.js';

/** @import {Trace} from './trace.js' */

/** @param {Trace} trace */
function openInUi(trace) {
  const cut = chosenCut();
  if (!cut || !byId('ui-url').reportValidity()) return;
  const title = outputName(trace, cut.nameParts, 'pftrace');
  runTask('Converting for the Perfetto UI', trace, async (controls) => {
    // If the tab cannot be opened, the conversion stops too.
    const stop = new AbortController();
    const signal = AbortSignal.any([controls.signal, stop.signal]);
    const converting = convertToBlob(trace, {format: 'pftrace', ...cut.options, ...controls, signal}).catch(
      cut.explainError,
    );
    const cutTrace = converting.then(({blob}) => blob);
    await openInPerfetto(cutTrace, {url: byId('ui-url').value, title, signal}).finally(() => stop.abort());
    const report = await converting;
    return {
      text: `Handed to the Perfetto UI: ${title}, ${formatBytes(report.outputBytes)}${cut.only}`,
      ...remarksOf(report),
    };
  });
}

/** @param {Trace} trace */
export function offerPerfettoUi(trace) {
  byId('open-perfetto').onclick = () => openInUi(trace);
}
