import {packetTool} from '../packet-tool.js';

export const command = packetTool('decompress_packets', 'Write a trace again without its compression');
