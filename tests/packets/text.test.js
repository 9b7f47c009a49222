import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {bytesField, encode, trace} from '../support/encode.js';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';
import {zstd} from '../unwrap/archives.js';

const hex = (digits) => Buffer.from(digits, 'hex');
const lines = (...all) => `${all.join('\n')}\n`;

/** Checks the text, and that `binary` gives back a trace with the same text: `again`, if that is not the input. */
async function assertText(input, expected, {again = input, counters = {}} = {}) {
  const {output, report} = await runEverywhere(input, {mode: 'text'});
  assert.equal(String(output), expected);
  assert.deepEqual(report.counters, counters);
  const binary = await runEverywhere(output, {mode: 'binary'});
  assert.equal(binary.error, undefined);
  if (again) assert.deepEqual(binary.output, again);
  assert.equal(String((await runWasm(binary.output, {mode: 'text'})).output), expected);
}

test('fields come in wire order, with enums by name and a line for each item of a list', () =>
  assertText(
    trace(
      {
        track_event: {type: 'TYPE_INSTANT', flow_ids: [1, 2n ** 64n - 1n]},
        timestamp: 5,
        first_packet_on_sequence: true,
      },
      {
        ftrace_events: {
          compact_sched: {switch_next_pid: [7, -1], switch_prev_state: [-(2n ** 63n)]},
          lost_events: false,
        },
      },
      {},
    ),
    lines(
      ...['packet {', '  track_event {', '    type: TYPE_INSTANT', '    flow_ids: 1'],
      ...['    flow_ids: 18446744073709551615', '  }', '  timestamp: 5', '  first_packet_on_sequence: true', '}'],
      ...[
        'packet {',
        '  ftrace_events {',
        '    compact_sched {',
        '      switch_next_pid: 7',
        '      switch_next_pid: -1',
      ],
      ...['      switch_prev_state: -9223372036854775808', '    }', '    lost_events: false', '  }', '}'],
      ...['packet {', '}'],
    ),
  ));

test('doubles are the shortest text that reads back', async () => {
  const spellings = [[1, '1.0'], [-0, '-0.0'], [0.1, '0.1'], [1 / 3, '0.3333333333333333'], [1e300, '1e+300']]; // prettier-ignore
  spellings.push([Infinity, 'inf'], [-Infinity, '-inf'], [NaN, 'nan']);
  await assertText(
    trace({track_event: {extra_double_counter_values: spellings.map(([value]) => value)}}),
    lines(
      'packet {',
      '  track_event {',
      ...spellings.map(([, text]) => `    extra_double_counter_values: ${text}`),
      '  }',
      '}',
    ),
  );
});

test('so are floats', async () => {
  for (const [value, text] of [[0.1, '0.1'], [16777216, '16777216.0'], [1 / 3, '0.33333334']]) {
    await assertText(
      trace({battery: {capacity_percent: value}}),
      lines('packet {', '  battery {', `    capacity_percent: ${text}`, '  }', '}'),
    );
  } // prettier-ignore
});

test('strings are escaped', () =>
  assertText(
    trace({synchronization_marker: Buffer.from('\x07\b\f\n\r\t\v\\\'"\x001#\x7fé')}, {synchronization_marker: ''}),
    lines(
      ...['packet {', String.raw`  synchronization_marker: "\a\b\f\n\r\t\v\\\'\"\0001#\177\303\251"`, '}'],
      ...['packet {', '  synchronization_marker: ""', '}'],
    ),
  ));

test('a packet may give more text than one chunk of output', () =>
  assertText(
    trace({synchronization_marker: Buffer.alloc(400_000, 0xfe)}),
    lines('packet {', `  synchronization_marker: "${'\\376'.repeat(400_000)}"`, '}'),
  ));

test('an extension that is a message has its scope', () =>
  assertText(
    trace({track_event: {binder_died_event: {}}}),
    lines(
      'packet {',
      '  track_event {',
      '    [com.android.internal.FrameworksBaseTrackEvent.binder_died_event] {',
      '    }',
      '  }',
      '}',
    ),
  ));

const ODD_FIELDS = bytesField(
  1,
  Buffer.concat([
    encode('TracePacket', {$77777: [-1, 'x'], $8: 'wrong type', track_event: {type: 99}}),
    hex('8dfc25' + '01000000' + '89fc25' + '0200000000000000'),
  ]),
);
const KNOWN_BUT_ODD = ['  8: "wrong type"', '  track_event {', '    9: 99', '  }'];

test('unknown fields, wrong wire types and unknown enum values go by number', () =>
  assertText(
    ODD_FIELDS,
    lines(
      'packet {',
      '  77777: -1',
      '  77777: "x"',
      ...KNOWN_BUT_ODD,
      '  77761: 0x00000001',
      '  77761: 0x0000000000000002',
      '}',
    ),
  ));

test('--skip-unknown leaves out the unknown fields alone', () => {
  const {status, stdout} = cli(['text', '--skip-unknown', tempFile(ODD_FIELDS)]);
  assert.deepEqual([status, String(stdout)], [0, lines('packet {', ...KNOWN_BUT_ODD, '}')]);
});

test('a malformed message or list is printed as its bytes', () =>
  assertText(
    trace({track_event: hex('127f'), ftrace_events: {compact_sched: {switch_next_pid: hex('0180')}}}),
    lines(
      'packet {',
      '  11: "\\022\\177"',
      '  ftrace_events {',
      '    compact_sched {',
      '      3: "\\001\\200"',
      '    }',
      '  }',
      '}',
    ),
    {counters: {malformed_field: 2}},
  ));

test('messages past the nesting limit are printed as bytes, and come back', async () => {
  let annotation = Buffer.alloc(0);
  for (let depth = 0; depth < 2000; depth++) annotation = encode('DebugAnnotation', {array_values: annotation});
  const input = trace({track_event: {debug_annotations: annotation}});
  const {output, report} = await runEverywhere(input, {mode: 'text'});
  assert.deepEqual([String(output).match(/ \{\n/g).length, report.counters], [128, {message_too_deep: 1}]);
  assert.deepEqual((await runEverywhere(output, {mode: 'binary'})).output, input);
});

test('compressed packets are printed as groups, and compressed again', async () => {
  const deflated = (...parts) => trace({compressed_packets: zlib.deflateSync(Buffer.concat(parts))});
  const one = trace({timestamp: 1});
  const text = (indent) => ['packet {', '  timestamp: 1', '}'].map((line) => indent + line);
  await assertText(
    Buffer.concat([deflated(one, trace({zstd_compressed_packets: zstd(one)})), deflated(), one, deflated(one)]),
    lines(
      ...['compressed_packets {', ...text('  '), '  zstd_compressed_packets {', ...text('    '), '  }', '}'],
      ...['compressed_packets {', '}', ...text(''), 'compressed_packets {', ...text('  '), '}'],
    ),
    {again: null},
  );
});

test('text and binary work in a pipe', () => {
  const input = trace({timestamp: 1});
  assert.deepEqual(cli(['binary'], {input: cli(['text'], {input}).stdout}), {status: 0, stdout: input, stderr: ''});
});
