import {conversion} from '../conversion.js';

export const command = conversion('systrace', 'Convert kernel events to systrace text');
