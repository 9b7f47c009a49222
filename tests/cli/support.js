import assert from 'node:assert/strict';

/** A failure is exit code 1, nothing on stdout, and one line on stderr. */
export function assertRefused({status, stdout, stderr}, pattern) {
  assert.match(stderr, /^traceconv: [^\n]*\n$/);
  assert.match(stderr, pattern);
  assert.deepEqual([status, stdout?.length ?? 0], [1, 0]);
}
