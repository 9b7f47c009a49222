/** The one kind of error that a job throws, besides an abort's reason. */
export class TraceconvError extends Error {
  /**
   * @param {string} code Such as `BAD_FORMAT`, `BAD_OPTION`, `OVER_LIMIT`, `NO_MEMORY`, `STORAGE` or `IO`.
   * @param {string} message
   * @param {{offset?: number, cause?: unknown, report?: import('./types.js').Findings}} [details]
   */
  constructor(code, message, {offset, cause, report} = {}) {
    super(message, cause === undefined ? undefined : {cause});
    this.name = 'TraceconvError';
    this.code = code;
    /** How far the decompressed input had been read, where that is known. */
    this.offset = offset;
    /** With the code `DATA_LOSS`: the report that the job would have given. */
    this.report = report;
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
