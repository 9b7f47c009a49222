import {packetTool} from '../packet-tool.js';

export const command = packetTool('binary', "Turn protobuf's text format back into a trace");
