// Preloaded into the command line: write number $FAILING_WRITE to a file fails, or with $SIGNAL brings that signal.
import fs from 'node:fs';

const {FAILING_WRITE, SIGNAL} = process.env;
const {writeFileSync} = fs;
let writes = 0;

fs.writeFileSync = (...args) => {
  if (++writes === Number(FAILING_WRITE)) {
    if (!SIGNAL) throw Object.assign(new Error('ENOSPC: no space left on device, write'), {code: 'ENOSPC'});
    process.kill(process.pid, SIGNAL);
  }
  writeFileSync(...args);
};
