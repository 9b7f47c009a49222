// Converts small traces everywhere, and puts the results in forms that are short enough to write beside them.
import assert from 'node:assert/strict';
import {trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';

/** JSON.parse, for bytes that must be valid UTF-8 and have no key twice in one object. */
export function parseStrictly(bytes) {
  const text = new TextDecoder('utf-8', {fatal: true, ignoreBOM: true}).decode(bytes);
  const document = JSON.parse(text);
  const keySets = [];
  for (const [token, key] of text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")\s*:|"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g)) {
    if (token === '{') keySets.push(new Set());
    if (token === '}') keySets.pop();
    if (!key) continue;
    assert.ok(!keySets.at(-1).has(key), `the key ${key} is written once`);
    keySets.at(-1).add(key);
  }
  return document;
}

/** Such as `X draw 10/11 @5 dur=2`. An empty category and empty args are left out; other keys are sorted. */
function show({ph, name, pid, tid, ts, cat, args, ...rest}) {
  assert.equal(typeof cat, 'string');
  if (cat) rest.cat = cat;
  if (Object.keys(args).length) rest.args = args;
  const values = Object.keys(rest)
    .sort()
    .map((key) => `${key}=${typeof rest[key] === 'string' ? rest[key] : JSON.stringify(rest[key])}`);
  return [ph, name, `${pid}/${tid}`, `@${ts}`, ...values].join(' ');
}

/** Track serials are ours to choose, so this calls them A, B and so on, in order of appearance. */
export function withLetters(shown) {
  const serials = [];
  return shown.map((text) =>
    text.replace(/0x[0-9a-f]+/, (serial) => {
      if (!serials.includes(serial)) serials.push(serial);
      return String.fromCharCode(65 + serials.indexOf(serial));
    }),
  );
}

export const eventLines = (text) => text.split('\n').filter((line) => line && !line.startsWith('#'));

const bytesOf = (packets) => (packets instanceof Uint8Array ? packets : trace(packets));

/** `counters` is all that the report may count: a loss that a test does not expect fails it. */
async function succeed(packets, {counters = {}, ...options}) {
  const {output, report, error} = await runEverywhere(bytesOf(packets), options);
  assert.equal(error, undefined);
  assert.deepEqual(report.counters, counters);
  return {output, report};
}

export const failure = async (packets, options) => (await runEverywhere(bytesOf(packets), options)).error;

/** `shown` has the events, and `names` the metadata events, sorted. */
export async function toJson(packets, options) {
  const {output, report} = await succeed(packets, {mode: 'json', ...options});
  const document = parseStrictly(output);
  const events = document.traceEvents.filter(({cat}) => cat !== '__metadata');
  const names = document.traceEvents
    .filter(({cat}) => cat === '__metadata')
    .map(({name, pid, tid, args}) => `${pid}/${tid} ${name}=${Object.values(args)}`)
    .sort();
  return {
    output,
    report,
    document,
    events,
    names,
    get shown() {
      return events.map(show);
    },
  };
}

/** `bodies` are the lines from the event's name on, `emitters` as in `name-tid (tgid)`, `times` in microseconds. */
export async function toSystrace(packets, options) {
  const {output, report} = await succeed(packets, {mode: 'systrace', ...options});
  const lines = eventLines(String(output));
  const parts = lines.map((line) => line.match(/^ *(.*-\d+) +\( *(\S+)\) \[\d+\] \.{4} (\d+)\.(\d{6}): (.*)$/));
  return {
    output,
    report,
    lines,
    emitters: parts.map((part) => `${part[1]} (${part[2]})`),
    times: parts.map((part) => Number(part[3] + part[4])),
    bodies: parts.map((part) => part[5].replace(/^tracing_mark_write: /, '')),
  };
}
