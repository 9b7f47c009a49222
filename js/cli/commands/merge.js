import {UsageError} from '../command.js';
import {isTextMode, jobOptionsOf, PROTOBUF_FLAGS} from '../conversion.js';
import {runToOutput} from '../run.js';
import {inputsNamed} from '../several-files.js';

const FORMATS = ['pftrace', 'json', 'systrace', 'ctrace'];

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Put traces, archives or the traces of a folder on one timeline',
  operands: 'IN...',
  flags: {
    output: {short: 'o', value: 'FILE', help: 'where the merged trace goes'},
    format: {value: FORMATS.join('|'), help: "the output's format (default pftrace)"},
    flavor: {value: 'default|portable', help: 'as for json'},
    ...PROTOBUF_FLAGS,
  },
  async run(operands, {output, format = 'pftrace', ...options}, signal) {
    if (!FORMATS.includes(format)) throw new UsageError(`--format must be one of ${FORMATS.join(', ')}`);
    const inputs = inputsNamed(operands, output);
    const how = {isBinary: !isTextMode(format), signal};
    await runToOutput([inputs, output], {...jobOptionsOf(options), mode: format}, how);
  },
};
