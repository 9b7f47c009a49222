import {conversion} from '../conversion.js';

export const command = conversion('json', "Convert to Chrome's Trace Event JSON");
