import {PROFILE_FLAGS, writeProfiles} from '../profile-command.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'The same as profile --java-heap',
  operands: '[IN]',
  flags: PROFILE_FLAGS,
  run: ([inputName], flags, signal) => writeProfiles(inputName, {...flags, kind: 'java-heap'}, signal),
};
