import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/**
 * A scratch file in the system's temporary folder. It is unlinked at once, so even a killed process leaves nothing.
 * @returns {import('../core/types.js').Storage}
 */
export function openTempStorage() {
  const file = path.join(os.tmpdir(), `traceconv-${crypto.randomUUID()}.spill`);
  const fd = fs.openSync(file, 'wx+', 0o600);
  fs.unlinkSync(file);
  return {
    append: (bytes) => fs.writeFileSync(fd, bytes),
    read(offset, room) {
      if (fs.readSync(fd, room, 0, room.length, offset) !== room.length) throw new Error(`${file} was cut short`);
    },
    // Freeing 450 MB of it took 400 ms, which a cancel should not wait for. Nothing is lost if it fails.
    close: () => fs.close(fd, () => {}),
  };
}
