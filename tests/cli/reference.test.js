// Each mode, flag and variable that the reference's v58 names, in its usage texts and on its pages about converting
// and symbolizing, in the old spelling and the new.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {armElf} from '../profiles/binaries.js';
import {cleanEnv, MIXED, sampled} from '../profiles/support.js';
import {trace} from '../support/encode.js';
import {cli, tempDir} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {assertRefused} from './support.js';

const ID = 'A'.repeat(33);
const FILES = {
  system: SAMPLE,
  profiles: trace(MIXED),
  frames: trace(sampled([{build: 'abcd'}, {build: ID}])),
  'text.txt': 'packet { timestamp: 5 }',
  'map.txt': 'shop.Cart -> a:',
  'other.txt': 'shop.Till -> b:',
  'libs/libapp.so': armElf('abcd', [['from_elf', 0, 8]]),
  'product/symbols/libapp.so': armElf('abcd', [['from_product', 0, 8]]),
  'breakpad/libapp.sym': `MODULE Linux arm ${ID} libapp.so\nFUNC 0 8 0 from_breakpad\n`,
};

const cwd = tempDir();
for (const [name, content] of Object.entries(FILES)) {
  fs.mkdirSync(path.dirname(path.join(cwd, name)), {recursive: true});
  fs.writeFileSync(path.join(cwd, name), content);
}

/** Gives all that a line wrote to standard output and to `out`, with the names of the files if that is a folder. */
function run(line) {
  const [command, inputName] = line.split(' < ');
  const words = command.split(' ');
  const variables = words.filter((word) => /^[A-Z_]+=/.test(word));
  const env = cleanEnv({HOME: cwd, PATH: '', ...Object.fromEntries(variables.map((word) => word.split(/=(.*)/, 2)))});
  const out = path.join(cwd, 'out');
  fs.rmSync(out, {recursive: true, force: true});
  const {status, stdout, stderr} = cli(words.slice(variables.length), {cwd, env, input: FILES[inputName]});
  assert.equal(status, 0, stderr);
  if (!fs.existsSync(out)) return stdout.toString('latin1');
  return fs.statSync(out).isDirectory() ? fs.readdirSync(out).join(' ') : fs.readFileSync(out, 'latin1');
}

const EVENTS = (format) => [
  `${format} system out`,
  `${format} --truncate start system out`,
  `${format} -t end --full-sort system`,
  `${format} - - < system`,
];

/** Each of these also runs after `convert`. */
const CONVERSIONS = [
  [/^\{"traceEvents"/, ...EVENTS('json'), 'json < system', '--full-sort json --verbose system'],
  [/sched_switch/, ...EVENTS('systrace')],
  [/^TRACE:\n/, ...EVENTS('ctrace')],
  [/"preprocessedProfileVersion"/, 'firefox profiles out', 'firefox < system'],
  [/^packet \{/, 'text frames out', 'text --skip-unknown frames'],
  [
    /^heap_dump.* java_heap_dump.* profile/,
    'profile --output-dir out profiles',
    'profile --no-annotations --verbose --output-dir out < profiles',
  ],
  [/^heap_dump\S*$/, 'profile --alloc --timestamps 1100,5 --output-dir out profiles'],
  [/^java_heap_dump/, 'profile --java-heap --pid 7 --output-dir out profiles'],
  [/^profile/, 'profile --perf --timestamps 1,2 --output-dir out profiles'],
];

/** Each of these also runs after `util`. */
const UTILITIES = [
  [
    /from_elf/,
    'PERFETTO_BINARY_PATH=libs symbolize frames',
    'PERFETTO_BINARY_PATH=libs PERFETTO_SYMBOLIZER_MODE=index symbolize --verbose frames out',
    'PERFETTO_BINARY_PATH=libs PERFETTO_SYMBOLIZER_MODE=find symbolize < frames',
  ],
  [/from_breakpad/, 'BREAKPAD_SYMBOL_DIR=breakpad symbolize frames'],
  [
    /com.a[^]*shop.Cart[^]*com.b[^]*shop.Till/,
    'PERFETTO_PROGUARD_MAP=com.a=map.txt:com.b=other.txt deobfuscate frames',
  ],
  [/libapp.so/, 'decompress_packets frames out'],
];

const OTHERS = [
  [/@.$/, 'binary text.txt out', 'util text_to_binary text.txt out'],
  [/^java_heap_dump/, 'java_heap_profile --output-dir out profiles'],
  [/^trace.perfetto/, 'bundle frames out', 'bundle --no-auto-symbol-paths --no-auto-proguard-maps frames out'],
  [/from_product/, 'ANDROID_PRODUCT_OUT=product bundle frames out'],
  [
    /from_elf[^]*from_breakpad[^]*com.a[^]*shop.Till/,
    'bundle --symbol-paths libs,breakpad --proguard-map com.a=map.txt --proguard-map other.txt --verbose frames out',
  ],
  [/^\d+\.\d+/, '--version', '-v'],
  [/^Usage: traceconv MODE/, 'help', '--help'],
  [/^Usage: traceconv convert[^]* systrace /, 'help convert', 'convert --help'],
  [/^Usage: traceconv util[^]* text_to_binary /, 'help util'],
  [/^Usage: traceconv bundle[^]*--no-auto-symbol-paths/, 'help bundle'],
  [/^Usage: traceconv json[^]*--truncate/, 'help json', 'help convert json', 'convert json -h'],
];

const alsoAfter = (group, rows) =>
  rows.map(([pattern, ...lines]) => [
    pattern,
    ...lines,
    ...lines.map((line) => line.replace(/^([A-Z_]+=\S+ )*/, `$&${group} `)),
  ]);

for (const [pattern, ...lines] of [...alsoAfter('convert', CONVERSIONS), ...alsoAfter('util', UTILITIES), ...OTHERS]) {
  for (const line of lines) test(line, () => assert.match(run(line), pattern));
}

test('a group says what may follow it', () => {
  assertRefused(cli(['convert']), /convert needs one of systrace, json/);
  assertRefused(cli(['util', 'constructor']), /util needs one of .*symbolize/);
});
