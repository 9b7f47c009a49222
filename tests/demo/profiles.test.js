// Flame graphs, and the files that give their frames real names.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {gzipSync} from 'node:zlib';
import {armElf} from '../profiles/binaries.js';
import {heapGraph, MIXED, readPprof, sampled} from '../profiles/support.js';
import {trace} from '../support/encode.js';
import {tempFile} from '../support/run.js';
import {openDemo} from './site.js';

const {page, button, idle, click, open, download, drop, flameNames} = await openDemo();
const save = (name) => download(() => button(name).click());

const native = (rel_pc) => ({path: '/lib/libshop.so', build: Buffer.from('shop'), rel_pc});
const OBFUSCATED = tempFile(
  trace(
    sampled([{name: 'b.a', line: 2}, native(0x104)], [native(0x900)]),
    heapGraph({1: ['b', 8, 2], 2: ['c', 8]}, [1]),
  ),
);
const MAP = 'com.shop.Cart -> b:\n    1:3:void total():12:14 -> a\n';

/** What the list says of a file, once it says anything. */
async function outcomeOf(name) {
  const outcome = await page.locator('#symbol-names li', {hasText: name}).locator('.muted:not(:empty)').innerText();
  await idle();
  return outcome;
}

test("an obfuscated trace gets its map's names in each graph and download, until the map is removed", async () => {
  await open(OBFUSCATED);
  await drop('#symbols', tempFile(gzipSync(MAP), 'mapping.txt.gz'));
  assert.equal(await outcomeOf('mapping.txt.gz'), 'named 1 of 2 frames');
  assert.deepEqual(await flameNames('Cart'), ['all', 'com.shop.Cart [ROOT_JNI_GLOBAL]', 'c']);
  const {stacks} = readPprof((await save('Download pprof, Java heap')).bytes);
  assert.ok('com.shop.Cart [ROOT_JNI_GLOBAL];c' in stacks);
  assert.match(String((await save('For Firefox Profiler')).bytes), /com\.shop\.Cart\.total/);
  await click('Flame graph, CPU samples');
  assert.ok((await flameNames('Cart')).includes('com.shop.Cart.total'));
  await click('Remove mapping.txt.gz');
  assert.ok(!(await flameNames('b.a')).includes('com.shop.Cart.total'));
});

test('each added file says how many frames it named, or why none, whatever it is called', async () => {
  await open(OBFUSCATED);
  const files = {
    'library.txt': [armElf('shop', [['weigh', 0x100, 16]]), /^named 1 of 2 frames in \/lib\/libshop\.so$/],
    'names.so': [MAP, /^named 1 of \d frames$/],
    'other.so': [armElf('else', []), /^named no frame: .* has its build id/],
    'other.map': ['com.other.Thing -> z:\n', /^named no frame: .* none of its obfuscated names/],
    'diary.txt': ['Dear diary,', /^named no frame: it is no ELF/],
  };
  await drop('#symbols', ...Object.entries(files).map(([name, [bytes]]) => tempFile(bytes, name)));
  for (const [name, [, outcome]] of Object.entries(files)) assert.match(await outcomeOf(name), outcome);
  await click('Remove names.so');
  assert.ok((await flameNames('b.a')).includes('weigh'));
});

test('a file that is added while a task runs is used when that has ended', async () => {
  await open(OBFUSCATED);
  await page.fill('#sql', 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n');
  await button('Run query').click();
  await drop('#symbols', tempFile(MAP, 'mapping.txt'));
  await button('Remove mapping.txt').waitFor();
  await click('Cancel');
  assert.equal(await outcomeOf('mapping.txt'), 'named 1 of 2 frames');
  assert.match(await page.innerText('#message'), /^Cancelled/);
});

test('each dump downloads under a name of its own', async () => {
  await open(tempFile(trace(MIXED)));
  const names = new Set();
  const buttons = await button('Download pprof').all();
  for (const each of buttons) names.add((await download(() => each.click())).name);
  assert.deepEqual([buttons.length, names.size], [7, 7]);
});

test('the flame graph has sample counts, top functions and a search', async () => {
  await open(tempFile(trace(sampled(['main', 'parse(int)'], ['main', 'parse(int)'], ['main', 'draw'], ['idle']))));
  await click('Flame graph');
  const rows = () =>
    page
      .locator('#top-functions tbody tr')
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(' ')));
  await page.locator('.d3-flame-graph-label', {hasText: 'main (3 samples)'}).waitFor();
  assert.deepEqual((await rows()).sort(), ['draw 1 1', 'idle 1 1', 'main 0 3', 'parse(int) 2 2']);
  await page.getByLabel('Search the flame graph').fill('PARSE(');
  assert.equal(await page.innerText('#flame-found'), 'Found in 2 samples, 50.0%');
  assert.deepEqual(await rows(), ['parse(int) 2 2']);
  const marked = page.locator('#flame-graph g:has(> rect[fill="#b79cff"]) .d3-flame-graph-label');
  assert.equal(await marked.textContent(), 'parse(int) (2 samples)');
  await page.getByLabel('Search the flame graph').fill('');
  await click('main');
  assert.equal(await page.innerText('#flame-found'), 'Found in 3 samples, 75.0%');
});

test('the flame graph follows the width of the window', async () => {
  await open();
  await click('Flame graph, CPU samples');
  await page.setViewportSize({width: 400, height: 700});
  await page.waitForFunction(() => {
    const [box, root] = ['#flame-graph', '#flame-graph rect'].map((selector) => document.querySelector(selector));
    return box.clientWidth < 400 && Math.abs(root.getBoundingClientRect().width - box.clientWidth) < 2;
  });
  assert.ok((await flameNames('decode_mcu')).includes('decode_mcu'));
});
