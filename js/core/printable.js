/** Text from a trace must not move the cursor or forge a line. @param {string} text */
export const printable = (text) =>
  text.replace(/\p{Cc}/gu, (control) =>
    JSON.stringify(control)
      .slice(1, -1)
      .replace(/\p{Cc}/u, '?'),
  );
