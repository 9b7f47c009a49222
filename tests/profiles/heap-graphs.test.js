import assert from 'node:assert/strict';
import fs from 'node:fs';
import {test} from 'node:test';
import {writeHeapGraph} from '../../bench/heap-profiles.js';
import {finishJob} from '../../js/core/job.js';
import {startJob} from '../../js/node/host.js';
import {trace} from '../support/encode.js';
import {tempFile} from '../support/run.js';
import {heapGraph, on, profilesOf} from './support.js';

const ROOT = ' [ROOT_JNI_GLOBAL]';
const types = (...names) =>
  names.map((name, index) => ({id: index + 1, ...(typeof name === 'string' ? {class_name: name} : name)}));
const graph = (fields) => ({timestamp: 5, heap_graph: {pid: 7, ...fields}});
const rootsOf = (...object_ids) => ({root_type: 'ROOT_JNI_GLOBAL', object_ids});

test('each object stands under the first that reaches it, and equal classes merge', async () => {
  // Root A sorts before root Z. Of its references, 4 is mentioned before 5, and so reaches 6 first.
  const objects = {
    1: ['Z', 1, 4],
    2: ['A', 2, 5, 4, 3, 0, 99],
    3: ['Q', 4],
    4: ['P', 8, 6],
    5: ['Q', 16, 6],
    6: ['Leaf', 32, 2],
    7: ['Garbage', 64],
  };
  const {files, stacks} = await profilesOf(trace(heapGraph(objects, [1, 2, 98])));
  assert.deepEqual(stacks, {
    [`A${ROOT}`]: [1, 2],
    [`Z${ROOT}`]: [1, 1],
    [`A${ROOT};Q`]: [2, 20],
    [`A${ROOT};P`]: [1, 8],
    [`A${ROOT};P;Leaf`]: [1, 32],
  });
  assert.deepEqual(
    [files[0].name, files[0].types, files[0].mappings],
    ['java_heap_dump.1.7.pb', ['Total allocation count/count', 'Total allocation size/bytes'], []],
  );
});

test('ids and heap types carry across packets, while another sequence has its own graph', async () => {
  const first = {
    continued: true,
    index: 0,
    objects: {
      id: 100,
      type_id: 1,
      reference_field_id_base: 100,
      reference_object_id: [8, 0],
      runtime_internal_object_id: 116,
    },
  };
  const second = {
    continued: true,
    index: 1,
    objects: [
      {id_delta: 8, type_id: 2},
      {id_delta: 8, type_id: 2, self_size: 1},
      {id_delta: 8, type_id: 2, heap_type_delta: 'HEAP_TYPE_ZYGOTE'},
    ],
  };
  const last = {
    index: 2,
    objects: {id_delta: 8, type_id: 2},
    roots: rootsOf(100),
    types: types('A', {class_name: 'B', object_size: 10}),
  };
  const input = trace(
    on(1, graph(first)),
    on(2, heapGraph({100: ['Other', 3]}, [100], {pid: 8})),
    on(1, [graph(second), graph(last)]),
  );
  const {files, warnings} = await profilesOf(input);
  assert.deepEqual(
    files.map(({stacks}) => stacks),
    [{[`A${ROOT}`]: [1, 0], [`A${ROOT};B`]: [2, 11], 'B [ROOT_VM_INTERNAL]': [2, 20]}, {[`Other${ROOT}`]: [1, 3]}],
  );
  assert.deepEqual(warnings, []);
});

test('a root that is listed twice takes the stronger type, or else the first', async () => {
  const roots = [
    ['JAVA_FRAME', 1, 2, 3],
    ['JNI_GLOBAL', 1],
    ['JNI_LOCAL', 1, 2],
    ['DEBUGGER', 3],
    ['STICKY_CLASS', 4],
    ['JNI_GLOBAL', 4],
  ];
  const input = trace(
    graph({
      objects: [1, 2, 3, 4].map((id) => ({id, type_id: id})),
      types: types('A', 'B', 'C', 'D'),
      roots: roots.map(([type, ...object_ids]) => ({root_type: `ROOT_${type}`, object_ids})),
    }),
  );
  assert.deepEqual(Object.keys((await profilesOf(input)).stacks), [
    'A [ROOT_JNI_GLOBAL]',
    'B [ROOT_JNI_LOCAL]',
    'C [ROOT_JAVA_FRAME]',
    'D [ROOT_STICKY_CLASS]',
  ]);
});

const FIELDS = [
  'java.lang.Object java.lang.ref.Reference.referent',
  'X.other',
  'sun.misc.Cleaner.next',
  'sun.misc.Cleaner.thunk',
  'libcore.util.NativeAllocationRegistry$CleanerThunk.this$0',
];
const field_names = FIELDS.map((str, index) => ({iid: index + 1, str}));

test('a weak referent is not followed, a soft one is, and a cycle of superclasses ends', async () => {
  const input = trace(
    graph({
      field_names,
      types: types(
        {class_name: 'Reference', reference_field_id: 1},
        {class_name: 'Weak', kind: 'KIND_WEAK_REFERENCE', superclass_id: 1, reference_field_id: 2},
        {class_name: 'Soft', kind: 'KIND_SOFT_REFERENCE', superclass_id: 1},
        {class_name: 'Loop', kind: 'KIND_PHANTOM_REFERENCE', superclass_id: 4},
        'Held',
      ),
      objects: [
        {id: 1, type_id: 2, reference_object_id: [11, 12]},
        {id: 2, type_id: 3, reference_object_id: 13},
        {id: 3, type_id: 4, reference_object_id: 14},
        {id: 4, type_id: 5, reference_object_id: 12, reference_field_id: [1, 2]},
        ...[11, 12, 13, 14].map((id) => ({id, type_id: 5, self_size: id})),
      ],
      roots: rootsOf(1, 2, 3, 4),
    }),
  );
  const {stacks, counters} = await profilesOf(input);
  const held = Object.entries(stacks).filter(([stack]) => stack.includes('Held'));
  assert.deepEqual(Object.fromEntries(held), {
    [`Weak${ROOT};Held`]: [1, 11],
    [`Soft${ROOT};Held`]: [1, 13],
    [`Loop${ROOT};Held`]: [1, 14],
  });
  assert.deepEqual(counters, {heap_object_malformed: 1});
});

test('native memory is credited to the referent of each cleaner that has not run', async () => {
  const cleaner = (id, next) => ({id, type_id: 2, reference_field_id: [1, 3, 4], reference_object_id: [1, next, 5]});
  const input = trace(
    graph({
      field_names,
      types: types('Bitmap', 'sun.misc.Cleaner', 'Thunk', 'Registry'),
      objects: [
        {id: 1, type_id: 1, self_size: 8},
        cleaner(2, 0),
        cleaner(3, 2),
        cleaner(4, 4),
        {id: 5, type_id: 3, reference_field_id: 5, reference_object_id: 6},
        {id: 6, type_id: 4, native_allocation_registry_size_field: 1001},
      ],
      roots: rootsOf(1),
    }),
  );
  assert.deepEqual((await profilesOf(input)).stacks, {
    [`Bitmap${ROOT}`]: [1, 8],
    [`Bitmap${ROOT};[native] Bitmap${ROOT}`]: [1, 2000],
  });
});

test('graphs that lack packets are written and warned of, and do not run into the next', async () => {
  const cutShort = {continued: true, index: 0, objects: {id: 1, type_id: 1, self_size: 4}, roots: rootsOf(1)};
  const withoutStart = {index: 3, objects: {id: 1, type_id: 1}, types: types('A')};
  const input = trace(
    graph(cutShort),
    {...graph({...cutShort, types: types('B')}), timestamp: 6},
    graph({...withoutStart, pid: 8}),
    graph({pid: 9}),
  );
  const {files, counters} = await profilesOf(input);
  assert.deepEqual(
    files.map(({stacks}) => stacks),
    [{[ROOT]: [1, 4]}, {[`B${ROOT}`]: [1, 4]}, {'ERROR: INCOMPLETE GRAPH (try increasing buffer size)': [1, 1]}],
  );
  assert.deepEqual(counters, {heap_graph_incomplete: 3, heap_object_without_class: 1});
});

async function convertChain(length) {
  const file = tempFile('');
  writeHeapGraph(file, 1000 + length, length);
  const {stacks, counters} = await profilesOf(fs.readFileSync(file));
  const depth = Math.max(...Object.keys(stacks).map((stack) => stack.split(';').length));
  return {stacks, counters, depth, objects: Object.values(stacks).reduce((sum, [count]) => sum + count, 0)};
}

test('progress goes on while a graph is searched', async (t) => {
  const file = tempFile('');
  writeHeapGraph(file, 300_000, 100);
  // With this clock, every step reports.
  let now = 0;
  t.mock.method(performance, 'now', () => (now += 1000));
  const stepsAt = new Map();
  const onProgress = ({fraction}) => stepsAt.set(fraction, (stepsAt.get(fraction) ?? 0) + 1);
  await finishJob(startJob(file, {mode: 'profile'}, {onProgress}));
  assert.ok(stepsAt.size > 40 && Math.max(...stepsAt.values()) < 8, String([...stepsAt]));
});

test('a long chain keeps its whole stacks', async () => {
  const {depth, objects, counters} = await convertChain(700);
  assert.deepEqual([depth, objects, counters], [700, 1700, {}]);
});

test('a chain too long for any file is folded, and loses no object', async () => {
  const {stacks, depth, objects, counters} = await convertChain(100_000);
  const folded = 100_000 - 512;
  assert.deepEqual([depth, objects, counters], [514, 101_000, {heap_object_folded: folded}]);
  const [, values] = Object.entries(stacks).find(([stack]) =>
    stack.endsWith(';[deeper objects];java.util.LinkedList$Node'),
  );
  assert.deepEqual(values, [folded, folded * 32]);
});
