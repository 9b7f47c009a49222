import {conversion} from '../conversion.js';

export const command = conversion('json', "Convert to Chrome's Trace Event JSON", {
  flavor: {value: 'default|portable', help: 'portable turns kernel events into slices and counters, for other viewers'},
});
