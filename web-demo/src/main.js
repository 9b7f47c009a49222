import {info, TraceconvError} from 'traceconv-wasm';
import {showCut} from './cut.js';
import {acceptFiles, byId} from './dom.js';
import {offerDownloads} from './downloads.js';
import {offerLegacyViewer} from './legacy.js';
import {offerPerfettoUi} from './perfetto-ui.js';
import {findProfiles, showProfiles} from './profiles.js';
import {offerQueries} from './query.js';
import {showSummary} from './summary.js';
import {offerSurvey} from './survey.js';
import {abandonTask, runTask} from './tasks.js';
import {traceOf} from './trace.js';

/** @import {Trace} from './trace.js' */
/** @import {Controls} from './tasks.js' */

const SAMPLE_NAME = 'gallery.pftrace';
const SAMPLE_URL = new URL('../../samples/gallery.pftrace', import.meta.url);

/** Until it succeeds, the page goes on showing the trace before. @param {Trace} trace @param {Controls} controls */
async function show(trace, controls) {
  const summary = await info(trace, controls);
  const profiles = await findProfiles(trace, summary, controls);
  controls.signal.throwIfAborted();
  byId('trace-name').textContent = trace.name;
  byId('trace').hidden = false;
  showSummary(trace, summary);
  showCut(summary);
  showProfiles(trace, summary, profiles);
  offerDownloads(trace);
  offerLegacyViewer(trace);
  offerPerfettoUi(trace);
  offerQueries(trace);
  offerSurvey(trace, summary);
  scrollTo(0, 0);
}

acceptFiles(
  {target: window, zone: byId('opener'), button: byId('choose-trace'), input: byId('trace-file')},
  (files) => {
    const trace = traceOf(files);
    abandonTask();
    runTask(`Reading ${trace.name}`, trace, (controls) =>
      show(trace, controls).catch((error) => {
        if (error instanceof TraceconvError) error.message = `cannot open ${trace.name}: ${error.message}`;
        throw error;
      }),
    );
  },
);

byId('load-sample').onclick = () => {
  abandonTask();
  runTask('Reading the sample', new File([], SAMPLE_NAME), async (controls) => {
    const response = await fetch(SAMPLE_URL, {signal: controls.signal});
    if (!response.ok) throw new Error(`cannot load the sample: HTTP status ${response.status}`);
    await show(new File([await response.blob()], SAMPLE_NAME), controls);
  });
};
