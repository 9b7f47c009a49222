/**
 * A wasm instance with Emscripten's glue: the functions of wasm/exports.c, each with `_` before its name.
 * @typedef {{HEAPU8: Uint8Array<ArrayBuffer>} & Record<string, any>} Instance
 */

/**
 * Each job gets an instance of its own, since wasm memory never shrinks.
 * @param {(settings: object) => Promise<any>} glue
 * @param {WebAssembly.Module} compiled
 * @returns {Promise<Instance>}
 */
export function instantiate(glue, compiled) {
  return new Promise((resolve, reject) => {
    /** @param {WebAssembly.Imports} imports @param {(instance: WebAssembly.Instance) => void} accept */
    const instantiateWasm = (imports, accept) => WebAssembly.instantiate(compiled, imports).then(accept).catch(reject);
    glue({instantiateWasm}).then(resolve, reject);
  });
}
