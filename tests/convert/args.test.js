// Debug annotations, typed args, and how they merge.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {encode} from '../support/encode.js';
import * as p from './packets.js';
import {toJson} from './support.js';

const {ON_THREAD, begin, end, instant, interned, table, withArgs} = p;

/** Each case is the fields of an event, and its args. `after` comes last in the file. */
async function assertArgs(cases, {tables = {}, after = [], counters} = {}) {
  const result = await toJson([ON_THREAD, interned(tables), cases.map(([fields]) => instant(1, 'i', fields)), after], {
    counters,
  });
  assert.deepEqual(
    result.events.map(({args}) => args),
    cases.map(([, args]) => args),
  );
  return String(result.output);
}

/** The same for cases of one annotation's value. */
const assertValues = (cases, settings) =>
  assertArgs(
    cases.map(([value, v]) => [{debug_annotations: {name: 'v', ...value}}, v === undefined ? {} : {v}]),
    settings,
  );

test('a double has the fewest digits that read back as it', async () => {
  const values = Array.from({length: 3000}, (_, index) => Math.sin(index + 1) * 10 ** ((index % 17) - 2));
  const output = await assertValues(values.map((value) => [{double_value: value}, value]));
  const digitCount = (text) => text.replace(/e.*|\D/g, '').replace(/^0+|0+$/g, '').length;
  const printed = [...output.matchAll(/"v":([^}]+)/g)].map(([, text]) => digitCount(text));
  assert.deepEqual(
    printed,
    values.map((value) => digitCount(String(value))),
  );
});

test('annotations of every kind', () =>
  assertValues(
    [
      [{bool_value: false}, false],
      [{int_value: -3}, -3],
      [{double_value: NaN}, 'NaN'],
      [{double_value: Infinity}, 'Infinity'],
      [{double_value: -Infinity}, '-Infinity'],
      [{string_value: 'a\0b'}, 'a\0b'],
      [{string_value_iid: 1}, 'interned'],
      [{pointer_value: 0xabc}, '0xabc'],
      [{string_value: 'second', uint_value: 1}, 1],
      [{}, undefined],
      [
        {
          dict_entries: [
            {name_iid: 1, name: 'no', int_value: 1},
            {int_value: 2},
            {name: 'a.b[0]', string_value_iid: 1},
          ],
        },
        {key: 1, 'a.b[0]': 'interned'},
      ],
      [{array_values: [{int_value: 1}, {}, {array_values: {bool_value: true}}]}, [1, [true]]],
      [
        {
          nested_value: {
            nested_type: 'DICT',
            dict_keys: ['a', 'b'],
            dict_values: [{int_value: -1}, {nested_type: 'DICT'}],
          },
        },
        {a: -1, b: {}},
      ],
      [
        {
          nested_value: {
            nested_type: 'ARRAY',
            array_values: [{double_value: 0.5}, {bool_value: true}, {string_value: 's'}, {}],
          },
        },
        [0.5, true, 's', null],
      ],
      [
        {proto_type_name: '.perfetto.protos.SourceLocation', proto_value: encode('SourceLocation', {line_number: 4})},
        {line_number: 4},
      ],
      [{proto_type_name_iid: 1, proto_value: encode('ChromeUserEvent', {action: 'a'})}, {action: 'a'}],
    ],
    {
      tables: {
        debug_annotation_names: table('name', 'key'),
        debug_annotation_string_values: table('str', 'interned'),
        debug_annotation_value_type_names: table('name', '.perfetto.protos.ChromeUserEvent'),
      },
    },
  ));

test('what cannot be looked up is left out and counted', () =>
  assertArgs(
    [
      [
        {
          debug_annotations: [
            {name_iid: 9, int_value: 1},
            {name: 'a', string_value_iid: 9},
            {name: 'kept', int_value: 1},
          ],
        },
        {kept: 1},
      ],
      [{debug_annotations: {name: 'a', proto_type_name: '.no.Such', proto_value: Buffer.from([8, 1])}}, {}],
      [{$9000: 1}, {}],
      [{source_location_iid: 9}, {source_location_iid: 9}],
    ],
    {counters: {missing_interned_arg: 3, unknown_arg_type: 1, unknown_extension: 1}},
  ));

test('embedded JSON is a value if it is valid, and else a string', async () => {
  const valid = [
    ' { "a.b" : [ 1, -0.5e+3, 2E-2, true, false, null, {}, [] ] }\n',
    '7',
    String.raw`"\" \\ \/ \b\f\n\r\t \u0041\u00e9\u20AC\ud83d\ude00 é \u0000"`,
  ];
  const invalid = [
    '',
    '{',
    '{"a"}',
    '{a:1}',
    '[1,]',
    '[1] x',
    '01',
    '1.',
    '1e',
    '-',
    'nul',
    'NaN',
    '"open',
    String.raw`"\x"`,
    String.raw`"\u12g4"`,
  ];
  const text = await assertValues([
    ...valid.map((json) => [{legacy_json_value: json}, JSON.parse(json)]),
    ...invalid.map((json) => [{legacy_json_value: json}, json]),
    [{legacy_json_value: String.raw`"\ud83d alone"`}, '\ufffd alone'],
    [{legacy_json_value: Buffer.from([0x22, 0xff, 0x22])}, '\ufffd'],
  ]);
  assert.match(text, /Aé€😀/);
});

test('numbers read back exactly', async () => {
  const reals = [
    0,
    0.1,
    1 / 3,
    -2.5,
    1e21,
    1e-7,
    5e-324,
    2 ** 53 + 2,
    123456.789,
    Number.MAX_VALUE,
    0.1 + 0.2,
    2 ** -1022,
    2 ** 63,
  ];
  const powers = Array.from({length: 16}, (_, power) => [10 ** power - 1, 10 ** power, -(10 ** power)]).flat();
  const text = await assertValues([
    ...reals.map((value) => [{double_value: value}, value]),
    ...powers.map((value) => [{int_value: value}, value]),
    [{uint_value: 2n ** 64n - 1n}, 2 ** 64],
    [{int_value: -(2n ** 63n)}, -(2 ** 63)],
  ]);
  assert.match(text, /"v":18446744073709551615\}[^]*"v":-9223372036854775808\}/);
  const {output} = await toJson([{...instant(0, 'i'), timestamp: 2n ** 63n - 2n}, instant(0.01, 'i')]);
  assert.match(String(output), /"ts":0\.01,[^]*"ts":9223372036854775\.806,/);
});

test('any bytes make strict JSON, in every place that holds text', async () => {
  const ascii = Buffer.from(Array.from({length: 128}, (_, byte) => byte));
  const samples = [
    ascii,
    ...['é€😀\u2028', 'x'.repeat(15) + '"', 'x'.repeat(31) + '😀'].map((text) => Buffer.from(text)),
  ];
  const broken = ['80', 'ff', 'c0af', 'eda080', 'f4908080', 'e08080', 'e282', 'f09f98'].map((hex) =>
    Buffer.from(`61${hex}`, 'hex'),
  );
  const {events, names} = await toJson(
    [...samples, ...broken].map((text, index) => [
      p.threadTrack(index + 1, 1, index + 1, {thread_name: text}),
      instant(1, text, {track_uuid: index + 1, categories: text, debug_annotations: {name: text, string_value: text}}),
    ]),
  );
  assert.equal(names.length, samples.length + broken.length);
  for (const [index, {name, cat, args}] of events.entries()) {
    if (samples[index]) assert.equal(name, String(samples[index]));
    else assert.match(name, /^a\ufffd+$/);
    assert.deepEqual([cat, args], [name, {[name]: name}]);
  }
});

test('a key that comes again merges: objects by key, arrays end to end, and the rest is replaced', async () => {
  const first = {same: 1, object: {a: 1, b: {c: 1}, list: [1]}, list: [1, '[x]'], kind: {a: 1}, kept: 'q"\\'};
  const second = {same: 2, object: {b: {d: 2}, list: [2]}, list: [{a: 2}], kind: [1], added: true};
  const merged = {
    same: 2,
    object: {a: 1, b: {c: 1, d: 2}, list: [1, 2]},
    list: [1, '[x]', {a: 2}],
    kind: [1],
    added: true,
  };
  const both = {debug_annotations: [first, second].flatMap((args) => withArgs(args).debug_annotations)};
  const pair = (track_uuid, time, last) => [
    begin(time, 's', {track_uuid, ...withArgs(first)}),
    end(time + 1, 's', {track_uuid, ...withArgs(last)}),
  ];
  const {events} = await toJson([
    ON_THREAD,
    instant(1, 'i', both),
    pair(1, 2, second),
    pair(5, 4, second),
    pair(5, 6, {added: 1}),
  ]);
  const whole = {...merged, kept: first.kept};
  assert.deepEqual(
    events.map(({args}) => args),
    [whole, whole, first, merged, first, {added: 1}],
  );
});

test("an annotation's key wins over a typed field's, and typed fields merge across a slice", async () => {
  const {events} = await toJson([
    ON_THREAD,
    instant(1, 'i', {...withArgs({chrome_user_event: {mine: 1}}), chrome_user_event: {action: 'typed'}}),
    begin(2, 's', {
      chrome_user_event: {action: 'a'},
      debug_annotations: {name: 'j', legacy_json_value: '{"a":["\\"["]}'},
    }),
    end(3, 's', {chrome_user_event: {action_hash: 1}, debug_annotations: {name: 'j', legacy_json_value: '{"b":null}'}}),
  ]);
  assert.deepEqual(
    events.map(({args}) => args),
    [{chrome_user_event: {mine: 1}}, {chrome_user_event: {action: 'a', action_hash: 1}, j: {a: ['"['], b: null}}],
  );
});

test('thousands of interned keys all arrive, and the last of a repeated one wins', () => {
  const keys = Array.from({length: 2000}, (_, index) => `key ${index}`);
  const debug_annotations = [
    ...keys.map((_, index) => ({name_iid: index + 1, int_value: index})),
    {name_iid: 2000, int_value: -1},
  ];
  const args = {...Object.fromEntries(keys.map((key, index) => [key, index])), 'key 1999': -1};
  return assertArgs(
    [
      [{debug_annotations}, args],
      [withArgs({a: 1}), {a: 1}],
    ],
    {tables: {debug_annotation_names: table('name', ...keys)}},
  );
});

const field = (number, name, type, more) => ({number, name, type: `TYPE_${type}`, ...more});
const extension = (...parts) => ({...field(...parts), extendee: '.perfetto.protos.TrackEvent'});
const REPEATED = {label: 'LABEL_REPEATED'};
const SCALARS = [
  'int32',
  'int64',
  'uint32',
  'uint64',
  'sint32',
  'sint64',
  'fixed32',
  'fixed64',
  'sfixed32',
  'sfixed64',
  'float',
  'double',
  'bool',
  'string',
  'bytes',
];
const EXTENSIONS = {
  file: {
    package: 'my.app',
    enum_type: {name: 'Mood', value: {name: 'OUTER', number: 1}},
    extension: [
      extension(9000, 'thing', 'MESSAGE', {type_name: 'Thing'}),
      extension(23, 'not_the_name', 'INT32'),
      extension(9002, 'tags', 'STRING', REPEATED),
    ],
    message_type: {
      name: 'Thing',
      enum_type: {name: 'Mood', value: {name: 'INNER', number: 1}},
      extension: extension(9001, 'mood', 'ENUM', {type_name: '.my.app.Mood'}),
      field: [
        ...SCALARS.map((type, index) => field(index + 1, type, type.toUpperCase())),
        field(20, 'mood', 'ENUM', {type_name: 'Mood'}),
        field(21, 'list', 'INT32', REPEATED),
        field(22, 'children', 'MESSAGE', {type_name: 'Thing', ...REPEATED}),
        field(23, 'note', 'MESSAGE', {type_name: '.perfetto.protos.DebugAnnotation'}),
      ],
    },
  },
};

for (const [form, extension_descriptor] of Object.entries({
  plain: {extension_set: EXTENSIONS},
  gzipped: {extension_set_gzip: zlib.gzipSync(encode('FileDescriptorSet', EXTENSIONS))},
})) {
  test(`${form} extensions count for the whole trace, though they come last`, () => {
    const raw = (fields) => encode('TrackEvent', fields);
    const thing = (fields, args) => [{$9000: fields instanceof Uint8Array ? fields : raw(fields)}, {thing: args}];
    const fixed = [
      '3dffffffff',
      '410100000000000000',
      '4dfeffffff',
      '51fdffffffffffffff',
      '5dcdcccc3d',
      '61000000000000f87f',
    ];
    return assertArgs(
      [
        thing(
          {$1: -1, $2: -2, $3: 2 ** 32 - 1, $4: 4, $5: 1, $6: 3, $13: 1, $14: 's', $99: 1},
          {int32: -1, int64: -2, uint32: 2 ** 32 - 1, uint64: 4, sint32: -1, sint64: -2, bool: true, string: 's'},
        ),
        thing(Buffer.from(fixed.join(''), 'hex'), {
          fixed32: 2 ** 32 - 1,
          fixed64: 1,
          sfixed32: -2,
          sfixed64: -3,
          float: Math.fround(0.1),
          double: 'NaN',
        }),
        ...['', 'ff', 'fffe', 'fbfefd', '01020304']
          .map((hex) => Buffer.from(hex, 'hex'))
          .map((bytes) => thing({$15: bytes}, {bytes: bytes.toString('base64')})),
        thing({}, {}),
        thing({$20: 1}, {mood: 'INNER'}),
        thing({$20: -7}, {mood: '-7'}),
        thing(Buffer.concat([raw({$21: [1, Buffer.from([2, 3])], $1: 0}), raw({$21: 4})]), {
          list: [1, 2, 3, 4],
          int32: 0,
        }),
        thing({$22: [raw({$1: 1}), raw({})]}, {children: [{int32: 1}, {}]}),
        thing({$23: encode('DebugAnnotation', {name_iid: 1, string_value_iid: 1})}, {key: 'value'}),
        [
          {$9001: 1, $9002: ['a', 'b']},
          {mood: 'OUTER', tags: ['a', 'b']},
        ],
      ],
      {
        tables: {debug_annotation_names: table('name', 'key'), debug_annotation_string_values: table('str', 'value')},
        // The tables are gone by the time that the types are known.
        after: [p.cleared({}), {extension_descriptor}],
      },
    );
  });
}

test('interned locations and strings take their places', () => {
  const location = {file_name: 'a/b.cc', function_name: 'f', line_number: 3};
  const frameArgs = extension(9000, 'begin_impl_frame_args', 'MESSAGE', {
    type_name: '.perfetto.protos.BeginImplFrameArgs',
  });
  return assertArgs(
    [
      [{source_location_iid: 1}, {source_location_iid: 1, ...location}],
      [{source_location_iid: 2}, {source_location_iid: 2, file_name: '', function_name: 'g', line_number: 0}],
      [{task_execution: {posted_from_iid: 1}}, {src_file: 'a/b.cc', src_func: 'f', src_line: 3}],
      [{log_message: {body_iid: 1}}, {track_event: {log_message: {message: 'hello'}}}],
      [
        {log_message: {body_iid: 1, source_location_iid: 1, prio: 4}},
        {track_event: {log_message: {message: 'hello', ...location}, priority: 4}},
      ],
      [{correlation_id: 12}, {correlation_id: 'tp:#12'}],
      [{correlation_id_str: 's'}, {correlation_id: 's'}],
      [{correlation_id_str_iid: 1}, {correlation_id: 'c'}],
      [{chrome_histogram_sample: {name_iid: 1}}, {chrome_histogram_sample: {name_iid: 1, name: 'h'}}],
      [{chrome_histogram_sample: {name_iid: 1, name: 'own'}}, {chrome_histogram_sample: {name_iid: 1, name: 'own'}}],
      [
        {chrome_memory_pressure_notification: {creation_location_iid: 2}},
        {chrome_memory_pressure_notification: {file_name: '', function_name: 'g'}},
      ],
      [
        {$9000: encode('BeginImplFrameArgs', {last_args: {source_location_iid: 1}})},
        {begin_impl_frame_args: {last_args: location}},
      ],
      [{job_scheduler_job: {job_name_iid: 1}}, {job_scheduler_job: {job_name: 'j'}}],
    ],
    {
      tables: {
        source_locations: [
          {iid: 1, ...location, file_name: 'a\\b.cc'},
          {iid: 2, function_name: 'g'},
        ],
        log_message_body: table('body', 'hello'),
        correlation_id_str: table('str', 'c'),
        histogram_names: table('name', 'h'),
        android_job_name: table('name', 'j'),
      },
      after: {extension_descriptor: {extension_set: {file: {extension: frameArgs}}}},
    },
  );
});

test('hashes and obfuscated classes are translated', () => {
  const entry = (value) => ({key: 5, value});
  const typed = (name, fields, added) => [{[name]: fields}, {[name]: {...fields, ...added}}];
  const views = (...names) => ({android_view_dump: {activity: [{view: names.map((class_name) => ({class_name}))}]}});
  const tables = [
    {chrome_histogram: {hash_to_name: entry('histogram')}},
    {chrome_user_event: {action_hash_to_name: entry('action')}},
    {chrome_performance_mark: {site_hash_to_name: entry('site'), mark_hash_to_name: entry('mark')}},
  ];
  return assertArgs(
    [
      typed('chrome_histogram_sample', {name_hash: 5}, {name: 'histogram'}),
      typed('chrome_histogram_sample', {name_hash: 6}),
      typed('chrome_user_event', {action_hash: 5}, {action: 'action'}),
      typed('chrome_hashed_performance_mark', {site_hash: 5, mark_hash: 5}, {site: 'site', mark: 'mark'}),
      [views('a', 'b'), views('Button', 'b')],
    ],
    {
      after: [
        tables.map((translation_table) => ({translation_table})),
        {deobfuscation_mapping: {obfuscated_classes: {obfuscated_name: 'a', deobfuscated_name: 'Button'}}},
      ],
    },
  );
});

const LIBRARIES = {
  mapping_paths: table('str', 'lib', 'libfoo.so', '/libbar.so'),
  build_ids: table('str', 'id'),
  mappings: [
    {iid: 1, build_id: 1, path_string_ids: [1, 2]},
    {iid: 2, build_id: 1, path_string_ids: 3},
  ],
};
const symbols = (...functions) => ({
  module_symbols: {
    path: '/lib/libfoo.so',
    build_id: 'id',
    address_symbols: functions.map((function_name, index) => ({
      address: index + 1,
      lines: [{function_name: 'inlined'}, {function_name}],
    })),
  },
});

test('a mojo method gets its symbol, or else its address', () => {
  const mojo = (iid, args, more) => [
    {chrome_mojo_event_info: {mojo_interface_method_iid: iid, ...more}},
    {chrome_mojo_event_info: args},
  ];
  const places = [
    [1, 1],
    [1, 2],
    [2, 1],
    [1, 9],
  ].map(([mapping_id, rel_pc], index) => ({iid: index + 1, mapping_id, rel_pc}));
  return assertArgs(
    [
      mojo(1, {mojo_method_name: 'a::mojom::Face::Call', mojo_interface_tag: 'a.mojom.Face'}),
      mojo(1, {mojo_method_name: 'a::mojom::Face::Call', mojo_interface_tag: 'own'}, {mojo_interface_tag: 'own'}),
      mojo(2, {mojo_method_name: 'a::b', mojo_interface_tag: 'a::b'}),
      mojo(3, {mojo_interface_method: {native_symbol: {mapping_id: 1, rel_pc: 1}}}),
      mojo(4, {mojo_interface_method: {native_symbol: {mapping_id: 0, rel_pc: 9}}}),
    ],
    {
      tables: {...LIBRARIES, unsymbolized_source_locations: places},
      after: symbols('a::mojom::Face::Call_Sym::IPCStableHash()', 'a::b()'),
    },
  );
});

test('stack samples are instants with their frames, leaf first', async () => {
  const {shown} = await toJson(
    [
      p.cleared({thread_descriptor: {pid: 10, tid: 11, reference_timestamp_us: 100}}),
      interned({
        ...LIBRARIES,
        function_names: table('str', 'main'),
        frames: [
          {iid: 1, function_name_id: 1},
          {iid: 2, mapping_id: 1, rel_pc: 1},
          {iid: 3, mapping_id: 1, rel_pc: 0x1f40},
        ],
        callstacks: [
          {iid: 1, frame_ids: [1, 2, 3]},
          {iid: 2, frame_ids: 404},
        ],
      }),
      p.onSequence({streaming_profile_packet: {callstack_iid: [1, 2, 404, 1], timestamp_delta_us: [1, 2, 3, 4]}}),
      symbols('work'),
    ],
    {counters: {bad_stack_sample: 2}},
  );
  const rest = 'args={"frames":["libfoo.so+0x1f40","work","main"]} cat=disabled-by-default-cpu_profiler s=t';
  assert.deepEqual(
    shown,
    [101, 110].map((ts) => `I StackCpuSampling 10/11 @${ts} ${rest}`),
  );
});
