/**
 * What a user should hear of a finished job, one line each.
 * @param {import('./types.js').Findings} report
 * @param {{verbose?: boolean}} [how] Without `verbose`, the notes on what any sound trace may have are left out.
 */
export function summaryOf({notes = [], warnings, findings}, {verbose} = {}) {
  const onTrace = findings.filter(({severity}) => severity === 'note').map(({text}) => text);
  const onJob = notes.filter((note) => !onTrace.includes(note));
  return [
    ...onJob,
    ...(verbose ? onTrace.map((note) => `Note: ${note}`) : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}
