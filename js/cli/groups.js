// The reference's newer spellings, which have a word before the mode: `convert json` and `util symbolize`.

/** @type {Record<string, {noun: string, modes: Record<string, string>}>} `modes` gives our mode for each word. */
export const GROUPS = {
  convert: {
    noun: 'FORMAT',
    modes: {systrace: 'systrace', json: 'json', ctrace: 'ctrace', text: 'text', profile: 'profile', firefox: 'firefox'},
  },
  util: {
    noun: 'UTILITY',
    modes: {
      symbolize: 'symbolize',
      deobfuscate: 'deobfuscate',
      decompress_packets: 'decompress_packets',
      text_to_binary: 'binary',
      merge: 'pack',
    },
  },
};

/**
 * Takes the word that says what to do. Options may come before it, as with the reference.
 * @param {string[]} args @param {string[]} known
 * @returns {{word?: string, rest: string[]}} A word that stands first is taken even if it is not known.
 */
export function takeWord(args, known) {
  const index = args[0]?.startsWith('-') ? args.findIndex((arg) => known.includes(arg)) : 0;
  return index < 0 ? {rest: args} : {word: args[index], rest: args.toSpliced(index, 1)};
}
