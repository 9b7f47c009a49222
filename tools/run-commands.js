// The child process of compare-builds.js: runs each command line that it is sent, and answers with the exit code.
import {EventEmitter} from 'node:events';
import path from 'node:path';
import {pathToFileURL} from 'node:url';

const {main} = await import(pathToFileURL(path.join(process.argv[2], 'js/cli/main.js')).href);
// Each run adds its own handlers of signals.
EventEmitter.defaultMaxListeners = 0;
process.on('message', async (args) => process.send?.(await main(args)));
