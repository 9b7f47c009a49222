// The package as a user gets it: from a tarball or, with INSTALL_FROM=git, from the last commit.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import * as vite from 'vite';
import {compile, traceIntoLibrary} from '../profiles/library.js';
import {ROOT, tempDir} from '../support/run.js';
import {openPage} from '../support/worker.js';

const app = tempDir();
const installed = path.join(app, 'node_modules/traceconv-wasm');
const SAMPLE = 'node_modules/traceconv-wasm/samples/gallery.pftrace';

function run(program, ...args) {
  const {status, stdout, stderr} = spawnSync(program, args, {cwd: app, encoding: 'utf8'});
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

function write(name, text) {
  fs.mkdirSync(path.dirname(path.join(app, name)), {recursive: true});
  fs.writeFileSync(path.join(app, name), text);
}

write('package.json', '{"type": "module", "private": true}');
if (process.env.INSTALL_FROM === 'git') {
  run('npm', 'install', '--no-audit', `git+${pathToFileURL(ROOT)}`);
} else {
  const tarball = run('npm', 'pack', '--ignore-scripts', '--silent', ROOT).trim();
  run('npm', 'install', '--offline', '--no-audit', tarball);
}
run('npx', '--offline', 'traceconv', 'systrace', SAMPLE, 'out.systrace');
const SYSTRACE = fs.readFileSync(path.join(app, 'out.systrace'), 'utf8');

const page = await openPage({'/app/': app});

test('npx traceconv converts, and every mode loads', () => {
  assert.match(SYSTRACE, /sched_switch: .*next_comm=RenderThread/);
  assert.match(run('npx', '--offline', 'traceconv', '--help'), /install-ui/);
  assert.match(run('node_modules/.bin/traceconv', 'text', SAMPLE), /com\.example\.gallery/);
  assert.match(run('node_modules/.bin/traceconv', 'query', SAMPLE, 'SELECT name FROM thread'), /RenderThread/);
});

test('it brings no other package and no sources, and has a notice for each library', () => {
  assert.deepEqual(
    fs.readdirSync(path.dirname(installed)).filter((name) => !name.startsWith('.')),
    ['traceconv-wasm'],
  );
  assert.deepEqual(fs.readdirSync(installed), [
    'LICENSE',
    'NOTICES.md',
    'README.md',
    'dist',
    'js',
    'package.json',
    'samples',
  ]);
  const notices = fs.readFileSync(path.join(installed, 'NOTICES.md'), 'utf8');
  const libraries = fs.readFileSync(path.join(ROOT, 'tools/libraries.txt'), 'utf8').match(/^\w\S*(?=-[\d.]+ )/gm);
  for (const name of libraries) assert.match(notices, new RegExp(`^## ${name}$`, 'im'));
});

test('the lock file names no registry', () => {
  assert.doesNotMatch(fs.readFileSync(path.join(ROOT, 'package-lock.json'), 'utf8'), /"resolved"/);
});

test("a TypeScript program checks strictly, without Node's types, and runs", () => {
  write(
    'main.ts',
    `import {convert, info, TraceconvError, type ConvertOptions, type Report} from 'traceconv-wasm';
    const options: ConvertOptions = {format: 'systrace', onProgress: ({fraction}) => fraction.toFixed()};
    const {stream, report} = convert('${SAMPLE}', options);
    console.log(await new Response(stream).text());
    const {warnings}: Report = await report;
    export const unused = [warnings.join(), new TraceconvError('IO', '').code.length, async () => (await info('')).durationNs + 1];
    // @ts-expect-error
    export const wrong: ConvertOptions = {format: 'xml'};`,
  );
  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  run(process.execPath, tsc, '--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts');
  assert.equal(run(process.execPath, 'main.js'), `${SYSTRACE}\n`);
});

const pageThatImports = (specifier) => `<!doctype html><script type="module">
  import {convert, convertProfiles, openEngine} from '${specifier}';
  window.symbolize = async (texts) => {
    const [trace, ...symbolFiles] = texts.map((text) => new Blob([Uint8Array.fromBase64(text)]));
    return (await convertProfiles(trace, {symbolFiles})).report.symbols[0].withLines;
  };
  window.use = async (bytes) => {
    const trace = new Blob([Uint8Array.fromBase64(bytes)]);
    const engine = openEngine();
    await engine.load(trace);
    const {rows} = await engine.query('SELECT name FROM process WHERE pid = 4200').all();
    return [await new Response(convert(trace, {format: 'systrace'}).stream).text(), rows];
  };
</script>`;

async function assertWorksAt(url) {
  await page.goto(url);
  const result = await page.evaluate((bytes) => window.use(bytes), fs.readFileSync(path.join(app, SAMPLE), 'base64'));
  assert.deepEqual(result, [SYSTRACE, [['com.example.gallery']]]);
  const profiled = [traceIntoLibrary(), fs.readFileSync(compile().library)].map((bytes) => bytes.toString('base64'));
  assert.equal(await page.evaluate((texts) => window.symbolize(texts), profiled), 2);
}

const {origin} = new URL(page.url());
write('index.html', pageThatImports('traceconv-wasm'));

test('it works in a plain module script', async () => {
  write('plain/index.html', pageThatImports('../node_modules/traceconv-wasm/dist/traceconv.js'));
  await assertWorksAt(`${origin}/app/plain/`);
});

test('it works in a Vite build with no configuration', async () => {
  await vite.build({root: app, base: './', logLevel: 'error'});
  await assertWorksAt(`${origin}/app/dist/`);
});

test("it works under Vite's dev server", async (t) => {
  const server = await vite.createServer({root: app, logLevel: 'error', server: {host: '127.0.0.1', port: 0}});
  t.after(() => server.close());
  await server.listen();
  await assertWorksAt(server.resolvedUrls.local[0]);
});
