import path from 'node:path';
import {printable} from '../../core/printable.js';
import {UsageError} from '../command.js';
import {common} from '../common-flags.js';
import {jobOptionsOf, PROTOBUF_FLAGS} from '../conversion.js';
import {OutputFolder, printOutput} from '../output.js';
import {runWithProgress} from '../run.js';
import {printReport} from '../terminal.js';

/** The input's name without its folder and extensions. @param {string} [inputName] */
const stemOf = (inputName = '-') =>
  inputName === '-' ? 'trace' : path.parse(inputName.replace(/\.(gz|zst)$/, '')).name;

/** @type {import('../command.js').Command} */
export const command = {
  summary: "Divide a trace into numbered files in Perfetto's own format, each of which opens on its own",
  operands: '[IN]',
  flags: {
    every: {value: 'TIME', help: 'the span of each piece, such as 10s'},
    'max-size': {value: 'SIZE', help: 'the limit on the size of each piece, such as 500M'},
    'output-dir': {value: 'DIR', help: 'where the files go (default: the current folder)'},
    ...PROTOBUF_FLAGS,
  },
  async run([inputName], {outputDir = '.', ...options}, signal) {
    if (!options.every && !options.maxSize) throw new UsageError('split needs --every or --max-size');
    if (!outputDir) throw new UsageError('--output-dir needs a name');
    const folder = new OutputFolder(outputDir);
    /** @param {string} name */
    const fileNameOf = (name) => `${stemOf(inputName)}.${name}`;
    /** @type {import('../output.js').Output | undefined} */
    let output;
    /** @param {import('../../core/types.js').JobEvent} event */
    async function onEvent(event) {
      if (event.kind === 'output') await output?.write(event.bytes);
      else output = await folder.open(fileNameOf(event.name));
    }
    try {
      const report = await runWithProgress(inputName, {...jobOptionsOf(options), mode: 'split'}, {onEvent, signal});
      await folder.commit();
      printReport(report);
      let list = '';
      for (const {name, fromSeconds, toSeconds, bytes} of report.pieces) {
        const file = path.join(outputDir, fileNameOf(name) + (common.gzip ? '.gz' : ''));
        list += `${[printable(file), fromSeconds.toFixed(6), toSeconds.toFixed(6), bytes].join('\t')}\n`;
      }
      await printOutput(list);
    } finally {
      folder.discard();
    }
  },
};
