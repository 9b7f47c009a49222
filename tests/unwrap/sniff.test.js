// decompress_packets takes only protobuf, and its refusal names what else it has found.
import {test} from 'node:test';
import zlib from 'node:zlib';
import {bytesField, trace} from '../support/encode.js';
import {assertRefused, assertUnwraps, FIRST, noise} from './support.js';

const LINE = '  kworker/u8:1-x-12  [001] 3843.734440: cpu_idle: state=1 cpu_id=1\n';
const UNKNOWN = /^the file is not a trace in a known format \(/;

const JSON_FORMS = {
  'an object': '{"traceEvents":[]}',
  'an array': '[{"ph":"i"}]',
  'an array that was never written to': '[\n',
  'a BOM and white space': '\ufeff \r\n\t[ \r\n {"ph":"i"}',
  'a newline first and a control byte': `\n{"traceEvents":[{"name":"\x01${'x'.repeat(200)}"}]}`,
  'systrace inside': `{"systemTraceEvents":"\n# tracer: nop\n${LINE}"}`,
};
for (const [name, text] of Object.entries(JSON_FORMS)) test(`JSON: ${name}`, () => assertRefused(text, /a JSON trace/));

const SYSTRACE_FORMS = {
  'a header': '# tracer: nop\n#\n',
  'a newline first': `\n# tracer: nop\n${LINE}`,
  'a BOM': '\ufeff# tracer: nop\r\n',
  'no header': LINE,
  'tgids and flags': ' Binder:1_2-12 (  949) [005] d..2. 18753.404079: cpu_idle: state=1\n',
  'unknown tgids': '<idle>-0 (-----) [000] .... 1.000000: cpu_idle: state=1\n',
  'half a line first': `34440: cpu_idle: state=1\n${LINE}`,
  'a name in brackets': '[worker]-7 [000] 1.000000: cpu_idle: state=1\n',
  "atrace's banner": 'capturing trace... done\r\r\nTRACE:\r\r\n',
  'a process dump': 'PROCESS DUMP\nUSER PID PPID\n',
  'trace-cmd report': 'version = 6\ncpus=8\n',
  HTML: `\n<!doctype HTML>\n<script>${'viewer();\n'.repeat(9000)}</script>`,
};
for (const [name, text] of Object.entries(SYSTRACE_FORMS)) {
  test(`systrace: ${name}`, () => assertRefused(text, /systrace text/));
}

test('other text is not a trace', async () => {
  for (const text of ['hello', '\n\n\n', '\nA note.\n'.repeat(50), '[  0.000] Linux-6 [1] boot: ok\n', 'x^2 + y^2']) {
    await assertRefused(text, UNKNOWN);
  }
});

test('other binary data is not a trace', async () => {
  for (const bytes of [Buffer.alloc(100), noise(1000), Buffer.from(`\x7fELF\0\n${LINE}`)]) {
    await assertRefused(bytes, UNKNOWN);
  }
});

test('an empty file is called that', async () => {
  await assertRefused('', /^the file is empty/);
  await assertRefused(zlib.gzipSync(''), /^the file is empty/);
});

test('UTF-16 is named, in either byte order, with or without a BOM', async () => {
  for (const text of ['\ufeff[{}]', '{"traceEvents":[]}', '\n# tracer: nop\n']) {
    await assertRefused(Buffer.from(text, 'utf16le'), /UTF-16/);
    await assertRefused(Buffer.from(text, 'utf16le').swap16(), /UTF-16/);
  }
});

test('formats that we do not read are named', async () => {
  await assertRefused(Buffer.from('\xfd7zXZ\0', 'latin1'), /xz: decompress it first/);
  await assertRefused('BZh91AY&SY', /bzip2/);
  await assertRefused('packet {\n}\n', /traceconv binary/);
});

test('a protobuf trace is not mistaken for text that it holds or resembles', async () => {
  const ofLength = (character) => bytesField(1, bytesField(5, 'a'.repeat(character.charCodeAt(0) - 2)));
  const withText = (lines) => trace({chrome_events: {legacy_ftrace_output: `\n# tracer: nop\n${LINE.repeat(lines)}`}});
  for (const first of [ofLength('{'), ofLength('['), ofLength('#'), withText(1), withText(4000)]) {
    await assertUnwraps(first, first);
    await assertUnwraps(Buffer.concat([first, FIRST]), Buffer.concat([first, FIRST]));
  }
});

test('a protobuf trace whose line ends were translated is named', async () => {
  for (const lineEnd of ['\r\n', '\r\r\n']) {
    const translated = Buffer.from(FIRST.toString('latin1').replaceAll('\n', lineEnd), 'latin1');
    await assertRefused(translated, /each LF has become CRLF.*adb pull/);
  }
});
