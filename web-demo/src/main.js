import {info} from 'traceconv-wasm';
import {showCut} from './cut.js';
import {acceptFiles, byId} from './dom.js';
import {offerDownloads} from './downloads.js';
import {offerLegacyViewer} from './legacy.js';
import {offerPerfettoUi} from './perfetto-ui.js';
import {findProfiles, showProfiles} from './profiles.js';
import {offerQueries} from './query.js';
import {showSummary} from './summary.js';
import {abandonTask, runTask} from './tasks.js';

/** @import {Controls} from './tasks.js' */

const SAMPLE_URL = new URL('../../samples/gallery.pftrace', import.meta.url);

/** Until it succeeds, the page goes on showing the trace before. @param {File} trace @param {Controls} controls */
async function show(trace, controls) {
  const summary = await info(trace, controls);
  const profiles = await findProfiles(trace, summary, controls);
  byId('trace-name').textContent = trace.name;
  byId('trace').hidden = false;
  showSummary(summary);
  showCut(summary);
  showProfiles(trace, summary, profiles);
  offerDownloads(trace);
  offerLegacyViewer(trace);
  offerPerfettoUi(trace);
  offerQueries(trace);
}

acceptFiles(
  {target: window, zone: byId('opener'), button: byId('choose-trace'), input: byId('trace-file')},
  (files) => {
    const [trace] = files;
    abandonTask();
    runTask(`Reading ${trace.name}`, trace, async (controls) => {
      await show(trace, controls);
      if (files.length > 1) return {text: `One trace at a time: this is ${trace.name}`};
    });
  },
);

byId('load-sample').onclick = () => {
  abandonTask();
  runTask('Reading the sample', new Blob(), async (controls) => {
    const response = await fetch(SAMPLE_URL, {signal: controls.signal});
    if (!response.ok) throw new Error(`cannot load the sample: HTTP status ${response.status}`);
    await show(new File([await response.blob()], 'gallery.pftrace'), controls);
  });
};
