// Rewrites protos/trace/ from tables of the trace format's field and enum numbers.
//   node tools/import-schema.js DIR     where DIR holds fields.tsv and enums.tsv
import fs from 'node:fs';
import path from 'node:path';

const PERFETTO = 'perfetto.protos';
const OUT = new URL('../protos/trace/', import.meta.url);

/**
 * @typedef {{name: string, number: string, label: string, type: string, oneof: string, extendee?: string}} Field
 * @typedef {{fields: Field[], values: string[], children: string[], isEnum: boolean, isExtended: boolean, file?: string}} Type
 */

/** @param {string} name */
const qualified = (name) => (/^[A-Z]/.test(name) ? `${PERFETTO}.${name}` : name);
/** @param {string} name */
const isScalar = (name) => /^[a-z0-9]+$/.test(name);
/** @param {string} name */
const packageOf = (name) => name.replace(/\.[A-Z].*/, '');
/** @param {string} name */
const outermost = (name) => name.replace(/(\.[A-Z]\w*)\..*/, '$1');
/** @param {string} file */
const rowsOf = (file) =>
  fs
    .readFileSync(path.join(process.argv[2], file), 'utf8')
    .split('\n')
    .slice(1, -1)
    .map((line) => line.split('\t'));

/** @type {Map<string, Type>} */
const types = new Map();

/** @param {string} name @returns {Type} */
function typeNamed(name) {
  let type = types.get(name);
  if (!type) {
    type = {fields: [], values: [], children: [], isEnum: false, isExtended: false};
    types.set(name, type);
    if (outermost(name) !== name) typeNamed(name.replace(/\.\w+$/, '')).children.push(name);
  }
  return type;
}

for (const [message, number, name, label, type, oneof, scope] of rowsOf('fields.tsv')) {
  const owner = typeNamed(qualified(message));
  if (!number) continue;
  const field = {name, number, label, oneof, type: isScalar(type) ? type : qualified(type)};
  owner.isExtended ||= Boolean(scope);
  if (scope) typeNamed(qualified(scope)).fields.push({...field, extendee: qualified(message)});
  else owner.fields.push(field);
}
for (const [name, number, value] of rowsOf('enums.tsv')) {
  const type = typeNamed(qualified(name));
  type.isEnum = true;
  type.values.push(`${value} = ${number};`);
}

/** The outermost types that `name` and the types inside it refer to. @param {string} name @returns {string[]} */
function references(name) {
  const {fields, children} = typeNamed(name);
  const direct = fields.flatMap(({type, extendee}) => (extendee ? [type, extendee] : [type]));
  return [...direct.filter((type) => !isScalar(type)).map(outermost), ...children.flatMap(references)];
}

/** Puts a type, and all that it needs and has no file yet, into a file. @param {string} name @param {string} file */
function assign(name, file) {
  const type = typeNamed(name);
  if (type.file) return;
  type.file = packageOf(name) === PERFETTO ? file : packageOf(name).replaceAll('.', '_');
  for (const other of references(name)) assign(other, file);
}

const ROOTS = {FtraceEventBundle: 'ftrace', TrackEvent: 'track_event', ChromeTrackEvent: 'chrome', Trace: 'trace'};
for (const [root, file] of Object.entries(ROOTS)) assign(qualified(root), file);
for (const [name, {fields}] of types) if (fields.some((field) => field.extendee)) assign(outermost(name), 'trace');

/** @param {Field} field @param {string} home @param {boolean} [inOneof] */
function fieldLine({name, number, label, type}, home, inOneof) {
  const typeName = isScalar(type) ? type : packageOf(type) === home ? type.slice(home.length + 1) : `.${type}`;
  const prefix = inOneof ? '' : label === 'optional' ? 'optional ' : 'repeated ';
  return `${prefix}${typeName} ${name} = ${number}${label === 'packed' ? ' [packed = true]' : ''};`;
}

/** @param {string} head @param {string[]} lines */
const block = (head, lines) => [`${head} {`, ...lines.map((line) => `  ${line}`), '}'];

/** @param {string} name @returns {string[]} */
function declaration(name) {
  const {fields, values, children, isEnum, isExtended} = typeNamed(name);
  const shortName = name.replace(/.*\./, '');
  if (isEnum) return block(`enum ${shortName}`, values);
  const home = packageOf(name);
  /** @param {Field} field */
  const groupOf = ({extendee, oneof}) => (extendee ? `extend .${extendee}` : oneof ? `oneof ${oneof}` : '');
  const lines = [...new Set(fields.map(groupOf))].flatMap((group) => {
    const members = fields.filter((field) => groupOf(field) === group);
    const memberLines = members.map((field) => fieldLine(field, home, group.startsWith('oneof')));
    return group ? block(group, memberLines) : memberLines;
  });
  const added = [...types.values()].flatMap((type) => type.fields).filter((field) => field.extendee === name);
  const range = isExtended ? [`extensions ${added.map((field) => field.number).join(', ')};`] : [];
  return block(`message ${shortName}`, [...children.flatMap(declaration), ...lines, ...range]);
}

fs.rmSync(OUT, {recursive: true, force: true});
fs.mkdirSync(OUT, {recursive: true});
for (const file of new Set([...types.values()].flatMap((type) => type.file ?? []))) {
  const names = [...types.keys()].filter((name) => typeNamed(name).file === file);
  const imports = new Set(names.flatMap(references).map((name) => typeNamed(name).file));
  imports.delete(file);
  const lines = [
    '// Generated by tools/import-schema.js from the field numbers of Perfetto v58.2. Do not edit.',
    'syntax = "proto2";',
    `package ${packageOf(names[0])};`,
    ...[...imports].sort().map((other) => `import "${other}.proto";`),
    ...names.flatMap((name) => ['', ...declaration(name)]),
  ];
  fs.writeFileSync(new URL(`${file}.proto`, OUT), `${lines.join('\n')}\n`);
}
