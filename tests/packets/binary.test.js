import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {encode, trace} from '../support/encode.js';
import {runEverywhere, runWasm} from '../support/run.js';
import {noise} from '../unwrap/support.js';

const binary = (text) => runEverywhere(Buffer.from(text), {mode: 'binary'});

async function assertReads(text, ...packets) {
  const {output, error} = await binary(text);
  assert.deepEqual(error ?? output, trace(packets));
}

test('it reads what people type', () =>
  assertReads(
    `# A comment with a " and a {
     packet: { timestamp: 0x10, trusted_uid: -010; track_event < type: 3 categories: ['a', "b" 'c'] name: "#" > }
     packet { track_event { flow_ids: [] debug_annotations [{bool_value: t}, {double_value: -1.5e3f}] } } # The end`,
    {timestamp: 16, trusted_uid: -8, track_event: {type: 3, categories: ['a', 'bc'], name: '#'}},
    {track_event: {debug_annotations: [{bool_value: true}, {double_value: -1500}]}},
  ));

test('lists and lines of a packed field become one packed list', () =>
  assertReads('packet { ftrace_events { compact_sched { waking_pid: [1, 2] waking_pid: 3 waking_prio: 4 } } }', {
    ftrace_events: {compact_sched: {waking_pid: [1, 2, 3], waking_prio: [4]}},
  }));

test('all kinds of escape are read', () =>
  assertReads(String.raw`packet { track_event { name: "\x41\x9\0\101\?\u0041\u00e9\u20ac\ud83d\ude00\U0001F600é" } }`, {
    track_event: {name: 'A\t\0A?Aé€😀😀é'},
  }));

test('fields may go by number, and extensions by their bare name', () =>
  assertReads('packet { 11 { 9: 1 } track_event { binder_died_event {} } }', {
    $11: encode('TrackEvent', {type: 1}),
    track_event: {binder_died_event: {}},
  }));

test('a BOM, CR LF or CR, gzip and text that looks like systrace change nothing', async () => {
  const name = 'task-1 [000] 1.000000: cpu_idle: state=1';
  const text = `\ufeff# tracer: nop\r\npacket {\r\n\ttrack_event { name: "${name}" }\r\n}\r\n`;
  await assertReads(text, {track_event: {name}});
  await assertReads(text.replaceAll('\n', ''), {track_event: {name}});
  await assertReads(zlib.gzipSync(text), {track_event: {name}});
});

for (const field of ['compressed_packets', 'zstd_compressed_packets']) {
  test(`long groups of ${field} are compressed`, async () => {
    const markers = Array.from({length: 2000}, (_, index) => noise(100, index).toString('hex'));
    const group = `${field} {${markers.map((marker) => `packet { synchronization_marker: "${marker}" }`).join('\n')}}`;
    const plain = trace([...markers, ...markers].map((marker) => ({synchronization_marker: marker})));
    const {output} = await binary(group + group);
    assert.ok(output.length < plain.length * 0.7);
    assert.ok(plain.equals((await runWasm(output, {mode: 'decompress_packets'})).output));
  });
}

const MISTAKES = [
  ['packet {\n  time: 1\n}', "line 2, column 3: perfetto.protos.TracePacket has no field 'time'"],
  ['packet {}\n}', "line 2, column 1: expected 'packet', but found '}'"],
  ['\ufefftimestamp: 1', "line 1, column 1: expected 'packet', but found 'timestamp'"],
  ['packet {\n  track_event {\n', 'line 3, column 1: the text ends inside the message that starts on line 2'],
  ['packet', "line 1, column 7: expected '{' for packet, but found the end of the text"],
  ['compressed_packets: "x"', "line 1, column 21: expected '{' for compressed_packets, but found a string"],
  ['packet { timestamp: -1 }', "line 1, column 21: expected an unsigned 64-bit integer for timestamp, but found '-1'"],
  ['packet { timestamp: 18446744073709551616 }', /expected an unsigned 64-bit integer/],
  ['packet { timestamp: 1.5 }', /expected an unsigned 64-bit integer/],
  ['packet { timestamp: 09 }', /expected an unsigned 64-bit integer/],
  ['packet { timestamp: [1] }', /but found '\['/],
  ['packet { trusted_uid: 2147483648 }', /expected a signed 32-bit integer/],
  ['packet { sequence_flags: 4294967296 }', /expected an unsigned 32-bit integer/],
  ['packet { first_packet_on_sequence: yes }', /expected true or false/],
  ['packet { battery { capacity_percent: 1e99 } }', /expected a float/],
  ['packet { track_event { double_counter_value: 1x } }', /expected a double/],
  ['packet { track_event { counter_value: "1" } }', /expected a signed 64-bit integer/],
  ['packet { track_event { type: BEGIN } }', /expected one of the enum's values for type, but found 'BEGIN'/],
  ['packet { track_event { name: 5 } }', /expected a string in quotes for name/],
  ['packet { track_event { name: “a” } }', /column 30: .* but found the byte 0xe2/],
  ['packet { track_event { name: "a\n" } }', 'line 1, column 30: this string is not closed on its line'],
  ['packet { track_event { name: "a\\q" } }', 'line 1, column 32: this escape is not valid'],
  ...['\\400', '\\x', '\\ud800', '\\u12', '\\U00110000'].map((escape) => [
    `packet { 5: "${escape}" }`,
    /escape is not valid/,
  ]),
  ['packet { track_event { flow_ids: [1 2] } }', /expected ',' or '\]' for flow_ids/],
  ['packet { track_event { [no.such] {} } }', /has no field 'no.such'/],
  ['packet { 11 { name: "a" } }', /expected a field's number/],
  ['packet { 0: 1 }', /has no field '0'/],
  ['packet { 5: x }', /expected an integer, a string or '\{'/],
  ['packet { track_event { > }', /expected a field's name, but found '>'/],
  [`packet { ${'a'.repeat(2000)} }`, /column 10: this word is longer than the limit of 1024 bytes/],
  [`packet {${' 5 {'.repeat(9000)}`, /messages nest past the limit of 128/],
  ['compressed_packets {'.repeat(5), /compressed packets nest past the limit of 4/],
];
for (const [text, message] of MISTAKES) {
  test(`a mistake is located: ${JSON.stringify(text.slice(0, 60))}`, async () => {
    const {error} = await binary(text);
    (typeof message === 'string' ? assert.equal : assert.match)(error.message, message);
    assert.equal(error.code, 'MALFORMED');
  });
}

test('other kinds of file are named', async () => {
  const files = [
    [trace({timestamp: 1}), /a binary trace already/],
    ['{"traceEvents": []}', /a JSON trace/],
    [Buffer.from('\ufeffpacket {}', 'utf16le'), /UTF-16/],
    ['# Nothing\n', /holds no packet/],
    ['', /is empty/],
  ];
  for (const [file, message] of files) assert.match((await binary(file)).error.message, message);
});
