// Broken JSON through the worker, as a viewer sends it.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {askWorker, openPage} from '../support/worker.js';
import {BROKEN_FILES} from './broken-files.js';

const page = await openPage({});

test('the worker gives the legacy viewer strict JSON of each broken file', async () => {
  const files = Object.values(BROKEN_FILES);
  const requests = files.map(([text]) => ({kind: 'ConvertTraceAndOpenInLegacy', trace: Buffer.from(text)}));
  const results = (await askWorker(page, requests)).filter(({kind}) => kind === 'openTraceInLegacy');
  assert.deepEqual(
    results.map(({buffer, report}) => [JSON.parse(buffer), report.warnings.length]),
    files.map(([, trace, counts]) => [trace, counts ? 1 : 0]),
  );
});
