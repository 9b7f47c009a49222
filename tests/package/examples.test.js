// Runs the examples of README.md and docs/*.md, or of the pages in $EXAMPLES. A page's blocks run in order, in a
// folder that has the package installed, the sample as trace.pftrace, and a small UI build as perfetto-ui/.
//   sh       must succeed            console  `$ command` lines, each followed by its output; `...` is anything
//   js       an ES module, in Node   html     a page, in Chromium; it must log something, and no error
// Above a block, <!-- setup: COMMAND --> prepares its files, and <!-- tested by PATH --> names what runs it instead.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {describe, test} from 'node:test';
import {launchChromium, serve} from '../../tools/chromium.js';
import {CLI, ROOT, tempDir} from '../support/run.js';
import {SAMPLE_PATH} from '../support/traces.js';
import {writeUi} from '../support/ui.js';
import {blocksOf, proseOf, stepsOf} from './markdown.js';

const DATA_LANGUAGES = ['text', 'json', 'sql', 'c', 'csv', 'proto', 'mermaid'];
const DOCS = fs.readdirSync(path.join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
const PAGES = process.env.EXAMPLES?.split(' ') ?? ['README.md', ...DOCS.map((name) => `docs/${name}`)];

const read = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');

function newProject() {
  const folder = tempDir();
  fs.mkdirSync(path.join(folder, 'node_modules/.bin'), {recursive: true});
  fs.symlinkSync(ROOT, path.join(folder, 'node_modules/traceconv-wasm'));
  fs.symlinkSync(CLI, path.join(folder, 'node_modules/.bin/traceconv'));
  fs.copyFileSync(SAMPLE_PATH, path.join(folder, 'trace.pftrace'));
  writeUi(path.join(folder, 'perfetto-ui'), 'v47.0-02b2414d5', 'v41');
  return folder;
}

/** Gives stdout and stderr, as a terminal would show them. */
function shell(script, cwd) {
  const PATH = [path.join(cwd, 'node_modules/.bin'), path.dirname(process.execPath), process.env.PATH].join(':');
  const env = {...process.env, PATH, TMPDIR: cwd, npm_config_offline: 'true'};
  const {status, stdout} = spawnSync('bash', ['-ec', `exec 2>&1\n${script}`], {
    cwd,
    env,
    encoding: 'utf8',
    timeout: 120e3,
  });
  return {status, output: stdout.replace(/ +$/gm, '').trim()};
}

function mustSucceed(script, folder) {
  const {status, output} = shell(script, folder);
  assert.equal(status, 0, `${script}\n${output}`);
}

const RUNNERS = {
  sh: mustSucceed,
  console(code, folder) {
    assert.match(code, /^\$ /);
    for (const {command, pattern} of stepsOf(code)) assert.match(shell(command, folder).output, pattern);
  },
  js(code, folder) {
    fs.writeFileSync(path.join(folder, 'example.mjs'), code);
    mustSucceed('node example.mjs', folder);
  },
  async html(body, folder) {
    const server = await serve({'/index.html': {body}, '/favicon.ico': {body: ''}, '/': folder});
    const context = await launchChromium(server.origin);
    try {
      const page = await context.newPage();
      const errors = [];
      page.on('pageerror', ({message}) => errors.push(message));
      const logged = page.waitForEvent('console', {timeout: 60e3}).catch(() => undefined);
      await page.goto(server.origin);
      if (body.includes('type="file"')) await page.setInputFiles('[type=file]', SAMPLE_PATH);
      const message = await logged;
      assert.deepEqual([errors, message?.type()], [[], 'log'], message?.text());
    } finally {
      await context.close();
      server.close();
    }
  },
};

for (const page of PAGES) {
  describe(page, () => {
    const folder = newProject();
    for (const {line, language, code, setup, testedBy} of blocksOf(read(page))) {
      if (DATA_LANGUAGES.includes(language)) continue;
      test(`the example at line ${line}`, async () => {
        if (testedBy) return assert.ok(fs.existsSync(path.join(ROOT, testedBy)), `${testedBy} exists`);
        assert.ok(RUNNERS[language], `a block is one of ${[...Object.keys(RUNNERS), ...DATA_LANGUAGES]}`);
        for (const command of setup) mustSucceed(command, folder);
        await RUNNERS[language](code, folder);
      });
    }

    test('has no example outside a fence, and no link to a missing file', () => {
      const prose = proseOf(read(page));
      assert.equal(prose.match(/\n\n {4}\S.*/)?.[0], undefined);
      const targets = [...prose.matchAll(/\]\(([^)#:]+)[#)]/g)].map(([, target]) => target);
      assert.deepEqual(
        targets.filter((target) => !fs.existsSync(path.join(ROOT, path.dirname(page), target))),
        [],
      );
    });
  });
}

test('the README links to every page', {skip: Boolean(process.env.EXAMPLES)}, () => {
  assert.deepEqual(
    DOCS.filter((name) => !read('README.md').includes(`(docs/${name})`)),
    [],
  );
});
