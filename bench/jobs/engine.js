// The SQL engine in Chromium, against the reference's: the time to load a trace, and then that of each query.
import fs from 'node:fs';
import path from 'node:path';
import {launchChromium, serve, tabPeakMiB, untilQuiet} from '../../tools/chromium.js';
import {androidTrace, chromeTrace, referenceFile, ROOT, sharedFile} from '../inputs.js';

/** @import {Measurement, Row} from '../row.js' */

function readQueries() {
  const folder = sharedFile('queries');
  const files = fs.readdirSync(folder).filter((file) => file.endsWith('.sql'));
  return Object.fromEntries(
    files.map((file) => [path.basename(file, '.sql'), fs.readFileSync(path.join(folder, file), 'utf8')]),
  );
}

/** @param {string} wasm The engine's, beside its engine_bundle.js. @param {string} trace @returns {Promise<Measurement>} */
async function runEngine(wasm, trace) {
  const queries = readQueries();
  const server = await serve({
    '/engine/': path.dirname(wasm),
    '/js/': path.join(ROOT, 'js'),
    '/bench/': path.join(ROOT, 'bench'),
  });
  try {
    const context = await launchChromium(server.origin);
    try {
      const page = await context.newPage();
      await page.goto(server.origin);
      await page.setInputFiles('input', trace);
      await untilQuiet(context);
      /** @type {Awaited<ReturnType<typeof import('../engine-page.js').measure>>} */
      const {loadMs, timings} = await page.evaluate(
        async ({script, queries}) => (await import(script)).measure('/engine/engine_bundle.js', queries),
        {script: '/bench/engine-page.js', queries},
      );
      const figures = timings.flatMap(({name, rowCount, firstMs, laterMs}) => [
        [`${name}: first run, ms`, firstMs],
        [`${name}: later runs, ms`, laterMs],
        [`${name}: rows`, rowCount],
      ]);
      const details = {'wasm, KB': fs.statSync(wasm).size / 1e3, ...Object.fromEntries(figures)};
      return {wallMs: loadMs, peakMiB: await tabPeakMiB(context), inputBytes: fs.statSync(trace).size, details};
    } finally {
      await context.close();
    }
  } finally {
    server.close();
  }
}

/** @param {string} name @param {string} title @param {() => string} trace @returns {Row} */
const row = (name, title, trace) => ({
  name: `engine-${name}`,
  title: `${title} into the SQL engine`,
  ours: () => runEngine(path.join(ROOT, 'dist/engine.wasm'), trace()),
  reference: () => runEngine(referenceFile('trace_processor.wasm'), trace()),
});

export const rows = [
  row('android2', '2 MB Android trace', androidTrace),
  row('android100', '100 MB Android trace', () => androidTrace(100)),
  row('chrome150', 'Big Chrome trace', chromeTrace),
];
