/** The options of a test that needs what a developer may lack. CI installs all of it, so there the test never skips. */
export const needing = (isThere, what) => ({skip: !isThere && !process.env.CI && `needs ${what}`});
