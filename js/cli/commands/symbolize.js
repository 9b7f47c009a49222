import {UsageError} from '../command.js';
import {runToOutput} from '../run.js';
import {binaryAnswerer, refuseToReplaceTrace, SYMBOL_FLAGS} from '../symbol-files.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: "Write symbols for a trace's native frames, as packets to append to it",
  operands: '[IN [OUT]]',
  flags: SYMBOL_FLAGS,
  async run(operands, {symbolPaths}, signal) {
    const ask = binaryAnswerer(symbolPaths, signal);
    if (!ask) throw new UsageError('symbolize needs --symbol-paths, PERFETTO_BINARY_PATH or BREAKPAD_SYMBOL_DIR');
    refuseToReplaceTrace('symbolize', operands);
    await runToOutput(operands, {mode: 'symbolize'}, {module: 'traceconv_tools', isBinary: true, ask, signal});
  },
};
