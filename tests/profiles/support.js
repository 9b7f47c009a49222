// Builds traces with profiles, and reads pprof files back.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import {cli, runEverywhere, tempDir, tempFile} from '../support/run.js';

const {root} = protobuf.parse(
  `syntax = "proto3";
  message Profile {
    repeated Type types = 1; repeated Sample samples = 2; repeated Mapping mappings = 3;
    repeated Location locations = 4; repeated Function functions = 5; repeated string strings = 6;
  }
  message Type { int64 name = 1; int64 unit = 2; }
  message Sample { repeated uint64 locations = 1; repeated int64 values = 2; }
  message Mapping { uint64 id = 1; uint64 start = 2; uint64 end = 3; uint64 offset = 4; int64 name = 5; int64 build = 6; }
  message Location { uint64 id = 1; uint64 mapping = 2; repeated Line lines = 4; }
  message Line { uint64 function = 1; int64 number = 2; }
  message Function { uint64 id = 1; int64 name = 2; int64 system = 3; int64 file = 4; }`,
);
const Profile = root.lookupType('Profile');

/** Checks a file, and gives its `stacks` as {"root;leaf@FILE:LINE": values}, with inlined functions joined by `+`. */
export function readPprof(bytes) {
  const profile = Profile.toObject(Profile.decode(bytes), {longs: Number, defaults: true});
  const {strings, functions, locations, mappings} = profile;
  assert.equal(strings[0], '');
  for (const table of [functions, locations, mappings]) table.forEach(({id}, index) => assert.equal(id, index + 1));
  const lineText = (line) => {
    const {name, file} = functions[line.function - 1];
    return strings[name] + (file || line.number ? `@${strings[file]}:${line.number}` : '');
  };
  const frames = locations.map(({lines}) => lines.map(lineText).reverse().join('+'));
  const stacks = {};
  const used = new Set();
  for (const sample of profile.samples) {
    assert.equal(sample.values.length, profile.types.length);
    for (const id of sample.locations) used.add(id);
    const stack = sample.locations
      .map((id) => frames[id - 1])
      .reverse()
      .join(';');
    stacks[stack] = sample.values.map((value, index) => value + (stacks[stack]?.[index] ?? 0));
  }
  assert.equal(used.size, locations.length, 'every location is used');
  return {
    stacks,
    types: profile.types.map(({name, unit}) => `${strings[name]}/${strings[unit]}`),
    systemNames: functions.map(({system}) => strings[system]),
    mappings: mappings.map(({name, build, start, end, offset}) => ({
      name: strings[name],
      build: strings[build],
      start,
      end,
      offset,
    })),
  };
}

/** The files in the output of a test runner, in which each follows its message. */
export function splitFiles(output) {
  const starts = [...output.toString('latin1').matchAll(/\{"name":"[^]*?\}\}/g)];
  return starts.map(({0: message, index}, at) => ({
    ...JSON.parse(output.subarray(index, index + message.length)),
    ...readPprof(output.subarray(index + message.length, starts[at + 1]?.index)),
  }));
}

/** Runs the mode in wasm and natively. Gives `{files, stacks, counters, warnings}`, with the first file's stacks. */
export async function profilesOf(input, options) {
  const {output, report, error} = await runEverywhere(input, {mode: 'profile', ...options});
  assert.ifError(error);
  const files = splitFiles(output);
  return {files, stacks: files[0].stacks, ...report};
}

/** The environment without the variables that the commands read. */
export const cleanEnv = (added) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(PERFETTO|BREAKPAD|DEBUGINFOD)_/.test(name))),
  ...added,
});

/** Runs `traceconv profile`, which must succeed. Gives `{files, stacks, stderr}`, with the files by name. */
export function runProfile(input, args = [], env = {}) {
  const folder = tempDir();
  const {status, stdout, stderr} = cli(['profile', '--output-dir', folder, ...args, tempFile(input)], {
    env: cleanEnv(env),
  });
  assert.deepEqual([status, stdout.length], [0, 0], stderr);
  const names = fs.readdirSync(folder);
  const files = Object.fromEntries(names.map((name) => [name, readPprof(fs.readFileSync(path.join(folder, name)))]));
  return {files, stacks: files[names[0]].stacks, stderr};
}

export const on = (sequence, packets) =>
  [packets].flat(Infinity).map((packet) => ({...packet, trusted_packet_sequence_id: sequence}));

/**
 * A packet that clears its sequence and defines callstacks 1, 2, ... Each is a list of frames from the root; a frame
 * is a name or `{name, path, build, rel_pc, file, line, mapping}`.
 */
export function callstacks(...stacks) {
  const tables = {};
  const add = (table, entry) => {
    const entries = (tables[table] ??= []);
    return entries.push({iid: entries.length + 1, ...entry});
  };
  const text = (table, str) => (str ? add(table, {str}) : undefined);
  function addFrame(given) {
    const {
      name,
      path = '/lib/libapp.so',
      build,
      rel_pc,
      file,
      line,
      mapping,
    } = typeof given === 'string' ? {name: given} : given;
    const path_string_ids = path
      .split('/')
      .slice(1)
      .map((part) => text('mapping_paths', part));
    return add('frames', {
      function_name_id: text('function_names', name),
      mapping_id: add('mappings', {...mapping, build_id: text('build_ids', build), path_string_ids}),
      rel_pc,
      source_path_iid: text('source_paths', file),
      line_number: line,
    });
  }
  for (const stack of stacks) add('callstacks', {frame_ids: stack.map(addFrame)});
  return {incremental_state_cleared: true, interned_data: tables};
}

/** The trace clock is `offset` ahead of the clock of heap dumps. */
export const clocks = (offset = 0) => ({
  clock_snapshot: {
    clocks: [
      {clock_id: 6, timestamp: 1 + offset},
      {clock_id: 4, timestamp: 1},
    ],
  },
});

/** Each sample is [callstack, allocations, bytes, frees, freed bytes], or a HeapSample. */
export function dump(timestamp, samples, {packet, ...fields} = {}) {
  const sampleOf = ([callstack_id, alloc_count, self_allocated, free_count, self_freed]) => ({
    callstack_id,
    alloc_count,
    self_allocated,
    free_count,
    self_freed,
  });
  const process_dumps = {
    pid: 7,
    heap_name: 'libc.malloc',
    timestamp,
    ...fields,
    samples: samples.map((sample) => (Array.isArray(sample) ? sampleOf(sample) : sample)),
  };
  return {profile_packet: {...packet, process_dumps}};
}

export const cpuSample = (callstack_iid, fields) => ({perf_sample: {pid: 7, callstack_iid, ...fields}});

/** A trace's packets in which process 7 has one CPU sample of each stack. */
export const sampled = (...stacks) => [callstacks(...stacks), stacks.map((_, index) => cpuSample(index + 1))];

/** A whole graph. Objects are `{id: [class, size, ...references]}`, and roots are ids. */
export function heapGraph(objects, roots, {timestamp = 500, pid = 7, location} = {}) {
  const classes = [...new Set(Object.values(objects).map(([name]) => name))];
  const heap_graph = {
    pid,
    objects: Object.entries(objects).map(([id, [name, self_size, ...reference_object_id]]) => ({
      id,
      type_id: classes.indexOf(name) + 1,
      self_size,
      reference_object_id,
    })),
    roots: {root_type: 'ROOT_JNI_GLOBAL', object_ids: roots},
    types: classes.map((class_name, index) => ({id: index + 1, class_name, location_id: 1})),
    location_names: location && {iid: 1, str: location},
  };
  return {timestamp, heap_graph};
}

/** Process 7 has three dumps, CPU samples and two graphs; process 8 has one dump. Each time is 1000 past its dump's. */
export const MIXED = [
  clocks(1000),
  {process_tree: {processes: {pid: 7, cmdline: ['com.example.app', '--flag']}}},
  callstacks(['main', 'load'], ['main', 'draw']),
  dump(100, [[1, 1, 10]], {start_timestamp: 50}),
  dump(200, [[1, 2, 20, 1, 10]], {start_timestamp: 100}),
  dump(300, [[2, 1, 5]], {start_timestamp: 200}),
  dump(200, [[2, 3, 9]], {pid: 8}),
  [1, 2, 2].map((stack) => ({timestamp: 1010 - stack, ...cpuSample(stack)})),
  heapGraph({1: ['App', 16, 2], 2: ['View', 8]}, [1], {timestamp: 1500}),
  heapGraph({1: ['App', 16]}, [1], {timestamp: 1600}),
];

export const MIXED_STACKS = {
  dumps: [
    {'main;load': [1, 10, 1, 10]},
    {'main;load': [2, 20, 1, 10]},
    {'main;load': [2, 20, 1, 10], 'main;draw': [1, 5, 1, 5]},
  ],
  perf: {'main;load': [1], 'main;draw': [2]},
  graphs: [
    {'App [ROOT_JNI_GLOBAL]': [1, 16], 'App [ROOT_JNI_GLOBAL];View': [1, 8]},
    {'App [ROOT_JNI_GLOBAL]': [1, 16]},
  ],
};
