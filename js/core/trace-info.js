/**
 * The report of the core's `info` mode, as the API gives it.
 * @param {import('./types.js').Report & Record<string, any>} report
 * @returns {import('../api/info.js').TraceInfo}
 */
export const traceInfoOf = ({
  inputFormat,
  inputBytes,
  info,
  profiles = [],
  warnings,
  counters,
  notes = [],
  findings,
}) => ({
  format: inputFormat,
  fileBytes: inputBytes,
  ...info,
  profiles: profiles.map((/** @type {Record<string, any>} */ {kind, pid, processName = '', heap, time}) => ({
    kind,
    pid,
    process: processName,
    ...(heap && {heap}),
    timestampNs: time,
  })),
  warnings,
  counters,
  notes,
  findings,
});
