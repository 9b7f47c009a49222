// Each member of an archive is a source of its own.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {gzipSync} from 'node:zlib';
import * as p from '../convert/packets.js';
import {failure, toJson} from '../convert/support.js';
import {check} from '../engine/support.js';
import {trace} from '../support/encode.js';
import {runEverywhere} from '../support/run.js';
import {tar, zip} from '../unwrap/archives.js';
import {A, B, complete, GUESS, jsonOf, merged, sliceOn} from './support.js';

const BOTH = ['a @1+4 in app [a]', 'b @2+7 in app [b]'];
const ENTRIES = [
  ['a', A],
  ['b', gzipSync(B)],
];

for (const [kind, archive] of Object.entries({
  zip: zip(ENTRIES),
  ustar: tar(ENTRIES),
  'GNU tar': tar(ENTRIES, 'gnu'),
  pax: tar(ENTRIES, 'pax'),
  'tar.gz': gzipSync(tar(ENTRIES)),
  'pair of joined tars': Buffer.concat(ENTRIES.map((entry) => tar([entry]))),
})) {
  test(`the traces of a ${kind} share no uuid, pid or flow`, async () => {
    const {slices, events} = await merged(archive, {counters: GUESS});
    assert.deepEqual(slices, BOTH);
    assert.deepEqual(
      events.map(({ph}) => ph),
      ['X', 'X'],
    );
  });
}

test('long names come whole in each form, and an inner archive adds its own', async () => {
  const name = `${'folder/'.repeat(20)}b.pftrace`;
  for (const form of ['ustar', 'gnu', 'pax']) {
    const {slices} = await merged(
      tar(
        [
          ['./a', A],
          [name, B],
        ],
        form,
      ),
      {counters: GUESS},
    );
    assert.deepEqual(slices, [BOTH[0], `b @2+7 in app [${name}]`]);
  }
  const {slices} = await merged(
    tar([
      ['in.zip', zip(ENTRIES)],
      ['c', A],
    ]),
    {counters: {placed_by_guess: 2}},
  );
  assert.deepEqual(slices, ['a @1+4 in app [c]', 'a @1+4 in app [in.zip/a]', 'b @2+7 in app [in.zip/b]']);
});

test('an archive of one trace gives the bytes of that trace', async () => {
  const symbols = trace({module_symbols: {path: 'lib.so'}});
  for (const content of [A, jsonOf([complete('j', 1, 2)], {other: 1})]) {
    const alone = await runEverywhere(Buffer.from(content), {mode: 'json'});
    const packed = await runEverywhere(
      tar([
        ['symbols.pb', symbols],
        ['trace', content],
      ]),
      {mode: 'json'},
    );
    assert.equal(String(packed.output), String(alone.output));
  }
});

test('what is no trace is skipped with a note, and a damaged member costs only itself', async () => {
  const entries = [
    ['README', 'Two traces.\n'],
    ['__MACOSX/', '', '5'],
    ['link', '', '2'],
    ['cut', A.subarray(0, -2)],
    ['bad.json', '{"traceEvents": 5, "ph"'],
    ['b', B],
  ];
  const {output, report} = await runEverywhere(tar(entries), {mode: 'json'});
  assert.match(String(output), /"name":"b".*"dur":7/);
  assert.match(report.notes.join(), /skipped "README" in the tar archive/);
  assert.equal(report.warnings.length, 4);
  assert.match(report.warnings[0], /"link" .* a link/);
  assert.match(report.warnings[1], /^cut: the trace is cut short/);
  assert.match(report.warnings[3], /^bad\.json: skipped, since broken JSON/);

  const damaged = await runEverywhere(
    zip([
      ['a', A, {crc: 1}],
      ['b', B],
    ]),
    {mode: 'json'},
  );
  assert.match(String(damaged.output), /"name":"b"/);
  assert.match(damaged.report.warnings[0], /^a: the zip data is damaged/);
});

test('a TAR that is cut short or damaged gives what comes before', async () => {
  const whole = tar(ENTRIES);
  for (const [bytes, words] of [
    [whole.subarray(0, 1100), /tar data is cut short/],
    [Buffer.from(whole).fill('x', 1024, 1030), /tar data is damaged/],
  ]) {
    const {output, report} = await runEverywhere(bytes, {mode: 'json'});
    assert.match(String(output), /"name":"a"/);
    assert.match(report.warnings.join(), words);
  }
  assert.match((await failure(tar([['README', 'none']]), {mode: 'json'})).message, /tar archive holds no trace/);
});

test('traces that were joined with cat keep their own tracks', async () => {
  const child = (name, start, end) => [
    p.onSequence({track_descriptor: {uuid: 3, parent_uuid: 2}}),
    p.onSequence({timestamp: p.us(start), track_event: {type: 1, track_uuid: 3, name}}),
    p.onSequence({timestamp: p.us(end), track_event: {type: 2, track_uuid: 3}}),
  ];
  const joined = trace(sliceOn('a', 1, 5), child('c', 1, 6), sliceOn('b', 2, 9, {pid: 20}), child('d', 2, 8));
  const {events} = await toJson(joined);
  assert.deepEqual(
    events
      .filter(({ph}) => 'Xe'.includes(ph))
      .map(({name, pid, ts, dur = 0}) => `${name} ${pid} ${ts + dur}`)
      .sort(),
    ['a 10 5', 'b 20 9', 'c 10 6', 'd 20 8'],
  );
});

test('JSON sources keep their members, and their ids do not meet', async () => {
  const events = [
    {ph: 'M', name: 'process_name', pid: 'Spans', args: {name: 'spans'}},
    complete('x', 1, 2, {pid: 'Spans', tid: 'main', extra: true}),
    ...[...'bs'].map((ph) => ({ph, name: 'n', cat: 'c', id: 5, pid: 1, tid: 1, ts: 1, args: {}})),
  ];
  const archive = tar([0, 1].map((rank) => [`${rank}.json`, jsonOf(events, {distributedInfo: {rank}})]));
  const {slices, all, document} = await merged(archive, {counters: GUESS});
  assert.deepEqual(slices, ['x @1+2 in spans [rank 0]', 'x @1+2 in spans [rank 1]']);
  assert.ok(all.filter(({ph}) => ph === 'X').every(({extra}) => extra));
  for (const phase of 'bs') assert.equal(new Set(all.filter(({ph}) => ph === phase).map(({id}) => Number(id))).size, 2);
  assert.deepEqual(
    document.sources,
    [0, 1].map((rank) => ({name: `${rank}.json`, members: {distributedInfo: {rank}}})),
  );
});

test('protobuf and SQL have each slice in its own process', async () => {
  const archive = tar([...ENTRIES, ['c', jsonOf([complete('c', 3, 1)])]]);
  const joins =
    'from slice s join thread_track t on t.id = s.track_id join thread using (utid) join process p using (upid)';
  await check(archive, [
    `select s.name, s.dur, p.pid, m.name ${joins} join machine m on m.id = p.machine_id and m.id = t.machine_id order by 1`,
    [
      ['a', 4000, 10, 'a'],
      ['b', 7000, 10, 'b'],
      ['c', 1000, 10, 'c'],
    ],
  ]);
  const {output} = await runEverywhere(archive, {mode: 'pftrace'});
  assert.deepEqual((await merged(output)).slices, [...BOTH, 'c @3+1 in c']);
});

test('spilling changes nothing', async () => {
  const many = (name) => jsonOf(Array.from({length: 300}, (_, index) => complete(name, 300 - index, 0.5)));
  const archive = tar([...'abc'].map((name) => [name, many(name)]));
  const [roomy, tight] = await Promise.all(
    [undefined, 2000].map((memory) => runEverywhere(archive, {mode: 'json', memory})),
  );
  assert.ok(tight.report.spilledBytes > 0);
  assert.equal(String(tight.output), String(roomy.output));
});
