/**
 * A trace: a path (in Node), a Blob or File, bytes, or a stream of bytes.
 * @typedef {string | URL | Blob | ArrayBuffer | ArrayBufferView | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>} OneInput
 */

/**
 * Traces to put on one timeline. None may be a stream. A name labels a trace's processes; a file has its own.
 * @typedef {(OneInput | {name: string, data: OneInput})[]} Inputs
 *
 * @typedef {OneInput | Inputs} Input
 */

/**
 * One of a report's warnings, or one of its notes on the trace.
 * @typedef {object} Finding
 * @property {string} counter Its key in the report's `counters`.
 * @property {'loss' | 'caveat' | 'note'} severity Damage or lost events, which fail a strict job; a warning about a
 *   sound trace; or what any sound trace may have.
 * @property {string} text
 *
 * @typedef {Pick<Report, 'warnings' | 'counters' | 'notes' | 'findings' | 'symbols'>} Findings
 */

/**
 * What every job reports when it succeeds.
 * @typedef {object} Report
 * @property {string} inputFormat `perfetto`, `json` or `systrace`.
 * @property {number} inputBytes
 * @property {number} outputBytes
 * @property {string[]} warnings What was damaged, lost or not converted, in plain words.
 * @property {Record<string, number>} counters For programs: how often each kind of warning or note occurred.
 * @property {string[]} [notes] What is merely so, such as the range that a truncation kept, or ends without a begin.
 * @property {Finding[]} findings
 * @property {SymbolOutcome[]} [symbols] If symbols were searched for: one for each mapping that lacked them.
 */

/**
 * @typedef {object} SymbolOutcome
 * @property {string} path The mapping's, as the trace has it.
 * @property {string} buildId Empty if the trace has none.
 * @property {number} addresses How many lacked symbols.
 * @property {number} named How many of those have a function now.
 * @property {number} withLines How many have a source line too.
 * @property {string} [file] The symbol file that served it.
 * @property {string} [problem] Why there is no file, or why it was not read in full.
 */

/**
 * @typedef {object} Strictness
 * @property {boolean} [strict] Makes loss or damage an error with the code `DATA_LOSS`.
 */

/**
 * @typedef {object} Progress
 * @property {number} fraction From 0 to 1. For a stream, whose size is unknown, it stays 0 until the stream ends.
 * @property {number} inputBytes Read so far.
 * @property {number} outputBytes Written so far.
 * @property {string} [activity] During a search for symbols, how far it has come, in words.
 */

/**
 * @typedef {object} Controls
 * @property {(progress: Progress) => void} [onProgress]
 * @property {AbortSignal} [signal]
 */

/**
 * @typedef {'traceconv' | 'traceconv_tools' | 'traceconv_symbols'} ModuleName The wasm module that has a job's mode; the first by default.
 * @typedef {Controls & {module?: ModuleName, ask?: (question: any) => Uint8Array | Promise<Uint8Array>}} Hooks
 * @typedef {{mode: string} & Record<string, unknown>} JobOptions The core parses and checks these.
 * @typedef {{kind: 'output', bytes: Uint8Array<ArrayBuffer>} | {kind: 'file', name: string} & Record<string, any>} JobEvent
 * @typedef {AsyncGenerator<JobEvent, Report & Record<string, any>, void>} Job
 */

/**
 * @typedef {object} Source
 * @property {number} [size]
 * @property {number} chunkBytes How much it likes to read at once.
 * @property {(room: Uint8Array<ArrayBuffer>) => number | Promise<number>} read Returns how much it wrote; 0 at the end.
 * @property {() => unknown} [close]
 */

/**
 * A scratch file that only grows. Its methods throw unless they did all that was asked.
 * @typedef {object} Storage
 * @property {(bytes: Uint8Array<ArrayBuffer>) => void} append
 * @property {(offset: number, room: Uint8Array<ArrayBuffer>) => void} read
 * @property {() => unknown} close Also deletes it.
 */

export {};
