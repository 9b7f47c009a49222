// Serves our own client, which opts in with the request's `session` field. All of it passes through that field's port.
import {messageOf, TraceconvError} from '../core/error.js';
import {finishJob, unlessAborted} from '../core/job.js';
import {Mailbox} from '../core/mailbox.js';
import {chunkSource} from '../core/sources.js';
import {startJob} from './host.js';
import {sweepLeftovers} from './storage.js';

/** @import {JobOptions, ModuleName} from '../core/types.js' */

/** How many chunks of output may be on their way before the job waits for the client. */
const CHUNKS_IN_FLIGHT = 4;

/**
 * @param {object} request
 * @param {Blob} [request.trace] Without it, the client is asked for each chunk.
 * @param {{port: MessagePort, options: JobOptions, module?: ModuleName, wasmUrl?: string, symbolsWasmUrl?: string}} request.session
 */
export async function serveSession({trace, session: {port, options, module, wasmUrl, symbolsWasmUrl}}) {
  const stop = new AbortController();
  const answers = new Mailbox();
  const credits = new Mailbox();
  for (let count = 0; count < CHUNKS_IN_FLIGHT; count++) credits.put(true);
  port.onmessage = ({data}) => {
    if (data.kind === 'cancel') stop.abort();
    if (data.kind === 'taken') credits.put(true);
    if (data.kind === 'answer') answers.put(data.bytes);
  };
  /** @param {object} message */
  const request = (message) => {
    port.postMessage(message);
    return answers.take();
  };

  const job = startJob(trace ?? chunkSource(() => request({kind: 'read'})), options, {
    module,
    wasmUrl,
    symbolsWasmUrl,
    signal: stop.signal,
    ask: (question) => request({kind: 'ask', question}),
    onProgress: (progress) => port.postMessage({kind: 'progress', progress}),
  });
  const sweeping = sweepLeftovers();
  let last;
  try {
    const report = await finishJob(job, async (event) => {
      if (event.kind !== 'output') return port.postMessage(event);
      await unlessAborted(credits.take(), stop.signal);
      const bytes = event.bytes.slice();
      port.postMessage({kind: 'output', bytes}, [bytes.buffer]);
    });
    last = {kind: 'done', report};
  } catch (error) {
    const {code, offset} =
      error instanceof TraceconvError ? error : {code: stop.signal.aborted ? 'CANCELLED' : 'IO', offset: undefined};
    last = {kind: 'failed', code, offset, message: messageOf(error)};
  }
  // The client ends this worker on the last message.
  await sweeping;
  port.postMessage(last);
  port.close();
}
