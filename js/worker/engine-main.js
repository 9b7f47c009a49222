// The entry of dist/engine_bundle.js.
import glue from '#engine-glue';
import {messageOf} from '../core/error.js';
import {instantiate} from '../core/instance.js';
import {serveClient, servePage} from '../engine/inside.js';

/** @param {string} url */
async function load(url) {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    return await instantiate(glue, await WebAssembly.compile(await response.arrayBuffer()));
  } catch (cause) {
    throw new Error(`cannot load ${url}: ${messageOf(cause)}`, {cause});
  }
}

// A page sends `{enginePort}`, the bare port or `{port}`, by its version. Our client sends `{clientPort, wasmUrl}`.
self.onmessage = ({data}) => {
  self.onmessage = null;
  const loading = load(data.wasmUrl ?? new URL('engine.wasm', self.location.href).href);
  if (data.clientPort) void serveClient(loading, data.clientPort);
  else void servePage(loading, data.enginePort ?? data.port ?? data);
};
