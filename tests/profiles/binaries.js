// Writes the smallest binaries of kinds that the machine's compiler does not make.

/** Each value is [bytes, number]; little-endian. */
const struct = (...values) =>
  Buffer.concat(
    values.map(([size, value]) =>
      Buffer.from(
        BigInt(value)
          .toString(16)
          .padStart(2 * size, '0'),
        'hex',
      ).reverse(),
    ),
  );
const words = (...values) => struct(...values.map((value) => [4, value]));

function nameTable(names) {
  const text = `\0${names.join('\0')}\0`;
  return {bytes: Buffer.from(text), offsetOf: (name) => text.indexOf(`\0${name}\0`) + 1};
}

/** A 32-bit ARM library whose note is in a section only. Symbols are [name, address, size]; `id` has 4 bytes. */
export function armElf(id, symbols, {loadAddress = 0} = {}) {
  const [HEADER, SEGMENT, SECTION] = [52, 32, 40];
  const names = nameTable(symbols.map(([name]) => name));
  const contents = [
    [7, 0, Buffer.concat([words(4, 0, 1), Buffer.from('ABC\0'), words(4, 4, 3), Buffer.from(`GNU\0${id}`)])],
    [11, 3, Buffer.concat(symbols.map(([name, address, size]) => words(names.offsetOf(name), address, size, 0x10012)))],
    [3, 0, names.bytes],
  ];
  let offset = HEADER + SEGMENT + 4 * SECTION;
  const sections = contents.map(([type, link, {length}]) =>
    words(0, type, 0, 0, (offset += length) - length, length, link, 0, 4, 0),
  );
  return Buffer.concat([
    Buffer.from('\x7fELF\x01\x01\x01'.padEnd(16, '\0')),
    struct([2, 3], [2, 40], [4, 1], [4, 0], [4, HEADER], [4, HEADER + SEGMENT], [4, 0]),
    struct(...[HEADER, SEGMENT, 1, SECTION, 4, 3].map((value) => [2, value])),
    words(1, 0, loadAddress, 0, 0, 0, 5, 0x1000),
    Buffer.alloc(SECTION),
    ...sections,
    ...contents.map(([, , bytes]) => bytes),
  ]);
}

/** Symbols are [name, address]; `uuid` has 16 bytes. */
export function machO(uuid, symbols, {isDsym = false} = {}) {
  const SYMBOLS_AT = 32 + 24 + 24;
  const names = nameTable(symbols.map(([name]) => name));
  return Buffer.concat([
    words(0xfeedfacf, 0x100000c, 0, isDsym ? 10 : 6, 2, 48, 0, 0),
    words(0x1b, 24),
    Buffer.from(uuid),
    words(2, 24, SYMBOLS_AT, symbols.length, SYMBOLS_AT + 16 * symbols.length, names.bytes.length),
    ...symbols.map(([name, address]) => struct([4, names.offsetOf(name)], [1, 0x0f], [1, 1], [2, 0], [8, address])),
    names.bytes,
  ]);
}
