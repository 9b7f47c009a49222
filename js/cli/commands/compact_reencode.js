import {packetTool} from '../packet-tool.js';

export const command = packetTool('compact_reencode', 'Shrink a trace by putting its scheduler events in compact form');
