import {runToOutput} from '../run.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Write a trace again without its compression',
  operands: '[IN [OUT]]',
  flags: {},
  async run(operands, _, signal) {
    await runToOutput(operands, {mode: 'decompress_packets'}, {module: 'traceconv_tools', signal});
  },
};
