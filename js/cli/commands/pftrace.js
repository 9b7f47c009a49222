import {jobOptionsOf, PROTOBUF_FLAGS} from '../conversion.js';
import {runToOutput} from '../run.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: "Write a trace, or a part of it, in Perfetto's own format",
  operands: '[IN [OUT]]',
  flags: PROTOBUF_FLAGS,
  async run(operands, options, signal) {
    await runToOutput(operands, {...jobOptionsOf(options), mode: 'pftrace'}, {isBinary: true, signal});
  },
};
