import {traceInfoOf} from '../../core/trace-info.js';
import {common} from '../common-flags.js';
import {infoText} from '../info-text.js';
import {printOutput} from '../output.js';
import {runWithProgress} from '../run.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Say what a trace holds, and what takes up its bytes',
  operands: '[IN]',
  flags: {json: {help: 'print all of it, as JSON'}},
  async run([inputName], {json}, signal) {
    const info = traceInfoOf(await runWithProgress(inputName, {mode: 'info'}, {signal}));
    await printOutput(json ? `${JSON.stringify(info, null, 2)}\n` : infoText(info, common));
  },
};
