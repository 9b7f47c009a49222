// Small stand-ins for a built Perfetto UI, one for each dialect.
import {createHash} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

// As in the real pages, a kind or a shape that the page does not know is an exception.
const CASES = {
  v17: `case 'updateJobStatus': return note(data.status, data.status === 'NotRunning');
        case 'error': return note('error: ' + data.error.trim());`,
  v41: `case 'updateJobStatus': return note(data.status, data.status === 'NotRunning');
        case 'error': return note(data.error.errType.toLowerCase() + ': ' + data.error.message);`,
  v49: `case 'jobCompleted': return note('completed', true);
        case 'error': return note(data.error.errType.toLowerCase() + ': ' + data.error.message);`,
};

/** A script that defines `convert(blob)`, which gives what the page understood of the worker's messages. */
const frontendOf = (dialect) => `
  const root = new URL('.', document.currentScript.src);
  window.convert = (trace) => new Promise((resolve, reject) => {
    const notes = [];
    const note = (text, isLast) => notes.push(text) && isLast && resolve(notes);
    const handle = (data) => {
      switch (data.kind) {
        case 'updateStatus': return;
        case 'downloadFile': return note(data.name);
        ${CASES[dialect]}
        default: throw new Error('Unhandled message ' + data.kind);
      }
    };
    const worker = new Worker(root + 'traceconv_bundle.js');
    worker.onmessage = ({data}) => Promise.resolve(data).then(handle).catch(reject);
    worker.postMessage({kind: 'ConvertTraceAndDownload', trace, format: 'json'});
  });`;

export const integrityOf = (bytes) => `sha256-${createHash('sha256').update(bytes).digest('base64')}`;

/** Writes a version folder, and gives its path. */
export function writeUi(root, version, dialect) {
  const files = {
    'index.html': '<!doctype html><script src="frontend_bundle.js"></script>',
    'frontend_bundle.js': frontendOf(dialect),
    'traceconv_bundle.js': `// The worker of ${version}`,
    'traceconv.wasm': `\0asm of ${version}`,
  };
  const resources = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, integrityOf(text)]));
  const folder = path.join(root, version);
  fs.mkdirSync(folder, {recursive: true});
  for (const [name, text] of Object.entries({...files, 'manifest.json': JSON.stringify({resources}, null, 2)})) {
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}
