import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {buffer} from 'node:stream/consumers';
import {test} from 'node:test';
import {tarChunks} from '../../js/core/tar-writer.js';

const member = (name, text, size = text.length) => ({name, size, read: () => [Buffer.from(text)]});
const tar = (input, ...args) =>
  spawnSync('tar', ['--quoting-style=literal', '-f-', ...args], {input, encoding: 'utf8'});

test('GNU tar reads members of any size and name', async () => {
  const contents = {empty: '', block: 'b'.repeat(512), ['n'.repeat(100)]: 'one', ['é'.repeat(120)]: 'x'.repeat(513)};
  const archive = await buffer(tarChunks(Object.entries(contents).map(([name, text]) => member(name, text))));
  const {status, stdout, stderr} = tar(archive, '-t');
  assert.deepEqual([status, stdout, stderr], [0, `${Object.keys(contents).join('\n')}\n`, '']);
  for (const [name, text] of Object.entries(contents)) assert.equal(tar(archive, '-xO', name).stdout, text);
});

test('a size past 8 GB is recorded exactly', async () => {
  const {value: header} = await tarChunks([member('big', '', 2 ** 33 + 5)]).next();
  assert.match(tar(header, '-tv').stdout, / 8589934597 .* big\n/);
});

test('a member that grows or shrinks is an error', async () => {
  for (const size of [2, 4]) await assert.rejects(buffer(tarChunks([member('a', 'abc', size)])), /size of a changed/);
});
