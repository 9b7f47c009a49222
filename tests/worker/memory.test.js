import assert from 'node:assert/strict';
import fs from 'node:fs';
import {test} from 'node:test';
import {tabPeakMiB} from '../../tools/chromium.js';
import {bytesField} from '../support/encode.js';
import {tempFile} from '../support/run.js';
import {openPage} from '../support/worker.js';

const page = await openPage();

test('the tab does not keep the input that it has read', {skip: process.platform !== 'linux'}, async () => {
  const inputMiB = 400;
  const file = tempFile('');
  const unknownPacket = bytesField(1, bytesField(5000, Buffer.alloc(1 << 20)));
  for (let count = 0; count < inputMiB; count++) fs.appendFileSync(file, unknownPacket);
  await page.setInputFiles('input', file);
  const idleMiB = await tabPeakMiB(page.context());
  const readBytes = await page.evaluate(() => {
    const worker = new Worker('/dist/traceconv_bundle.js');
    worker.postMessage({
      kind: 'ConvertTraceAndDownload',
      format: 'json',
      trace: document.querySelector('input').files[0],
    });
    return new Promise((resolve, reject) => {
      worker.onmessage = ({data}) => {
        if (data.kind === 'error') reject(new Error(data.error.message));
        if (data.kind === 'downloadFile') resolve(data.report.inputBytes);
      };
    });
  });
  assert.equal(readBytes, fs.statSync(file).size);
  const growthMiB = (await tabPeakMiB(page.context())) - idleMiB;
  assert.ok(growthMiB < inputMiB / 4, `the tab grew by ${growthMiB} MiB`);
});
