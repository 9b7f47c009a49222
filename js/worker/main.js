// The entry of dist/traceconv_bundle.js: queues a page's requests, and answers each in the page's dialect.
import {summaryOf} from '../core/summary.js';
import {isBlobHelper, serveBlobs} from './blob-helper.js';
import {CONVERSIONS} from './conversions.js';
import {closeJob, openJob, postError, postStatus, settleDialect} from './dialect.js';
import {isTaskHelper, serveAsTaskHelper} from './helper.js';
import {compileWasm} from './host.js';
import {PROFILES} from './pprof.js';
import {serveSession} from './session.js';
import {sweepLeftovers} from './storage.js';

/** @import {Report} from '../core/types.js' */

/**
 * @typedef {object} PageJob
 * @property {string} name
 * @property {(onProgress: (progress: import('../core/types.js').Progress) => void) => Promise<Report>} run Posts the results.
 */

/** By the request's kind. Each checks its request, and throws if it is bad. @type {Record<string, (request: any) => PageJob>} */
const REQUESTS = {...CONVERSIONS, ...PROFILES};

/** @param {any} request */
function jobFor(request) {
  if (!Object.hasOwn(REQUESTS, request?.kind)) throw new Error(`Unknown request kind: ${request?.kind}`);
  if (!(request.trace instanceof Blob)) throw new Error('The request has no trace: it must be a Blob');
  return REQUESTS[request.kind](request);
}

/** @param {PageJob} job */
async function runForPage({name, run}) {
  openJob(name);
  try {
    postStatus('Converting trace', 0);
    const report = await run(({fraction}) => postStatus(`Converting trace: ${Math.floor(fraction * 100)}%`, fraction));
    postStatus(['Trace conversion completed', ...summaryOf(report)].join('. '), 1);
  } catch (error) {
    postError(error, 'ERROR');
  } finally {
    closeJob(name);
    // Only now, since waking the browser's storage would cost a small job an eighth of its time.
    void sweepLeftovers();
  }
}

/** @type {Promise<unknown> | undefined} */
let queue;

function servePage() {
  self.onmessage = ({data: request}) => {
    const serve = () => (request?.session ? serveSession(request) : runForPage(jobFor(request)));
    // It compiles while earlier requests run. The job that needs it reports a failure.
    compileWasm(request?.session?.module, request?.session?.wasmUrl).catch(() => {});
    queue = (queue ?? settleDialect().catch(() => {})).then(serve).catch((error) => postError(error, 'ERROR'));
  };

  self.onmessageerror = () => postError('The request could not be read', 'ERROR');
  self.addEventListener('error', (event) => {
    event.preventDefault();
    postError(event.error ?? event.message, 'ERROR');
  });
  self.addEventListener('unhandledrejection', (event) => postError(event.reason, 'PROMISE_REJ'));
}

if (isBlobHelper) serveBlobs();
else if (isTaskHelper) serveAsTaskHelper();
else servePage();
