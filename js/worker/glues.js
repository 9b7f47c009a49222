// Emscripten's glue for each wasm module that can run a job. Only the first has WORKERFS.
import converter from '#glue';
import symbols from '#symbols-glue';
import tools from '#tools-glue';

export const GLUES = {traceconv: converter, traceconv_tools: tools, traceconv_symbols: symbols};
