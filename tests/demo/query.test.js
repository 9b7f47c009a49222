import assert from 'node:assert/strict';
import {test} from 'node:test';
import {bundle, kernelEvent} from '../convert/packets.js';
import {trace} from '../support/encode.js';
import {tempFile} from '../support/run.js';
import {openDemo} from './site.js';

const {page, button, click, message, open, download} = await openDemo();

async function run(sql) {
  await page.fill('#sql', sql);
  await click('Run query');
}

test('typed SQL comes back after a ready-made query, by Undo or by a button', async () => {
  await open();
  const typed = 'SELECT 1';
  await page.fill('#sql', typed);
  await click('List the tables');
  assert.match(await page.innerText('#rows'), /thread_state\tid, ts, dur/);
  await page.press('#sql', 'Control+z');
  assert.equal(await page.inputValue('#sql'), typed);
  await click('Counters');
  await click('Longest slices');
  await click('Back to my query');
  assert.equal(await page.inputValue('#sql'), typed);
});

test('an error gives its position, and selects the word there', async () => {
  await open();
  await run("SELECT name,\n  '🙂', durr FROM slice");
  assert.match(await message(), /No such column: durr.*line 2, column 8/);
  const selected = await page.$eval('#sql:focus', (box) => box.value.slice(box.selectionStart, box.selectionEnd));
  assert.equal(selected, 'durr');
});

test('the CSV has all rows, runs no statement again, and holds no formula', async () => {
  await open();
  await run(`CREATE TABLE t AS SELECT '=1+1' AS "@a,b", -2 AS n, 'say "x"' AS q, NULL AS z, x'0a' AS b FROM ftrace_event LIMIT 600;
    SELECT * FROM t`);
  const {name, bytes} = await download(() => button('Download CSV').click());
  assert.equal(name, 'gallery.query.csv');
  assert.equal(String(bytes), `"'@a,b","n","q","z","b"\r\n${`"'=1+1",-2,"say ""x""",,0x0a\r\n`.repeat(600)}`);
});

test("the Counters query finds the kernel's counters, which are all that some Android traces have", async () => {
  await open(tempFile(trace(bundle(0, [kernelEvent(1, 0, {cpu_frequency: {state: 300, cpu_id: 0}})]))));
  await click('Counters');
  assert.match(await page.innerText('#rows'), /cpufreq\t1\t300/);
});

test('a long name leaves the numbers in view, on a phone too', async () => {
  for (const width of [1280, 340]) {
    await page.setViewportSize({width, height: 700});
    await open();
    await run(`SELECT '${'long'.repeat(100)}' AS name, 12345 AS count`);
    assert.ok(await page.$eval('#rows', (rows) => rows.scrollWidth <= rows.clientWidth), `at ${width} px`);
  }
});
