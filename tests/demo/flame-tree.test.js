import assert from 'node:assert/strict';
import {test} from 'node:test';
import {flameTree, topFunctions, valueUnder} from '../../web-demo/src/flame-tree.js';

const profileOf = (...sample) => ({
  stringTable: {strings: ['', 'main', 'inlined', '/lib/libc.so']},
  function: [0, 1, 2].map((name) => ({id: name + 1, name})),
  mapping: [{id: 1, filename: 3}],
  location: [
    {id: 1, line: [{functionId: 3}, {functionId: 2}]},
    {id: 2, line: [{functionId: 1}], mappingId: 1},
  ],
  sample,
});

const frame = (name, value, ...children) => ({name, value, children});

test('stacks merge from the root, with inlined and unnamed frames', () => {
  const profile = profileOf(
    {locationId: [2, 1], value: [9, 5n]},
    {locationId: [1], value: [9, 2]},
    {locationId: [2], value: [9, 0]},
  );
  assert.deepEqual(
    flameTree(profile, 1),
    frame('all', 7, frame('main', 7, frame('inlined', 7, frame('[libc.so]', 5)))),
  );
});

test('a very deep stack ends in a frame that says so', () => {
  let last = flameTree(profileOf({locationId: Array(100_000).fill(2), value: [1]}), 0);
  let depth = 0;
  for (; last.children.length; depth++) last = last.children[0];
  assert.deepEqual([depth, last.name, last.value], [201, '[deeper frames]', 1]);
});

test('a recursion counts once, in the top functions and in a search', () => {
  const tree = frame('all', 10, frame('a', 7, frame('b', 6, frame('a', 5))), frame('b', 3));
  assert.deepEqual(topFunctions(tree), [
    {name: 'a', self: 6, total: 7},
    {name: 'b', self: 4, total: 9},
  ]);
  assert.deepEqual(
    ['a', 'b', 'all'].map((sought) => valueUnder(tree, (name) => name === sought)),
    [7, 9, 0],
  );
});
