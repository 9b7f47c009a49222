// Makes a Trace Event JSON file of any size, shaped like Chrome's: threads written in interleaved chunks, with nested
// slices, instants, flows, async slices and counters. The same size gives the same bytes.
//   node bench/json-events.js MEGABYTES OUT
import fs from 'node:fs';
import {fileURLToPath} from 'node:url';

const PROCESSES = ['Browser', 'GPU Process', 'Renderer', 'Network Service'];
const THREADS = ['Main', 'IO', 'Compositor', 'Worker'];
const CATEGORIES = ['toplevel', 'ipc,mojom', 'gpu', 'blink,devtools.timeline', 'net', 'cc', 'v8.execute'];
const CLASSES = ['ThreadController', 'LayerTreeHost', 'Document', 'Socket', 'Scheduler', 'Heap', 'ImageDecoder'];
const METHODS = ['RunTask', 'UpdateLayers', 'Commit', 'Flush', 'DidReceiveData', 'Dispatch', 'PrepareTiles'];
const TASKS_PER_CHUNK = 100;

/** @param {string} file @param {number} bytes */
export function writeJsonEvents(file, bytes) {
  let seed = 1;
  const below = (/** @type {number} */ limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  const pick = (/** @type {string[]} */ items) => items[below(items.length)];
  const threads = PROCESSES.flatMap((process, index) =>
    THREADS.map((name, number) => ({
      process,
      name,
      pid: 1000 + index * 100,
      tid: 1000 + index * 100 + number,
      ns: 36e11,
    })),
  );
  let lastId = 0;

  /** @param {(typeof threads)[number]} thread */
  function task(thread) {
    const {pid, tid, ns} = thread;
    const length = 20_000 + below(200_000);
    thread.ns += length + below(50_000);
    const named = () => `"cat":"${pick(CATEGORIES)}","name":"${pick(CLASSES)}::${pick(METHODS)}"`;
    /** @param {string} phase @param {number} share @param {string} rest */
    const event = (phase, share, rest) => {
      const at = ns + Math.floor(length * share);
      return `{"pid":${pid},"tid":${tid},"ts":${at / 1000},"ph":"${phase}",${rest},"tts":${Math.floor(at / 4000)}},\n`;
    };
    const lasting = (/** @type {number} */ share) =>
      `"dur":${Math.floor(length * share) / 1000},"tdur":${Math.floor((length * share) / 4000)}`;
    const source = `"src_file":"../../base/task/${pick(CLASSES)}.cc","src_func":"${pick(METHODS)}"`;
    const [inner, flow] = [named(), `"cat":"toplevel.flow","name":"PostTask","args":{},"id":"0x`];
    const request = `"cat":"net","name":"Request","id2":{"local":"0x${(++lastId).toString(16)}"}`;
    return [
      event('X', 0, `${named()},${lasting(1)},"args":{${source}}`),
      lastId > 1 ? event('f', 0, `${flow}${(lastId - 1).toString(16)}","bp":"e"`) : '',
      event('X', 0.1, `${named()},${lasting(0.3)},"args":{"data":{"frame":${below(1e6)},"isMainFrame":true}}`),
      event('X', 0.2, `${named()},${lasting(0.1)},"args":{}`),
      event('B', 0.5, `${inner},"args":{"id":${below(1e4)}}`),
      event('s', 0.6, `${flow}${lastId.toString(16)}"`),
      event('E', 0.7, `${inner},"args":{}`),
      below(2) ? event('I', 0.8, `${named()},"s":"t","args":{"state":"waiting for \\"vsync\\""}`) : '',
      below(4)
        ? ''
        : event('C', 0.8, `"cat":"memory","name":"Heap","args":{"used":${below(1e8)},"nodes":${below(1e4)}}`),
      below(4)
        ? ''
        : event('b', 0.9, `${request},"args":{"url":"https://example.com/${below(1e6)}"}`) +
          event('e', 9, `${request},"args":{}`),
    ].join('');
  }

  const fd = fs.openSync(file, 'w');
  try {
    let written = fs.writeSync(fd, '{"traceEvents":[\n');
    while (written < bytes) {
      const thread = threads[below(threads.length)];
      written += fs.writeSync(fd, Array.from({length: TASKS_PER_CHUNK}, () => task(thread)).join(''));
    }
    const names = threads.flatMap(({pid, tid, process, name}) => [
      {pid, tid, ph: 'M', name: 'thread_name', args: {name}},
      ...(pid === tid ? [{pid, tid, ph: 'M', name: 'process_name', args: {name: process}}] : []),
    ]);
    fs.writeSync(fd, `${names.map((event) => JSON.stringify(event)).join(',\n')}\n],"displayTimeUnit":"ns"}\n`);
  } finally {
    fs.closeSync(fd);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeJsonEvents(process.argv[3], Number(process.argv[2]) * 1e6);
