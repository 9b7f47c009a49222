import {packetTool} from '../packet-tool.js';

export const command = packetTool('text', "Print a trace's packets in protobuf's text format", {
  'skip-unknown': {help: 'leave out the fields that the schema lacks'},
});
