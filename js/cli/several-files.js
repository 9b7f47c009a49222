// The operands of a command that takes any number of traces.
import fs from 'node:fs';
import path from 'node:path';
import {naming} from '../node/io-error.js';
import {UsageError} from './command.js';
import {wouldReplace} from './output.js';

/** So that rank 10 comes after rank 9. */
const {compare} = new Intl.Collator('en', {numeric: true});

/** Hidden files and an earlier output are left out. @param {string} folder @param {string} outputName */
function filesIn(folder, outputName) {
  const names = /** @type {string[]} */ (naming('read', folder, () => fs.readdirSync(folder, {recursive: true})));
  return names
    .filter((name) => !name.split(path.sep).some((part) => part.startsWith('.')))
    .sort(compare)
    .map((name) => ({name: name.split(path.sep).join('/'), data: path.join(folder, name)}))
    .filter(({data}) => fs.statSync(data, {throwIfNoEntry: false})?.isFile() && !wouldReplace(outputName, data));
}

/**
 * Each file is named by its base name, or by its path if another has the same. A folder stands for the files in it.
 * @param {string[]} operands @param {string | undefined} outputName
 */
export function inputsNamed(operands, outputName) {
  if (!outputName) throw new UsageError('name the output with --output, or give "-" for standard output');
  const inputs = operands.flatMap((operand) => {
    if (naming('read', operand, () => fs.statSync(operand)).isDirectory()) return filesIn(operand, outputName);
    if (wouldReplace(outputName, operand)) throw new UsageError(`the output would replace the input ${operand}`);
    return {name: path.basename(operand), data: operand};
  });
  /** @type {Map<string, Set<string>>} */
  const pathsByName = new Map();
  for (const {name, data} of inputs) pathsByName.set(name, (pathsByName.get(name) ?? new Set()).add(data));
  return inputs.map(({name, data}) => ({
    name: Number(pathsByName.get(name)?.size) > 1 ? relativeName(data) : name,
    data,
  }));
}

/** A name that stays inside the folder in which an archive is unpacked. @param {string} file */
const relativeName = (file) =>
  path
    .normalize(file)
    .split(path.sep)
    .filter((part) => part && part !== '..')
    .join('/');
