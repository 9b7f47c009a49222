// Helper Workers run this same script, and know what they are by their name.
import glue from '#glue';
import {serveTasks} from '../core/helpers.js';
import {newWorker} from '../core/new-worker.js';

const HELPER_NAME = 'traceconv-helper';

export const isTaskHelper = self.name === HELPER_NAME;

export function serveAsTaskHelper() {
  const handle = serveTasks(glue, (message, transfer) => postMessage(message, {transfer}));
  self.onmessage = ({data}) => handle(data);
  // Some pages cannot pass a compiled module on.
  self.onmessageerror = () => postMessage({error: 'its message could not be read'});
}

/** @type {import('../core/helpers.js').StartHelper} */
export function startHelper(onMessage, onError) {
  const worker = newWorker(self.location.href, {name: HELPER_NAME});
  worker.onmessage = ({data}) => onMessage(data);
  worker.onerror = (event) => {
    event.preventDefault();
    onError(event.message ?? 'it could not be loaded');
  };
  return {post: (message, transfer) => worker.postMessage(message, transfer), terminate: () => worker.terminate()};
}
