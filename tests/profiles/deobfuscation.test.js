import assert from 'node:assert/strict';
import {test} from 'node:test';
import zlib from 'node:zlib';
import {assertRefused} from '../cli/support.js';
import {trace} from '../support/encode.js';
import {cli, tempFile} from '../support/run.js';
import {lend, withMap} from './lending.js';
import {cleanEnv, heapGraph, profilesOf, runProfile, sampled} from './support.js';

const MAP = `# compiler: R8
com.shop.Cart -> b:
# {"id":"sourceFile","fileName":"Cart.kt"}
    long sum -> z
    int count -> a
    java.lang.String label -> a

    1:3:int com.shop.Price.round(int):40:42 -> a
    1:3:void total():12 -> a
      # {"id":"com.android.tools.r8.synthesized"}
    4:9:void clear(int,int):20:25 -> a
    30:31:void unmoved() -> b
    void add() -> c
    void add(int) -> c
    void put(int) -> c
com.shop.Item -> a:
`;
const APK = '/data/app/~~Xy==/com.shop-Ab-c==/base.apk';
const frame = (name, line, path = APK) => ({name, line, path});
const TRACE = trace(
  sampled([
    frame('b.a', 2),
    frame('b.a', 6),
    frame('b.a', 99),
    frame('b.a'),
    frame('b.b', 31),
    frame('b.c', 1),
    frame('b.x'),
  ]),
  heapGraph({1: ['b', 1, 2], 2: ['a[][]', 1, 3], 3: ['java.lang.Class<a[]>', 1, 4], 4: ['c', 1]}, [1], {location: APK}),
);
const CANDIDATES = 'com.shop.Cart.clear | com.shop.Cart.total | com.shop.Price.round';
const REAL_FRAMES = [
  'com.shop.Cart.total@:12+com.shop.Price.round@:41',
  'com.shop.Cart.clear@:22',
  CANDIDATES,
  CANDIDATES,
  'com.shop.Cart.unmoved@:31',
  'com.shop.Cart.add | com.shop.Cart.put',
  'b.x',
];
const REAL_CLASSES = ['com.shop.Cart [ROOT_JNI_GLOBAL]', 'com.shop.Item[][]', 'java.lang.Class<com.shop.Item[]>', 'c'];
const REAL_STACKS = [
  ...REAL_CLASSES.map((_, index) => REAL_CLASSES.slice(0, index + 1).join(';')),
  REAL_FRAMES.join(';'),
];

const allStacks = ({files}) => Object.values(files).flatMap(({stacks}) => Object.keys(stacks));

test('a map renames stacks and heap classes, inlined methods included', async () => {
  for (const packageName of ['com.shop', undefined])
    assert.deepEqual((await withMap(TRACE, MAP, packageName)).stacks, REAL_STACKS);
  assert.doesNotMatch((await withMap(TRACE, MAP, 'com.other')).stacks.join(), /shop/);
});

test('a map gives the same names however it was saved', async () => {
  const padding = '# padding\r\n'.repeat(60_000);
  const forms = [
    `\ufeff${MAP.replaceAll('\n', '\r\n')}`,
    MAP.replaceAll('\n', '\r'),
    MAP.replaceAll('    ', '\t').trimEnd(),
    zlib.gzipSync(MAP),
    padding + MAP,
  ];
  for (const form of forms) assert.deepEqual((await withMap(TRACE, form)).stacks, REAL_STACKS);
});

test('a broken map names its file and line', async () => {
  const members = [
    'int',
    'int x',
    'x -> a',
    'int x -> ',
    '1:void f() -> a',
    '1:2:int x -> a',
    'void f( -> a',
    'void f():x -> a',
    'void f():1:2:3 -> a',
    '1:99999999999:void f() -> a',
  ];
  for (const member of members)
    await assert.rejects(
      withMap(TRACE, `A -> a:\r\n\r\n  ${member}`),
      /map 1, line 3: expected a field or a method/,
      member,
    );
  await assert.rejects(withMap(TRACE, '#\n  int x -> a'), /line 2: a member comes before any class/);
  await assert.rejects(withMap(TRACE, 'A -> a:\nB -> a:'), /line 2: an earlier class has the same/);
  await assert.rejects(withMap(TRACE, 'A -> a'), {code: 'MALFORMED', message: /line 1: expected a class/});
  await assert.rejects(withMap(TRACE, Buffer.from(`\ufeff${MAP}`, 'utf16le')), /line 1: this is UTF-16/);
  assert.deepEqual((await withMap(TRACE, '')).warnings, ['map 1 holds no class']);
});

test('deobfuscate writes sorted classes and fields, and methods in their order', () => {
  const map = 'Z -> b:\n  int y -> b\n  int x -> a\n  3:4:void g():7 -> d\n  void Other.f() -> c\nA -> a:';
  const member = (obfuscated_name, deobfuscated_name) => ({obfuscated_name, deobfuscated_name});
  const lines = {obfuscated_line_start: 3, obfuscated_line_end: 4, source_line_start: 7, source_line_end: 7};
  const obfuscated_classes = [
    member('a', 'A'),
    {
      ...member('b', 'Z'),
      obfuscated_members: [member('a', 'x'), member('b', 'y')],
      obfuscated_methods: [{...member('d', 'Z.g'), ...lines}, member('c', 'Other.f')],
    },
  ];
  const {output} = lend(
    'run',
    {mode: 'deobfuscate', proguardMaps: [{name: 'one', packageName: 'p'}, {name: 'two'}]},
    '',
    [map, map],
  );
  assert.deepEqual(
    output,
    trace(
      {deobfuscation_mapping: {package_name: 'p', obfuscated_classes}},
      {deobfuscation_mapping: {obfuscated_classes}},
    ),
  );
});

test('the commands take maps from the flag and from the variable', () => {
  const file = tempFile(MAP, 'a=b.txt');
  const env = {PERFETTO_PROGUARD_MAP: `com.other=${tempFile('Wrong -> b:')}:com.shop=${file}`};
  const {stdout: packets} = cli(['deobfuscate'], {env: cleanEnv(env)});
  assert.deepEqual(allStacks(runProfile(Buffer.concat([TRACE, packets]), ['--no-annotations'])), REAL_STACKS);
  // The same map twice must not double the inlined frames.
  assert.deepEqual(
    allStacks(runProfile(Buffer.concat([packets, TRACE]), ['--no-annotations', '--proguard-map', file])),
    REAL_STACKS,
  );
  assert.deepEqual(allStacks(runProfile(TRACE, ['--no-annotations'], env)), REAL_STACKS);
  assertRefused(cli(['deobfuscate'], {env: cleanEnv()}), /needs --proguard-map/);
  assertRefused(cli(['deobfuscate', '--proguard-map', 'p=/absent/map.txt']), /cannot read \/absent\/map.txt/);
  assertRefused(
    cli(['deobfuscate', '--proguard-map', tempFile('\n?', 'bad.txt')], {env: cleanEnv()}),
    /bad.txt, line 2:/,
  );
});

test("a frame's package comes from its path, or else from its process", async () => {
  const mapping = (package_name) => ({
    deobfuscation_mapping: {
      package_name,
      obfuscated_classes: {
        obfuscated_name: 'a',
        deobfuscated_name: package_name,
        obfuscated_methods: {obfuscated_name: 'a', deobfuscated_name: 'f'},
      },
    },
  });
  const paths = [
    '/data/app/one-1/base.apk',
    '/[anon:dalvik-classes.dex extracted in memory from /data/app/one-1/base.apk]',
    '/system_ext/priv-app/SystemUIGoogle/SystemUIGoogle.apk',
    '/memfd:jit-cache',
    '/system/framework/x.jar',
  ];
  const packets = [
    sampled(paths.map((path) => frame('a.a', undefined, path))),
    ['one', 'com.android.systemui', 'two', 'last'].map(mapping),
  ];
  const namesWith = async (...added) =>
    Object.keys((await profilesOf(trace(packets, added), {annotations: false})).stacks)[0];
  const packages = {
    packages_list: {
      packages: [
        {name: 'two', uid: 10123},
        {name: 'one', uid: 10123},
      ],
    },
  };
  const common = 'one.f;one.f;com.android.systemui.f;last.f';
  assert.equal(await namesWith(packages), `${common};a.a`);
  assert.equal(await namesWith(packages, {process_tree: {processes: {pid: 7, uid: 1010123}}}), `${common};two.f`);
  assert.equal(await namesWith(packages, {art_process_metadata: {pid: 7, uid: 10123}}), `${common};two.f`);
});
