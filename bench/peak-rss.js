// Loaded into a measured process: at its exit, writes its peak RSS in KiB to descriptor 3.
import fs from 'node:fs';

process.on('exit', () => fs.writeSync(3, String(process.resourceUsage().maxRSS)));
