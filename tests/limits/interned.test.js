// One huge interned entry that all events refer to costs its own size once, not once for each event.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as p from '../convert/packets.js';
import {bytesField, encode, trace} from '../support/encode.js';
import {runCapped} from './support.js';

const EVENTS = 100_000;
const HUGE = 'x'.repeat(20_000);
const withEvents = (start, fields) => Buffer.concat([start, ...Array(EVENTS).fill(trace(p.instant(1, 'e', fields)))]);

function answer(input, sql) {
  const {status, stdout, stderr} = runCapped('query', input, {operands: [sql], wantsOutput: true});
  assert.deepEqual({status, stderr}, {status: 0, stderr: ''});
  return stdout.split('\n')[1];
}

test('the engine keeps one copy of an interned string', () => {
  const start = trace(p.ON_THREAD, p.interned({debug_annotation_string_values: p.table('str', Buffer.from(HUGE))}));
  const input = withEvents(start, {debug_annotations: [{name: 'a', string_value_iid: 1}]});
  const sql =
    "select count(*), (select length(string_value) from args where arg_set_id = 7) from args where key = 'debug.a'";
  assert.equal(answer(input, sql), `${EVENTS},${HUGE.length}`);
});

test('the engine keeps one copy of a source location', () => {
  const input = withEvents(trace(p.ON_THREAD, p.interned({source_locations: p.table('file_name', HUGE)})), {
    source_location_iid: 1,
  });
  assert.equal(answer(input, "select count(*) from args where key = 'file_name'"), String(EVENTS));
});

test('a source location whose fields repeat is read once', () => {
  const line = encode('SourceLocation', {line_number: 7});
  const location = Buffer.concat([encode('SourceLocation', {iid: 1, file_name: 'a.c'}), ...Array(500_000).fill(line)]);
  const [packet, internedData, sourceLocations] = [1, 12, 4];
  const content = [
    encode('TracePacket', p.onSequence({})),
    bytesField(internedData, bytesField(sourceLocations, location)),
  ];
  const start = Buffer.concat([trace(p.ON_THREAD), bytesField(packet, Buffer.concat(content))]);
  const {status, stdout} = runCapped('json', withEvents(start, {source_location_iid: 1}), {wantsOutput: true});
  assert.equal(status, 0);
  const lines = JSON.parse(stdout).traceEvents.filter(({args}) => args.line_number === 7 && args.file_name === 'a.c');
  assert.equal(lines.length, EVENTS);
});
