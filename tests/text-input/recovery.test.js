// Broken JSON: what is repaired, what is skipped, and what is still refused.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {runCapped} from '../limits/support.js';
import {randomFrom} from '../properties/generate.js';
import {cli, runEverywhere, runWasm, tempFile} from '../support/run.js';
import {BROKEN_FILES, event} from './broken-files.js';

const JSON_MODE = {mode: 'json'};
const strict = (output) => JSON.parse(new TextDecoder('utf-8', {fatal: true}).decode(output));
const WARNING = /^the JSON has broken parts, (\d+) repaired and (\d+) skipped; the first is at line (\d+), column/;

for (const [name, [text, trace, counts]] of Object.entries(BROKEN_FILES)) {
  test(name, async () => {
    // The first 64 KB are sniffed at once, so only what follows them arrives byte by byte.
    for (const padded of [text, text.replace('"dur":1,', `"dur":1,${' '.repeat(66_000)}`) + ' '.repeat(66_000)]) {
      const {output, report, error} = await runEverywhere(Buffer.from(padded), JSON_MODE);
      assert.equal(error, undefined);
      assert.deepEqual(strict(output), trace);
      assert.equal(report.warnings.length, counts ? 1 : 0);
      const found = report.warnings[0]?.match(WARNING).slice(1).map(Number);
      assert.deepEqual(found, counts && [counts[0], counts[1], counts[2] ?? found[2]]);
    }
  });
}

test('check says that the legacy viewer refuses each of them', async () => {
  for (const [name, [text]] of Object.entries(BROKEN_FILES)) {
    const {report} = await runWasm(Buffer.from(text), {mode: 'check'});
    assert.ok(report.refusal, name);
  }
});

test('the command line converts a broken file, with one warning', () => {
  const [text, trace] = BROKEN_FILES['a missing quote'];
  const {status, stdout, stderr} = cli(['json', tempFile(text)]);
  assert.deepEqual([status, strict(stdout)], [0, trace]);
  assert.match(stderr, /^Warning: the JSON has broken parts, 0 repaired and 1 skipped; .* line 3, .*\n$/);
});

test('of a member that joined traces repeat, the first is kept', async () => {
  const trace = (ts) => JSON.stringify({traceEvents: [event(ts)], otherData: {ts}});
  const {output, report} = await runEverywhere(Buffer.from(trace(1) + trace(2)), JSON_MODE);
  assert.deepEqual(strict(output), {traceEvents: [event(1), event(2)], otherData: {ts: 1}});
  assert.deepEqual(report.counters, {damaged: 1, json_member_repeated: 1});
});

test('a fault in a large member ends that member alone', async () => {
  const list = JSON.stringify(Array(300_000).fill({k: 1})).slice(0, -1);
  const text = `{"big":{"list":${list},{"k":"a\\q"},{"k" 2},{"k":3}]},"next":1,"traceEvents":[${JSON.stringify(event(1))}]}`;
  const {big, ...rest} = strict((await runEverywhere(Buffer.from(text), JSON_MODE)).output);
  assert.deepEqual(big.list.slice(299_999), [{k: 1}, {k: 'a\\q'}, {k: null}]);
  assert.deepEqual(rest, {traceEvents: [event(1)], next: 1});
});

test('a file in which nothing can be read is refused, with the place and the cause', async () => {
  for (const [rest, column, cause] of [
    ['{"ph":"I" "ts":1}]}', 11, "',' or '}' was expected"],
    ['{"ph":"I",1}]}', 11, 'a key in double quotes was expected'],
    ['{"ph" 1}]}', 7, "':' was expected after the key"],
    ['{"ts":01}]}', 7, 'a number is malformed'],
    ['{"ts":tru }]}', 7, 'a value was expected'],
    ['{"a":"C:\\dir"}]}', 9, 'a string has an unknown escape (a backslash itself is written twice)'],
    ['{"a":"\\u12"}]}', 7, '\\u needs four hexadecimal digits'],
    [`{"a":${'['.repeat(2000)}`, 1029, 'values are nested too deeply'],
    ['{} 7]}', 4, "',' or ']' was expected"],
    ['7]}', 1, 'an event, in braces, was expected'],
    ['{}]} {}', 6, 'more text follows the end of the trace'],
  ]) {
    assert.deepEqual((await runEverywhere(Buffer.from(`{"traceEvents":[\n{},\n${rest}`), JSON_MODE)).error, {
      code: 'MALFORMED',
      message: `broken JSON at line 3, column ${column}: ${cause}`,
    });
  }
  assert.equal((await runEverywhere(Buffer.from('{"name":"a package"}'), JSON_MODE)).error.code, 'BAD_FORMAT');
});

const ARGS = [{}, {text: 'a "b" \\ {c}, [d]: é'}, {list: [{a: [1, 2]}, {b: null}], n: -1.5}, {deep: {name: 'x'}}];
const NOISE = [...'"\\{}[],: \n\0x1', 'N/A', '":"', '},{', '\\u'];

function damage(text, random) {
  const at = random(text.length);
  const noise = NOISE[random(NOISE.length)];
  const [start, rest] = [text.slice(0, at), text.slice(at)];
  return [start, rest, start + rest.slice(1 + random(8)), start + noise + rest, start + noise + rest.slice(1)][
    random(5)
  ];
}

test('whatever happens to one event, the others come through', async () => {
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 600); seed++) {
    const random = randomFrom(Math.imul(seed, 0x9e3779b1));
    const events = Array.from({length: 6}, (_, ts) => event(ts, {args: ARGS[random(ARGS.length)]}));
    const indent = random(3) ? undefined : 2;
    const texts = events.map((item) => JSON.stringify(item, null, indent));
    const victim = random(events.length);
    texts[victim] = damage(texts[victim], random);
    const list = `[${texts.join(random(2) ? ',\n' : ',')}]`;
    const text = random(2) ? list : `{"traceEvents":${list},"systemTraceEvents":"# end\\n"}`;
    const {output, report, error} = await (seed % 20 ? runWasm : runEverywhere)(Buffer.from(text), JSON_MODE);
    const hint = `seed ${seed}: ${text}`;
    assert.equal(error, undefined, hint);
    const trace = strict(output);
    const others = events.filter((_, index) => index !== victim).map((item) => JSON.stringify(item));
    const found = trace.traceEvents.map((item) => JSON.stringify(item)).filter((item) => others.includes(item));
    assert.deepEqual(found, others, hint);
    assert.equal(trace.systemTraceEvents, text === list ? undefined : '# end\n', hint);
    if (texts[victim] && trace.traceEvents.length < events.length) assert.ok(report.warnings.length, hint);
  }
});

test('recovery takes time in proportion to the file', () => {
  const good = JSON.stringify(event(1));
  for (const piece of [
    '{"ph":"X","args":[1,',
    `{"ph":"X","args":[${'1,'.repeat(2000)}`,
    '{"ph":"X","name":"a"b',
    '{"a":',
    '{"ph":"X"}]{"a":"\\',
    '{"traceEvents":[',
    '{"',
  ]) {
    const {status, stderr} = runCapped('json', `[${good},${piece.repeat(8e6 / piece.length)}`);
    assert.equal(status, 0, `${piece.slice(0, 30)}: ${stderr}`);
  }
});
