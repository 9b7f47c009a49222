/**
 * What a user should hear of a finished job, one line each.
 * @param {import('./types.js').Report} report
 */
export const summaryOf = ({notes = [], warnings}) => [...notes, ...warnings.map((warning) => `Warning: ${warning}`)];
