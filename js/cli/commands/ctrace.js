import {conversion} from '../conversion.js';

export const command = conversion('ctrace', 'Convert kernel events to compressed systrace, as atrace -z writes it');
