// Helper Workers run this same script, and know what they are by their name.
import {serveTasks} from '../core/helpers.js';
import {newWorker} from '../core/new-worker.js';
import {GLUES} from './glues.js';

/** @param {string} module */
const helperName = (module) => `${module}-helper`;

const glue = Object.entries(GLUES).find(([module]) => self.name === helperName(module))?.[1];

export const isTaskHelper = Boolean(glue);

export function serveAsTaskHelper() {
  const handle = serveTasks(glue ?? GLUES.traceconv, (message, transfer) => postMessage(message, {transfer}));
  self.onmessage = ({data}) => handle(data);
  // Some pages cannot pass a compiled module on.
  self.onmessageerror = () => postMessage({error: 'its message could not be read'});
}

/** @param {import('../core/types.js').ModuleName} module @returns {import('../core/helpers.js').StartHelper} */
export const helperStarter = (module) => (onMessage, onError) => {
  const worker = newWorker(self.location.href, {name: helperName(module)});
  worker.onmessage = ({data}) => onMessage(data);
  worker.onerror = (event) => {
    event.preventDefault();
    onError(event.message ?? 'it could not be loaded');
  };
  return {post: (message, transfer) => worker.postMessage(message, transfer), terminate: () => worker.terminate()};
};
