// What must hold for every trace. Each run through `toJson` or `toSystrace` also checks that the JSON is strict, and
// that wasm and native code agree whatever the chunks are.
import assert from 'node:assert/strict';
import {describe, test} from 'node:test';
import zlib from 'node:zlib';
import {eventLines, toJson, toSystrace} from '../convert/support.js';
import {trace} from '../support/encode.js';
import {runEverywhere, runNative, runWasm} from '../support/run.js';
import {generate} from './generate.js';

const SEEDS = (process.env.SEEDS ?? '1,2,3,4').split(',').map(Number);

const isArrow = ({ph}) => ph === 's' || ph === 'f';
const keyOf = ({ph, name, pid, tid, ts, dur, args, text = args?.text}) =>
  JSON.stringify([ph, name, pid, tid, ts, dur, text]);
const keysOf = (events) =>
  events
    .filter((event) => !isArrow(event))
    .map(keyOf)
    .sort();
const fromCpu = (lines) => lines.map((line) => line.slice(line.indexOf('[')));
const linesIn = (document) => eventLines(document.systemTraceEvents).slice(0, -1);

function assertSubset(part, whole) {
  const left = new Set(whole);
  for (const item of part) assert.ok(left.delete(item), `the whole has ${item}, and the part has it once`);
}

for (const seed of SEEDS) {
  describe(`seed ${seed}`, () => {
    const {packets, events, lines, random} = generate(seed, 150);
    const input = trace(packets);
    const systrace = {counters: {not_systrace: 4 * 150}};
    const outputOf = async (bytes, options) => String((await runWasm(bytes, {mode: 'json', ...options})).output);

    test('every event comes out exactly once', async () => {
      const json = await toJson(input);
      assert.deepEqual(keysOf(json.events), keysOf(events));
      assert.deepEqual(
        fromCpu(linesIn(json.document)),
        lines.map(({text}) => text),
      );
      assert.deepEqual((await toSystrace(input, systrace)).lines, linesIn(json.document));
    });

    test('compression never changes the output', async () => {
      const at = 1 + random(packets.length - 1);
      const halves = [trace(packets.slice(0, at)), trace(packets.slice(at))];
      const byte = random(input.length);
      const expected = (await toJson(input)).output;
      for (const form of [
        Buffer.concat([input.subarray(0, byte), input.subarray(byte)].map((part) => zlib.gzipSync(part))),
        trace(halves.map((half) => ({compressed_packets: zlib.deflateSync(half)}))),
        zlib.gzipSync(Buffer.concat([halves[0], trace({compressed_packets: zlib.gzipSync(halves[1])})])),
      ]) {
        assert.ok(expected.equals((await toJson(form)).output));
      }
    });

    test('the memory budget never changes the output', async () => {
      for (const options of [
        {},
        {flavor: 'portable'},
        {truncate: 'end', maxSize: '40K'},
        {mode: 'systrace', from: '1ms'},
      ]) {
        const tight = {mode: 'json', ...options, memory: 1 + random(8000)};
        // How much spills depends on the size of a pointer, so the reports of the two builds may differ.
        for (const {output, report} of [await runWasm(input, tight), runNative(input, tight, 4099)]) {
          assert.ok(report.spilledBytes > 0);
          assert.equal(String(output), await outputOf(input, options));
        }
      }
    });

    test('a cut is a subset, and has all that lies inside it', async () => {
      const first = Math.min(...events.map(({ts}) => ts));
      const [from, to] = [random(1000), 1000 + random(2500)];
      const isInside = ({ts, dur = 0}) => ts <= first + to && ts + dur >= first + from;
      const cut = await toJson(input, {from: `${from}us`, to: `${to}us`});
      assertSubset(keysOf(cut.events), keysOf(events));
      assertSubset(keysOf(events.filter(isInside)), keysOf(cut.events));
      assertSubset(
        fromCpu(linesIn(cut.document)),
        lines.map(({text}) => text),
      );
      assertSubset(
        lines.filter(isInside).map(({text}) => text),
        fromCpu(linesIn(cut.document)),
      );
      assert.deepEqual(
        cut.events.filter((event) => 'XIn'.includes(event.ph) && !isInside(event)),
        [],
      );
      assert.deepEqual(keysOf((await toJson(input, {pid: 20})).events), keysOf(events.filter(({pid}) => pid === 20)));
    });

    test('a truncation is a subset within its limit', async () => {
      for (const truncate of ['start', 'end']) {
        const maxSize = 20_000 + random(80_000);
        const kept = await toJson(input, {truncate, maxSize});
        assert.ok(
          kept.output.length <= maxSize && kept.output.length > maxSize * 0.95,
          `${kept.output.length} of ${maxSize} bytes`,
        );
        assertSubset(keysOf(kept.events), keysOf(events));
      }
    });

    test('compact_reencode keeps the events', async () => {
      const {output} = await runEverywhere(input, {mode: 'compact_reencode'});
      assert.ok(output.length < input.length);
      assert.equal(await outputOf(output), await outputOf(input));
    });
  });
}
