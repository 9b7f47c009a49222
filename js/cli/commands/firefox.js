import {conversion} from '../conversion.js';
import {lendNames, NAMING_FLAGS} from '../profile-command.js';
import {runToOutput} from '../run.js';

const json = conversion('json', '');
const cutFlags = Object.entries(json.flags).filter(([name]) => name !== 'truncate' && name !== 'max-size');

/** @type {import('../command.js').Command} */
export const command = {
  summary: "Convert to the Firefox Profiler's format, with CPU samples, slices and counters",
  operands: '[IN [OUT]]',
  flags: {...Object.fromEntries(cutFlags), ...NAMING_FLAGS},
  async run(operands, flags, signal) {
    const {options, ask} = lendNames({...flags, fullSort: undefined}, signal);
    await runToOutput(operands, {...options, mode: 'firefox'}, {ask, signal});
  },
};
