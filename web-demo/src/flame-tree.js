// From a pprof profile to the tree that a flame graph draws.

/** @typedef {{name: string, value: number, children: Frame[]}} Frame */

/** Chains of Java objects can be thousands deep, and the drawing recurses. */
const MAX_DEPTH = 200;

/** Each location's function names, outermost first. @param {import('pprof-format').Profile} profile */
export function namesByLocation({stringTable: {strings}, function: functions, mapping, location}) {
  const functionNames = new Map(functions.map(({id, name}) => [id, strings[Number(name)]]));
  const fileNames = new Map(mapping.map(({id, filename}) => [id, strings[Number(filename)].split('/').at(-1)]));
  return new Map(
    location.map(({id, line, mappingId}) => {
      const unnamed = `[${fileNames.get(mappingId) || 'unknown'}]`;
      return [
        id,
        line.length ? line.map(({functionId}) => functionNames.get(functionId) || unnamed).reverse() : [unnamed],
      ];
    }),
  );
}

/**
 * A frame's value includes its children's.
 * @param {import('pprof-format').Profile} profile
 * @param {number} measure An index into the profile's sample types.
 */
export function flameTree(profile, measure) {
  const names = namesByLocation(profile);
  /** @type {Frame} */
  const root = {name: 'all', value: 0, children: []};
  /** @type {Map<Frame, Map<string, Frame>>} */
  const childrenByName = new Map();
  for (const {locationId, value: values} of profile.sample) {
    const value = Number(values[measure]);
    if (!(value > 0)) continue;
    const stack = locationId
      .slice(-MAX_DEPTH - 1)
      .reverse()
      .flatMap((id) => names.get(id) ?? []);
    if (stack.length > MAX_DEPTH) stack.splice(MAX_DEPTH, Infinity, '[deeper frames]');
    let frame = root;
    root.value += value;
    for (const name of stack) {
      const children = childrenByName.get(frame) ?? new Map();
      childrenByName.set(frame, children);
      if (!children.has(name)) {
        children.set(name, {name, value: 0, children: []});
        frame.children.push(children.get(name));
      }
      frame = children.get(name);
      frame.value += value;
    }
  }
  return root;
}

/**
 * Each function with its own value, largest first, and its total with all that it calls.
 * @param {Frame} root
 */
export function topFunctions(root) {
  /** @type {Map<string, {name: string, self: number, total: number}>} */
  const functions = new Map();
  const callers = new Set();
  /** @param {Frame} frame */
  function visit({name, value, children}) {
    const sums = functions.get(name) ?? {name, self: 0, total: 0};
    functions.set(name, sums);
    sums.self += children.reduce((rest, child) => rest - child.value, value);
    // The outer call of a recursion has counted the inner ones.
    if (callers.has(name)) return children.forEach(visit);
    sums.total += value;
    callers.add(name);
    children.forEach(visit);
    callers.delete(name);
  }
  root.children.forEach(visit);
  return [...functions.values()].sort((a, b) => b.self - a.self || b.total - a.total);
}

/**
 * The value of all the stacks that have a sought frame.
 * @param {Frame} frame @param {(name: string) => boolean} isSought @returns {number}
 */
export const valueUnder = ({children}, isSought) =>
  children.reduce((sum, child) => sum + (isSought(child.name) ? child.value : valueUnder(child, isSought)), 0);
