// What each fuzz target starts from. All of it is made from the tests' own fixtures.
import fs from 'node:fs';
import {deflateSync, gzipSync} from 'node:zlib';
import protobuf from 'protobufjs';
import {bytesOf, LINKED, OPENED, REFUSED} from '../check/cases.js';
import {load, query, request, STATUS, stream} from '../engine/support.js';
import {JSON_TRACE, SYSTRACE, TEXT_PROTO, TRACE} from '../faults/fixtures.js';
import {armElf, machO} from '../profiles/binaries.js';
import {BUILD_ID, compile} from '../profiles/library.js';
import {CHROME_PACKETS, EVENT_PACKETS, PERF_SCRIPT, V8_PACKETS, v8Json} from '../profiles/samples.js';
import {MIXED, sampled} from '../profiles/support.js';
import {debugFiles} from '../symbols/programs.js';
import {trace} from '../support/encode.js';
import {A, clocks, complete, jsonOf, manifestOf, sliceOn} from '../merge/support.js';
import {runNative} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {tar, zip, zstd} from '../unwrap/archives.js';

const MAX_SEED_BYTES = 4096;
const UUID = '0123456789abcdef';
const BREAKPAD_ID = 'A'.repeat(33);

/** The trace to which maps and binaries are lent. */
export const BORROWER = trace(
  sampled([
    ...['abcd', UUID, BREAKPAD_ID, Buffer.from(BUILD_ID, 'hex')].map((build) => ({build})),
    {name: 'App.a', line: 1},
    'App.a',
  ]),
);

/** The sample in runs of whole packets. */
function sampleParts() {
  const parts = [];
  for (let start = 0, reader = protobuf.Reader.create(SAMPLE); reader.pos < SAMPLE.length;) {
    reader.skipType(reader.uint32() & 7);
    if (reader.pos - start < MAX_SEED_BYTES / 2 && reader.pos < SAMPLE.length) continue;
    parts.push(SAMPLE.subarray(start, reader.pos));
    start = reader.pos;
  }
  return parts;
}

/** The output in runs of whole lines, each after `header`. */
function outputParts(input, mode, header, separator = /(?<=\n)/) {
  const parts = [header];
  for (const piece of String(runNative(input, {mode}).output).split(separator)) {
    if (parts.at(-1).length > MAX_SEED_BYTES / 2) parts.push(header);
    parts[parts.length - 1] += piece;
  }
  return parts.filter((_, index) => index % Math.ceil(parts.length / 20) === 0);
}

const MAP = `# {"id":"com.android.tools.r8.mapping","version":"2.2"}
A -> App:
# {"id":"sourceFile","fileName":"A.kt"}
  int x -> a
  1:2:void B.f():3:4 -> a
  1:2:void g(int):5 -> a
`;

const QUERIES = [
  'select * from slice where ts > 5 and name glob "a*" order by dur desc limit 3',
  'create perfetto table t as select utid, count(*) from sched group by 1; select * from t',
  'select extract_arg(arg_set_id, "a"), x\'00\', 1.5, null from slice join args using (arg_set_id)',
];

const MACHINES = trace(clocks({1: 900, 3: 2, 6: 5}), sliceOn('h', 1, 4), sliceOn('g', 2, 3, {machine_id: 7}));
const RANK = jsonOf([complete('j', 1, 2), {ph: 'b', id: 1, ts: 2}], {
  baseTimeNanoseconds: 5,
  distributedInfo: {rank: 1},
});
/** The members that fuzzed manifests speak of. */
export const PLACED_SOURCES = tar([
  ['a', A],
  ['b', MACHINES],
  ['c', RANK],
]);
const MANIFEST = manifestOf(
  [
    {
      path: 'a',
      machine: {name: 'x'},
      clocks: {clock: 'BOOTTIME', sync_to: {file: 'b', machine: 'y', clock: 'BOOTTIME'}},
    },
    {
      path: 'b',
      machines: [
        {id: 0, name: 'x'},
        {id: 7, name: 'y'},
      ],
    },
    {path: 'c', clocks: {sync_to: {file: 'a'}, offset_ns: -9000}},
  ],
  {trace_time: {clock: 'MONOTONIC', file: 'b'}},
);

/** The seeds of each kind of input. */
export function makeSeeds() {
  const cases = [...OPENED, ...LINKED, ...REFUSED].map(([, input]) => bytesOf(input));
  const small = trace(MIXED);
  return {
    trace: [...sampleParts(), small, BORROWER, TRACE, trace(V8_PACKETS, CHROME_PACKETS, EVENT_PACKETS)],
    perf: [PERF_SCRIPT],
    json: [JSON_TRACE, v8Json(), ...cases, ...outputParts(SAMPLE, 'json', '[')],
    systrace: [
      SYSTRACE,
      ...cases.filter((bytes) => bytes.includes('# tracer')),
      ...outputParts(SAMPLE, 'systrace', '# tracer: nop\n'),
    ],
    archive: [
      gzipSync(small),
      zstd(small),
      zip([['a.pftrace', small]]),
      zip([['a', small]], {descriptor: 'signed', isZip64: true}),
      trace({compressed_packets: deflateSync(small)}),
      runNative(sampleParts()[1], {mode: 'ctrace'}).output,
    ],
    tar: [
      tar([['a', MACHINES], ['b', RANK], MANIFEST]),
      tar([['a', small]], 'pax'),
      tar(
        [
          ['a', SYSTRACE.slice(0, 500)],
          ['b', zip([['c', A]])],
        ],
        'gnu',
      ),
    ],
    manifest: [MANIFEST[1]],
    text: [TEXT_PROTO, ...outputParts(SAMPLE, 'text', '', /(?<=\n\}\n)/)],
    map: [MAP],
    binary: [
      fs.readFileSync(compile({flags: []}).library),
      armElf('abcd', [['_Z1fv', 0, 8]]),
      machO(UUID, [['_g', 0]]),
      `MODULE a b ${BREAKPAD_ID} c\nFILE 0 a.c\nFUNC 0 8 0 h\n0 4 1 0\nPUBLIC 9 0 p\n`,
    ],
    dwarf: debugFiles(),
    breakpad: [
      'FILE 0 a.c\nINLINE_ORIGIN 1 g\nFUNC m 0 40 0 f\nINLINE 0 2 0 1 4 8 14 4\nINLINE 1 3 0 1 5 2\n4 9 1 0\n',
    ],
    name: [
      '_Z1fIJicEEv4pairIT_EDpS0_IS2_S2_T_E',
      '_ZN3app12_$LT$a$u20$b17h0123456789abcdefE.cold',
      '_RINvXs_C3appINtB5_3BoxhENtC1a1Tu9gre_6ka8iThAmj10_EFG0_UKCRL0_hEuDINtC1a2FnuEp1OmEL_Kc27_ECs9_1b',
    ],
    rpc: QUERIES.map((sql, index) =>
      stream(
        request('RESET_TRACE_PROCESSOR', {reset_trace_processor_args: {trace_name: 'a'}}),
        load(index ? sampleParts()[index] : small),
        query(sql, {all_results: true}),
        request('COMPUTE_METRIC', {compute_metric_args: {metric_names: 'trace_stats', format: index}}),
        request('RESTORE_INITIAL_TABLES'),
        STATUS,
      ),
    ),
  };
}
