/** @param {import('./types.js').SymbolOutcome} outcome */
function symbolsLine({path, buildId, addresses, named, withLines, file, problem}) {
  if (file) return `Symbols for ${path}: ${named} of ${addresses} addresses, ${withLines} with lines, from ${file}`;
  return `Symbols for ${path}: none, as ${problem}${buildId && ` (it needs ${buildId})`}`;
}

/**
 * What a user should hear of a finished job, one line each.
 * @param {import('./types.js').Findings} report
 * @param {{verbose?: boolean, shownNotes?: string[]}} [how] Without `verbose`, the notes on what any sound trace may
 *   have are left out, but for those with the counters in `shownNotes`.
 */
export function summaryOf({notes = [], warnings, findings, symbols = []}, {verbose, shownNotes = []} = {}) {
  const onTrace = findings.filter(({severity}) => severity === 'note');
  const onJob = notes.filter((note) => !onTrace.some(({text}) => text === note));
  return [
    ...onJob,
    ...symbols.map(symbolsLine),
    ...onTrace.filter(({counter}) => verbose || shownNotes.includes(counter)).map(({text}) => `Note: ${text}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}
