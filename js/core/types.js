/**
 * A trace: a path (in Node), a Blob or File, bytes, or a stream of bytes.
 * @typedef {string | URL | Blob | ArrayBuffer | ArrayBufferView | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>} Input
 */

/**
 * What every job reports when it succeeds.
 * @typedef {object} Report
 * @property {string} inputFormat `perfetto`, `json` or `systrace`.
 * @property {number} inputBytes
 * @property {number} outputBytes
 * @property {string[]} warnings Damage and loss, in plain words.
 * @property {Record<string, number>} counters The same, for programs: how often each kind occurred.
 * @property {string[]} [notes] What else the user should be told, such as the range that a truncation kept.
 */

/**
 * @typedef {object} Progress
 * @property {number} fraction From 0 to 1. For a stream, whose size is unknown, it stays 0 until the stream ends.
 * @property {number} inputBytes Read so far.
 * @property {number} outputBytes Written so far.
 */

/**
 * @typedef {object} Controls
 * @property {(progress: Progress) => void} [onProgress]
 * @property {AbortSignal} [signal]
 */

/**
 * @typedef {Controls & {ask?: (question: any) => Uint8Array | Promise<Uint8Array>}} Hooks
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
