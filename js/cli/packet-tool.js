import {runToOutput} from './run.js';

/** @import {Command} from './command.js' */

/**
 * A command that works on packets. These modes are in a module of their own, to keep the worker's small.
 * @param {string} mode @param {string} summary @param {Command['flags']} [flags] @returns {Command}
 */
export const packetTool = (mode, summary, flags = {}) => ({
  summary,
  operands: '[IN [OUT]]',
  flags,
  async run(operands, options, signal) {
    await runToOutput(operands, {...options, mode}, {module: 'traceconv_tools', isBinary: mode !== 'text', signal});
  },
});
