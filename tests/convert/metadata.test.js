// What Chrome's other packets add: metadata, embedded text and memory dumps.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {MONOTONIC, us} from './packets.js';
import {eventLines, toJson} from './support.js';

test('metadata items are keys, the last one winning, even on a clock without a route', async () => {
  const items = (...metadata) => ({timestamp: 1, timestamp_clock_id: MONOTONIC, chrome_events: {metadata}});
  const {document} = await toJson([
    items({name: 'text', string_value: 'old'}, {name: 'int', int_value: -1}, {name: 'bool', bool_value: true}),
    items(
      {name: 'text', string_value: '"new"'},
      {name: 'json', json_value: '{"a": [1]}'},
      {name: 'number', json_value: '2.5'},
      {name: 'bad', json_value: '{'},
    ),
    {
      chrome_benchmark_metadata: {
        benchmark_start_time_us: 1500,
        story_run_time_us: 2000,
        benchmark_name: 'b',
        story_tags: ['x', 'y'],
        story_run_index: 3,
        had_failures: true,
      },
    },
  ]);
  const telemetry = {
    benchmarkStart: 1.5,
    traceStart: 2,
    benchmarks: ['b'],
    storyTags: ['x', 'y'],
    storysetRepeats: [3],
    hadFailures: [true],
  };
  assert.deepEqual(document.metadata, {
    text: '"new"',
    int: -1,
    bool: 1,
    json: {a: [1]},
    number: 2.5,
    bad: '{',
    telemetry,
  });
});

test('embedded JSON events and ftrace text are joined across packets', async () => {
  const events = [1, 2].map((ts) => ({ph: 'I', name: 'a', cat: 'c', pid: 1, tid: 2, ts, args: {}}));
  const json = JSON.stringify(events).slice(1, -1);
  const line = '  task-7     (    7) [000] .... 1.000000: cpu_idle: state=1 cpu_id=0';
  const result = await toJson([
    {
      chrome_events: {
        legacy_json_trace: {type: 'USER_TRACE', data: json.slice(0, 20)},
        legacy_ftrace_output: line.slice(0, 20),
      },
    },
    {
      chrome_events: {
        legacy_json_trace: {type: 'USER_TRACE', data: json.slice(20)},
        legacy_ftrace_output: `${line.slice(20)}\n`,
      },
    },
  ]);
  assert.deepEqual(result.events, events);
  assert.equal(eventLines(result.document.systemTraceEvents)[0], line);
});

test('the packets of one timestamp make one memory dump', async () => {
  const dump = (time, level_of_detail, ...process_memory_dumps) => ({
    timestamp: us(time),
    memory_tracker_snapshot: {level_of_detail, process_memory_dumps},
  });
  const totals = (time) => ({
    timestamp: us(time),
    process_stats: {
      processes: {
        pid: 10,
        chrome_private_footprint_kb: 1,
        chrome_peak_resident_set_kb: 2,
        is_peak_rss_resettable: true,
      },
    },
  });
  const entries = [
    {name: 'count', units: 'COUNT', value_uint64: 17},
    {name: 'used', units: 'BYTES', value_uint64: 0},
    {name: 'note', value_string: 'n'},
  ];
  const shared = {id: 0xb, absolute_name: 'global/1', size_bytes: 16, weak: true};
  const region = {
    file_name: 'lib',
    protection_flags: 5,
    start_address: 0xf00,
    size_kb: 4,
    private_clean_resident_kb: 1,
    private_dirty_kb: 2,
    shared_clean_resident_kb: 3,
    shared_dirty_resident_kb: 4,
    proportional_resident_kb: 5,
    swap_kb: 6,
  };
  const {events} = await toJson([
    totals(1),
    dump(1, 0, {pid: 10, allocator_dumps: [{id: 0xa, absolute_name: 'malloc', size_bytes: 255, entries}, shared]}),
    dump(3, 1, {pid: 10}),
    totals(2),
    dump(
      1,
      0,
      {pid: 10, memory_edges: {source_id: 0xa, target_id: 0xb, importance: 2}},
      {pid: 20, allocator_dumps: shared},
    ),
    {timestamp: us(1), smaps_packet: {pid: 10, entries: region}},
  ]);
  const bytes = (value) => ({type: 'scalar', units: 'bytes', value});
  const attrs = {
    size: bytes('ff'),
    count: {type: 'scalar', units: 'objects', value: '11'},
    used: bytes('0'),
    note: {type: 'string', units: '', value: 'n'},
  };
  assert.deepEqual(
    events.map(({args}) => args.dumps),
    [
      {
        level_of_detail: 'detailed',
        process_totals: {private_footprint_bytes: '400', peak_resident_set_size: '800', is_peak_rss_resettable: true},
        allocators: {malloc: {guid: 'a', attrs}, 'global/1': {guid: 'b', flags: 1, attrs: {size: bytes('10')}}},
        allocators_graph: [{source: 'a', target: 'b', importance: 2, type: 'ownership'}],
        process_mmaps: {
          vm_regions: [
            {
              mf: 'lib',
              pf: 5,
              sa: 'f00',
              sz: '1000',
              bs: {pc: '400', pd: '800', sc: 'c00', sd: '1000', pss: '1400', sw: '1800'},
            },
          ],
        },
      },
      {level_of_detail: 'detailed', allocators: {'global/1': {guid: 'b', flags: 1, attrs: {}}}},
      {level_of_detail: 'light'},
    ],
  );
  assert.deepEqual(
    events.map(({ph, cat, name, pid, tid, ts, id}) => [ph, cat, name, tid, pid, ts, id]),
    [
      [10, 1, '0x1'],
      [20, 1, '0x1'],
      [10, 3, '0x2'],
    ].map((rest) => ['v', 'disabled-by-default-memory-infra', 'periodic_interval', -1, ...rest]),
  );
});
