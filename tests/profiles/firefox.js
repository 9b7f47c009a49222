// Reads a Firefox profile back, and checks what the profiler takes for granted.
import assert from 'node:assert/strict';
import {sumByStack} from './samples.js';

/** The columns that the profiler's types require in version 63. */
const COLUMNS = {
  stackTable: 'frame prefix',
  frameTable: 'address category column func inlineDepth innerWindowID line nativeSymbol subcategory',
  funcTable: 'columnNumber isJS lineNumber name relevantForJS resource source',
  resourceTable: 'host lib name type',
  nativeSymbols: 'address functionSize libIndex name',
  sources: 'filename id sourceMapURL startColumn startLine',
  samples: 'stack time',
  markers: 'category data endTime name phase startTime',
  counter: 'count time',
};

function rowsOf(table, kind) {
  const names = Object.keys(table).filter((name) => Array.isArray(table[name]));
  assert.equal(names.sort().join(' '), COLUMNS[kind]);
  for (const name of names) assert.equal(table[name].length, table.length, `${kind}.${name}`);
  return Array.from(table, (_, index) => Object.fromEntries(names.map((name) => [name, table[name][index]])));
}

function at(list, index) {
  assert.ok(index in list, `the index ${index} is in its table`);
  return list[index];
}

const assertRising = (times) =>
  assert.deepEqual(
    times,
    times.toSorted((a, b) => a - b),
  );

/** Gives `{meta, threads, counters, stacks}`. A marker is `[name, start, end, args?]`, and `stacks` sums all threads. */
export function readFirefox(text) {
  const {meta, shared, threads, counters} = JSON.parse(text);
  const {stringArray: strings, ...given} = shared;
  const tables = Object.fromEntries(Object.entries(given).map(([kind, table]) => [kind, rowsOf(table, kind)]));
  assert.equal(meta.preprocessedProfileVersion, 63);
  assert.ok(meta.interval > 0 && meta.profilingEndTime > meta.profilingStartTime);
  assert.ok(meta.categories.some(({color}) => color === 'grey'));
  assert.equal(new Set(threads.map(({tid}) => tid)).size, threads.length);

  const stacks = [];
  for (const {prefix, frame} of tables.stackTable) {
    const {func, category} = at(tables.frameTable, frame);
    const {name, resource, source} = at(tables.funcTable, func);
    at(meta.categories, category);
    if (resource !== -1) at(strings, at(tables.resourceTable, resource).name);
    if (source !== null) at(strings, at(tables.sources, source).filename);
    stacks.push((prefix === null ? '' : `${at(stacks, prefix)};`) + at(strings, name));
  }

  function readMarker({name, startTime, endTime, phase, category, data}) {
    at(meta.categories, category);
    assert.ok(meta.markerSchema.some((schema) => schema.name === data.type));
    assert.ok(phase === 1 ? endTime >= startTime : endTime === null);
    const end = ['instant', endTime, 'unfinished'][phase];
    return [at(strings, name), startTime, end, ...(data.args ? [JSON.parse(data.args)] : [])];
  }
  const readThreads = threads.map(({name, processName, pid, tid, isMainThread, samples, markers}) => {
    assertRising(samples.time);
    assert.equal(typeof pid, 'string');
    return {
      ...{name, processName, pid, tid, isMainThread},
      samples: rowsOf(samples, 'samples').map(({stack, time}) => [time, at(stacks, stack)]),
      markers: rowsOf(markers, 'markers').map(readMarker),
    };
  });
  const readCounters = counters.map(({name, pid, mainThreadIndex, samples}) => {
    assert.equal(at(threads, mainThreadIndex).pid, pid);
    assertRising(samples.time);
    let value = 0;
    return {name, pid, values: rowsOf(samples, 'counter').map(({time, count}) => [time, (value += count)])};
  });
  const counted = readThreads.flatMap(({samples}) => samples.map(([, stack]) => [stack, 1]));
  return {meta, threads: readThreads, counters: readCounters, stacks: sumByStack(counted)};
}
