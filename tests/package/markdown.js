// Finds the examples of a Markdown page.

const FENCED = /((?:^ *<!--.*-->\n)*)^( *)```(.*)\n([^]*?)^\2```$/gm;

/** Each fenced block, with the `<!-- setup: COMMAND -->` and `<!-- tested by PATH -->` lines just above it. */
export const blocksOf = (markdown) =>
  [...markdown.matchAll(FENCED)].map(({1: comments, 2: indent, 3: language, 4: code, index}) => ({
    line: (markdown.slice(0, index) + comments).split('\n').length,
    language,
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
    setup: [...comments.matchAll(/<!-- setup: (.*) -->/g)].map(([, command]) => command),
    testedBy: /<!-- tested by (\S+) -->/.exec(comments)?.[1],
  }));

export const proseOf = (markdown) => markdown.replace(FENCED, '(block)');

/** The commands of a `console` block, each with a pattern for its output, in which `...` stands for anything. */
export const stepsOf = (code) =>
  code
    .split(/^\$ /m)
    .slice(1)
    .map((step) => {
      const [, command, output] = /^((?:.*\\\n)*.*)\n([^]*)/.exec(step);
      const literals = output.trim().split(/\s*\.\.\.\s*/);
      const pattern = literals.map((literal) => literal.replace(/[^\w\s]/g, '\\$&')).join('[^]*');
      return {command, pattern: new RegExp(`^${pattern}$`)};
    });
