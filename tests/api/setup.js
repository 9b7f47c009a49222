// What the tests of the API share.
import {createHash} from 'node:crypto';
import {fileURLToPath} from 'node:url';
import {runWasm} from '../support/run.js';
import {longTrace, SAMPLE} from '../support/traces.js';
import {workerAfter} from '../support/worker.js';

/** Its output is several times what may be in flight between a worker and its page. */
export const LONG = longTrace(6e6);

export async function digestInNode(input, mode) {
  const {output} = await runWasm(input, {mode});
  return createHash('sha256').update(output).digest('hex');
}

export const ROUTES = {
  '/in-page.js': fileURLToPath(new URL('in-page.js', import.meta.url)),
  '/sample': {body: SAMPLE},
  '/long': {body: LONG},
  // As on an insecure origin. It says when a Blob other than the trace is read, so a test knows that it spilled.
  '/no-opfs.js': workerAfter(`{
    delete WorkerNavigator.prototype.storage;
    const {slice} = Blob.prototype;
    const channel = new BroadcastChannel('blobs');
    Blob.prototype.slice = function (...range) {
      if (this.size !== ${LONG.length}) channel.postMessage('read');
      return slice.apply(this, range);
    }
  }`),
};
