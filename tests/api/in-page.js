// Helpers that run in a browser's page, beside the package.
import {convert} from '/dist/traceconv.js';

export * from '/dist/traceconv.js';

export const blobAt = async (url) => (await fetch(url)).blob();

export async function digest(body) {
  const hash = await crypto.subtle.digest('SHA-256', await new Response(body).arrayBuffer());
  return [...new Uint8Array(hash)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
}

export async function spillFiles() {
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('traceconv-spill', {create: true});
  return Array.fromAsync(folder.keys());
}

export async function until(condition) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 10));
}

/** A conversion of /long that has spilled, and now waits for its output to be read. */
export async function pausedJob(options) {
  const {stream, report} = convert(await blobAt('/long'), {format: 'systrace', memory: '1M', ...options});
  const reader = stream.getReader();
  const chunks = [(await reader.read()).value];
  async function finish() {
    for (let next; !(next = await reader.read()).done;) chunks.push(next.value);
    return digest(new Blob(chunks));
  }
  return {reader, report, finish};
}
