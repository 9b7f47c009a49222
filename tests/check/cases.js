// Small traces, and what the v47 legacy viewer finds in them: its counts other than 0, and its warnings.
const on = {pid: 1, tid: 1, cat: 'c', name: 'a', args: {}};
export const event = (ph, ts, more) => ({...on, ph, ts, ...more});
const slice = (ts, dur, more) => event('X', ts, {dur, ...more});
const metadata = (name, args) => event('M', 0, {name, args});
const one = {processes: 1, threads: 1};

const sized = (guid, bytes, more) => ({
  guid,
  attrs: {size: {type: 'scalar', units: 'bytes', value: bytes.toString(16)}},
  ...more,
});
const owns = (source, target, type = 'ownership') => ({source, target, type});
const dump = (dumps, more) => event('v', 1, {id: '0x1', args: {dumps}, ...more});
const dumped = {processes: 1, globalMemoryDumps: 1, processMemoryDumps: 1};
const profile = (ts, data) => event('P', ts, {name: 'ProfileChunk', id: '0x1', args: {data}});
const node = (id, parent) => ({id, parent, callFrame: {functionName: 'f', url: ''}});
const snapshot = (ts, value, more) => event('O', ts, {id: '0x1', args: {snapshot: value}, ...more});
const marker = (text) => `# tracer: nop\n  sh-1 [000] ...1 1.000000: tracing_mark_write: ${text}\n`;

/** Each is a name, a trace, the counts and the warnings. */
export const OPENED = [
  [
    'slices pair in the order of the file',
    [
      event('B', 5, {args: {x: 1, y: 1}}),
      event('B', 6),
      event('E', 7, {name: 'b'}),
      event('I', 1, {dur: 0}),
      event('E', 8, {args: {x: 2, z: 1}}),
      event('E', 9),
      event('B', 9),
    ],
    {...one, slices: 3},
    {title_match_error: 1, arg_merge_error: 1, duration_parse_error: 2},
  ],
  [
    'ids are keys of JavaScript, and an empty thread is dropped',
    [
      slice(1, 1),
      slice(1, 1, {pid: '1', tid: '1'}),
      slice(1, 1, {pid: 2}),
      slice(1, 1, {pid: 1.5}),
      {...metadata('thread_name', {name: 'idle'}), tid: 9},
      slice(1, 1, {pid: 3, cat: 'trace_event_overhead'}),
    ],
    {processes: 3, threads: 3, slices: 4},
    {},
  ],
  [
    'instants, by their scope',
    ['t', 'p', 'g', 'x', undefined].map((s) => event('i', 1, {s})),
    {...one, slices: 2, instants: 2},
    {instant_parse_error: 1},
  ],
  [
    'a counter keeps its first series',
    [
      event('C', 1, {args: {x: 1, y: 2}}),
      event('C', 2, {args: {z: 1}}),
      event('C', 2, {id: 1, args: {x: 1}}),
      event('C', 3, {name: 'b'}),
    ],
    {processes: 1, counters: 3, counterSamples: 5},
    {counter_parse_error: 1},
  ],
  [
    'unknown phases and metadata',
    [
      event('V', 1),
      {},
      metadata('colour', {}),
      metadata('process_labels', {}),
      metadata('num_cpus', {number: 2}),
      metadata('colour', '__stripped__'),
      event('c', 1),
      event('(', 1, {id: 1}),
      event(')', 2, {id: 1}),
    ],
    {processes: 1},
    {parse_error: 2, metadata_parse_error: 2, clock_sync_parse_error: 1},
  ],
  [
    'nestable async slices pair in time order',
    [
      event('e', 9, {id: 1}),
      event('b', 1, {id: 1}),
      event('b', 2, {id: 1, name: 'never ends', tid: 2}),
      event('n', 3, {id: 1}),
      event('e', 4, {id2: {local: 1}}),
      event('b', 1),
      event('b', 1, {id: 2, cat: 'blink.user_timing', name: 'g:x'}),
      event('e', 2, {id: 3, cat: 'blink.user_timing', name: 'g:x'}),
    ],
    {...one, asyncSlices: 5},
    {async_slice_parse_error: 3},
  ],
  [
    'legacy async slices have steps of one kind',
    [
      ...['S', 'S', 'T', 'T', 'F', 'F'].map((ph, ts) => event(ph, ts, {id: 1, args: {step: 's'}})),
      ...['S', 'T', 'p', 'F', 'S'].map((ph, ts) => event(ph, ts, {id: 2, args: {step: 's'}})),
    ],
    {...one, asyncSlices: 4},
    {async_slice_parse_error: 4},
  ],
  [
    'flows need slices',
    [
      event('s', 2, {id: 1}),
      event('s', 3, {id: 1}),
      event('t', 4, {id: 1}),
      event('f', 5, {id: 1, bp: 'x'}),
      event('f', 15, {id: 1}),
      event('s', 12, {id: 2}),
      event('f', 13, {id: 2}),
      event('s', 4, {id: 3}),
      event('f', 40, {id: 3, bp: 'e'}),
      event('s', 1),
      slice(0, 10),
      event('B', 20),
      slice(25, 5),
    ],
    {...one, slices: 3, flows: 2},
    {
      flow_slice_parse_error: 1,
      flow_slice_start_error: 2,
      flow_slice_end_error: 1,
      flow_slice_ordering_error: 1,
      flow_slice_bind_point_error: 1,
    },
  ],
  [
    'one bind_id may have many ends',
    [{flow_in: true}, {flow_out: true}, {flow_in: true}, {flow_in: true, flow_out: true}, {flow_in: true}, {}].map(
      (flags, ts) => slice(ts, 1, {bind_id: '0x1', ...flags}),
    ),
    {...one, slices: 6, flows: 3},
    {flow_slice_parse_error: 1, flow_slice_ordering_error: 1},
  ],
  [
    'object lifetimes',
    [
      event('N', 1, {id: '0x1'}),
      event('N', 2, {id: '0x1'}),
      snapshot(3, {layers: [{id: 'Layer/7'}, {id: 'Layer/7'}]}),
      snapshot(3, {}),
      snapshot(4, {}, {name: 'b'}),
      snapshot(5, {base_type: 'a'}, {name: 'b'}),
      snapshot(6, undefined),
      event('D', 7, {id: '0x1', cat: 'd'}),
      event('N', 8),
    ],
    {processes: 1, objectSnapshots: 3},
    {object_parse_error: 7, object_snapshot_parse_error: 1},
  ],
  [
    'samples may come before their threads and frames',
    {
      samples: [1, 1, 9].map((tid) => ({tid, ts: 1, sf: 1, name: 's'})),
      traceEvents: [slice(1, 1, {sf: 1, esf: 5}), event('I', 1, {sf: 1, stack: []}), event('P', 1)],
      stackFrames: {1: {name: 'f', parent: '2'}},
      traceAnnotations: [{typeName: 'arrow'}],
    },
    {...one, slices: 2, samples: 3},
    {sample_import_error: 2, metadata_parse_error: 2, stack_frame_and_stack_error: 1, annotation_warning: 1},
  ],
  [
    "V8's profiles",
    [
      profile(2, {cpuProfile: {nodes: [node(1), node(2, 1)], samples: [1, 2, 2, 3]}, timeDeltas: [1, 1, 1, 1]}),
      {...profile(1, {startTime: 1}), name: 'Profile'},
      ...['js', 'gc'].map((state) => event('P', 1, {name: 'V8Sample', args: {data: {stack: [], vm_state: state}}})),
    ],
    {...one, samples: 3},
    {},
  ],
  [
    'an allocator dump that owns its sibling is not counted twice',
    [
      dump({
        allocators: {
          a: sized('1', 10),
          'a/b': sized('2', 10),
          'a/c/d': sized('3', 8),
          'a/weak': sized('4', 99, {flags: 1}),
        },
        allocators_graph: [owns('3', '2'), owns('2', '1', 'retention')],
      }),
    ],
    dumped,
    {},
  ],
  [
    'sizes that do not add up',
    [
      dump({
        allocators: {
          malloc: sized('1', 10),
          'malloc/a/b': sized('2', 5),
          tracing: sized('3', 6),
          'global/g': sized('4', 1),
        },
      }),
      dump({allocators: {v8: sized('5', 2)}, allocators_graph: [owns('5', '4')]}, {pid: 2}),
    ],
    {processes: 2, globalMemoryDumps: 1, processMemoryDumps: 2},
    {memory_dump_parse_error: 2},
  ],
  [
    'bad edges, guids and attributes',
    [
      dump({
        allocators: {
          a: sized('1', 1),
          b: sized('2', 1),
          c: sized('1', 1),
          d: {},
          e: {guid: '5', attrs: {x: {type: 'list'}}},
        },
        allocators_graph: [owns('1', '2'), owns('1', '5'), owns('9', '1'), owns('1', '9'), owns('2', '5', 'love')],
      }),
      dump({allocators: {a: sized('1', 1), b: sized('7', 1)}}),
      dump(undefined),
      dump({}, {id: undefined}),
    ],
    dumped,
    {memory_dump_parse_error: 12},
  ],
  [
    'totals, regions, heaps and levels of detail',
    [
      metadata('typeNames', {typeNames: {1: 'T'}}),
      metadata('typeNames', {typeNames: {}}),
      metadata('stackFrames', {stackFrames: {1: {name: 'f'}}}),
      ...['light', 'detailed'].map((level) =>
        dump({
          level_of_detail: level,
          process_totals: {is_peak_rss_resetable: true},
          process_mmaps: {vm_regions: [{sa: '1', sz: '1', pf: 1, mf: 'f', bs: {pss: '1', zz: '1'}}]},
          heaps: {
            malloc: {
              entries: [
                {bt: '1', type: '1', size: '1'},
                {bt: '2', size: '1'},
                {bt: '', type: '2', size: '1'},
              ],
            },
            empty: {},
          },
        }),
      ),
    ],
    dumped,
    {metadata_parse_error: 1, memory_dump_parse_error: 13},
  ],
];

const withSystem = (text, traceEvents, domain) => ({
  traceEvents,
  systemTraceEvents: marker(text),
  metadata: {'clock-domain': domain},
});
const sync = event('c', 1, {args: {sync_id: 'k'}});

/** The viewer opens these. Its counts include what its other importer finds in the system trace. */
export const LINKED = [
  ['by the monotonic clock', withSystem('trace_event_clock_sync: parent_ts=0', [slice(1, 1)])],
  ['by a shared id', withSystem('trace_event_clock_sync: name=k', [sync], 'SYSTRACE')],
  [
    'by an old marker',
    withSystem(
      'trace_event_clock_sync: name=k',
      ['S', 'F'].map((ph) => event(ph, 1, {id: 1, name: 'ClockSyncEvent.k'})),
    ),
  ],
];

/** Each is the cause that check gives, and a trace that the viewer refuses. */
export const REFUSED = [
  ['a slice ends before it starts', [event('B', 2), event('E', 1)]],
  ['a slice has no name', [slice(1, 1, {name: undefined})]],
  ['an event has no pid', [slice(1, 1, {pid: undefined})]],
  ["an event's name is not a string", [slice(1, 1, {name: 5})]],
  ["cname is not one of the viewer's colours", [slice(1, 1, {cname: 'good'}), slice(1, 1, {cname: 'mauve'})]],
  ["the viewer cannot read an event's stack", [slice(1, 1, {stack: ['0x1']})]],
  ['a metadata event has no args', [metadata('thread_name', undefined)]],
  ['an event needs either id, or id2 with a local or a global id', [event('b', 1, {id2: {}})]],
  [
    'an f has neither bp nor cat',
    [slice(0, 5), event('s', 1, {id: 1, cat: undefined}), event('f', 2, {id: 1, cat: undefined})],
  ],
  ['an id inside a snapshot is not of the form name/id', [snapshot(1, {child: {id: 5}})]],
  ['samples and timeDeltas differ in length', [profile(1, {cpuProfile: {samples: [1]}, timeDeltas: []})]],
  ["a sample's frame is not in stackFrames", {traceEvents: [], samples: [{tid: 1, ts: 1, sf: 1}], stackFrames: {}}],
  [
    'the ownership of allocator dumps has a cycle',
    [dump({allocators: {a: sized('1', 1), b: sized('2', 1)}, allocators_graph: [owns('1', '2'), owns('2', '1')]})],
  ],
  ['one clock has two sync markers with one id', [sync, sync]],
  ['the viewer does not know the clock-domain', {traceEvents: [sync], metadata: {'clock-domain': 'SUNDIAL'}}],
  ['no clock sync marker links the system trace to the events', withSystem('B|1|x', [slice(1, 1)])],
  ['displayTimeUnit is neither ms nor ns', {traceEvents: [], displayTimeUnit: 'us'}],
  ['a string holds a raw control character', '[{"ph":"M","name":"a\tb"}]'],
  ['a comma comes before a closing bracket', '{"traceEvents":[{},]}'],
  ['the file is cut short', '{"traceEvents":[{}'],
];

export const bytesOf = (trace) => Buffer.from(typeof trace === 'string' ? trace : JSON.stringify(trace));
