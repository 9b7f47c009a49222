// Job statuses and errors, as the page wants them. A page throws on any kind of message that it does not know.
import {messageOf} from '../core/error.js';

/** @param {string} name */
export const openJob = (name) => postMessage({kind: 'updateJobStatus', name, status: 'InProgress'});

/** @param {string} name */
export const closeJob = (name) => postMessage({kind: 'updateJobStatus', name, status: 'NotRunning'});

/** @param {string} status @param {number} progress */
export const postStatus = (status, progress) => postMessage({kind: 'updateStatus', status, progress});

/** @param {unknown} error @param {'ERROR' | 'PROMISE_REJ'} errType */
export function postError(error, errType) {
  postMessage({kind: 'error', error: {errType, message: messageOf(error), stack: []}});
}
