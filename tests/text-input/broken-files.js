// Broken JSON as real tools write it, and what must come of each.
export const event = (ts, more) => ({ph: 'X', ts, dur: 1, pid: 1, tid: 1, name: `n${ts}`, ...more});
const [A, B, C] = [event(1), event(2), event(3)];
const [a, b, c] = [A, B, C].map((item) => JSON.stringify(item));

/** The middle one of three events has `rest` after its times and ids. */
const withMiddle = (rest) => `{"traceEvents":[\n${a},\n{"ph":"X","ts":2,"dur":1,"pid":1,"tid":1,${rest},\n${c}\n]}`;
const repaired = (rest, more) => [withMiddle(rest), {traceEvents: [A, event(2, more), C]}, [1, 0, 3]];
const skipped = (rest) => [withMiddle(rest), {traceEvents: [A, C]}, [0, 1, rest.endsWith('}') ? 3 : undefined]];
const withMembers = (members, expected, warning) => [
  `{"traceEvents":[${a}],${members},"last":1}`,
  {traceEvents: [A], ...expected, last: 1},
  warning,
];
const ALL = {traceEvents: [A, B, C]};

/** By name: the text, the trace that it gives, and its warning's counts of repairs and skips, and line. */
export const BROKEN_FILES = {
  'a Windows path': repaired(String.raw`"name":"C:\temp\site\new.py"}`, {name: String.raw`C:\temp\site\new.py`}),
  'a path that ends in a backslash': repaired(String.raw`"name":"C:\users\"}`, {name: 'C:\\users\\'}),
  "Python's escape of an apostrophe": repaired(String.raw`"name":"it\'s\n"}`, {name: "it\\'s\n"}),
  'quotes in a name': repaired('"name":"f("a", x["b"]) {}","cat":"\\t"}', {name: 'f("a", x["b"]) {}', cat: '\t'}),
  'bare words': repaired('"name":"n2","args":{"a": N/A , "b":[0x1f,1.5,None],"c":true}}', {
    args: {a: 'N/A', b: ['0x1f', 1.5, 'None'], c: true},
  }),
  'a missing value and a last comma': repaired('"name":"n2","args":{"a": ,},}', {args: {a: null}}),

  'a missing quote': skipped('"name":"n2,"cat":"c"}'),
  'a missing last quote': [withMiddle('"name":"n2}'), {traceEvents: [A, C]}, [0, 1]],
  'a missing colon before objects that are no events': skipped('"name" "n2","args":{"list":[{"a":1}],"b":{"c":2}}}'),
  'a damaged time': skipped('"name":"n2","ts":2x5}'),
  'a missing brace': skipped('"name":"n2"'),
  'an event cut after a colon': skipped('"args":'),
  'a list that swallows the later events': [`[${a},\n{"ph":"X","args":{"list":[1,\n${b},\n${c}]`, ALL, [0, 1, 2]],
  'values nested too deeply': skipped(`"args":${'['.repeat(2000)}${']'.repeat(2000)}}`),
  'broken events in a row': [`[${a},{"ph" 1},{"ph" 2,"args":{"a" 1}},{"ph" 3},${c}]`, {traceEvents: [A, C]}, [0, 3, 1]],
  'a broken first event': [`["ph":"X"},${a}]`, {traceEvents: [A]}, [0, 1, 1]],
  'a broken last event before other members': [
    `{"traceEvents":[${a},{"ph" "X","l":[{}],"x":1}],"metadata":{"k":1}}`,
    {traceEvents: [A], metadata: {k: 1}},
    [0, 1, 1],
  ],
  'a line of a log among the events': [`[${a},\n[warn] slow\n${b},${c}]`, ALL, [1, 1, 2]],

  'a path at the top level': withMembers(String.raw`"file":"C:\temp\x"`, {file: 'C:\\temp\\x'}, [1, 0, 1]),
  'quotes and a bare word in metadata': withMembers(
    '"metadata":{"command":"sh -c "ls"","gpu":N/A,"n":1}',
    {metadata: {command: 'sh -c "ls"', gpu: 'N/A', n: 1}},
    [2, 0, 1],
  ),
  'a backslash in a key': withMembers(String.raw`"metadata":{"a\q":1}`, {metadata: {'a\\q': 1}}, [1, 0, 1]),
  'a backslash in the system trace': withMembers(
    String.raw`"systemTraceEvents":"# a\q\n# b\n"`,
    {systemTraceEvents: '# a\\q\n# b\n'},
    [1, 0, 1],
  ),
  'a child past repair': withMembers('"metadata":{"a":1,"b":{"c" 2},"d":{}}', {metadata: {a: 1}}, [0, 1, 1]),
  'a broken member before the events': [
    `{"otherData":{"a" [},"traceEvents":[${a}],"last":1}`,
    {otherData: {}, traceEvents: [A], last: 1},
    [0, 1, 1],
  ],

  'a missing comma': [`[${a},${b}\n${c}]`, ALL, [1, 0, 2]],
  'leading and double commas': [`[,${a},,${b}\n,${c}]`, ALL, [2, 0, 1]],
  'no opening bracket': [`${a},\n${b},\n${c}\n]\n`, ALL],
  'one event per line': [`${a}\r\n${b}\r\n${JSON.stringify(C, null, 1).replaceAll('\n', '')}\r\n`, ALL],
  'text after the end': [`[${a},${b},${c}]\n[INFO] done\n{"level":"info"}\n`, ALL, [0, 1, 2]],
  'zeros after the end': [`{"traceEvents":[${a},${b},${c}]}\0\0\0\0`, ALL, [0, 1, 1]],
  'zeros after an open array': [`[${a},${b},${c},\n\0\0\0\0`, ALL, [0, 1, 2]],
  'arrays joined': [`[${b}]\n[${a},\n[${c},\n`, ALL, [2, 0, 2]],
  'objects joined': [
    `{"traceEvents":[${b}],"one":1}\n{"two":2,"traceEvents":[${a},\n{"traceEvents":[${c}]}`,
    {...ALL, one: 1, two: 2},
    [2, 0, 2],
  ],
  'a trace cut short, and then another': [
    `{"traceEvents":[${a},{"ph":"X","na{"traceEvents":[${b},${c}]}`,
    ALL,
    [0, 1, 1],
  ],
};
