// Job statuses and errors, as the page wants them. A page throws on any kind of message that it does not know.
import {DIALECT_GLOBAL, dialectOfPage} from '../core/dialects.js';
import {messageOf} from '../core/error.js';

/** @import {Dialect} from '../core/dialects.js' */

/** Builds of these versions exist on both sides of a change of dialect. */
const AMBIGUOUS_VERSIONS = [40, 48];

/** From a folder such as v47.0-02b2414d5. NaN outside a Perfetto UI. */
const version = Number(/\/v(\d+)\.\d+-[0-9a-f]+\/[^/]*$/.exec(self.location.pathname)?.[1]);

/** @type {Dialect} */
let dialect = version >= 49 ? 'v49' : version <= 40 ? 'v17' : 'v41';

/** Improves on the guess from the URL. Call it once the whole script has run, and before any job. */
export async function settleDialect() {
  const fixed = Reflect.get(self, DIALECT_GLOBAL);
  if (fixed) dialect = fixed;
  if (fixed || !AMBIGUOUS_VERSIONS.includes(version)) return;
  const response = await fetch('frontend_bundle.js').catch(() => undefined);
  if (response?.ok) dialect = dialectOfPage(await response.text());
}

/** @param {string} name */
export function openJob(name) {
  if (dialect !== 'v49') postMessage({kind: 'updateJobStatus', name, status: 'InProgress'});
}

/** @param {string} name */
export function closeJob(name) {
  postMessage(dialect === 'v49' ? {kind: 'jobCompleted'} : {kind: 'updateJobStatus', name, status: 'NotRunning'});
}

/** @param {string} status @param {number} progress */
export const postStatus = (status, progress) => postMessage({kind: 'updateStatus', status, progress});

/** @param {unknown} error @param {'ERROR' | 'PROMISE_REJ'} errType */
export function postError(error, errType) {
  const message = messageOf(error);
  postMessage({kind: 'error', error: dialect === 'v17' ? message : {errType, message, stack: []}});
}
