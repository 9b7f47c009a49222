/** @param {import('./types.js').SymbolOutcome} outcome */
function symbolsLine({path, buildId, addresses, named, withLines, file, problem}) {
  if (file) return `Symbols for ${path}: ${named} of ${addresses} addresses, ${withLines} with lines, from ${file}`;
  return `Symbols for ${path}: none, as ${problem}${buildId && ` (it needs ${buildId})`}`;
}

/**
 * What a user should hear of a finished job, one line each.
 * @param {import('./types.js').Findings} report
 * @param {{verbose?: boolean}} [how] Without `verbose`, the notes on what any sound trace may have are left out.
 */
export function summaryOf({notes = [], warnings, findings, symbols = []}, {verbose} = {}) {
  const onTrace = findings.filter(({severity}) => severity === 'note').map(({text}) => text);
  const onJob = notes.filter((note) => !onTrace.includes(note));
  return [
    ...onJob,
    ...symbols.map(symbolsLine),
    ...(verbose ? onTrace.map((note) => `Note: ${note}`) : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}
