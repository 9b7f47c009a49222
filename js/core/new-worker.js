// Starts a browser's Worker, also under a Content Security Policy that requires Trusted Types.
import {messageOf, TraceconvError} from './error.js';

/** A `trusted-types` directive must list this name. */
const POLICY_NAME = 'traceconv';

/** @type {{createScriptURL: (url: string) => string} | undefined} */
let policy;

/** @param {string} url */
function trusted(url) {
  const rules = {createScriptURL: (/** @type {string} */ url) => url};
  try {
    policy ??= Reflect.get(globalThis, 'trustedTypes')?.createPolicy(POLICY_NAME, rules);
  } catch {
    // The page allows no policy of this name. Its default policy may still accept the URL.
  }
  return policy?.createScriptURL(url) ?? url;
}

/**
 * @param {string | URL | object} url That of one of our own scripts. A TrustedScriptURL is used as it is.
 * @param {WorkerOptions} [options]
 */
export function newWorker(url, options) {
  const isTrusted = Reflect.get(globalThis, 'trustedTypes')?.isScriptURL(url);
  try {
    return new Worker(isTrusted ? /** @type {string} */ (url) : trusted(String(url)), options);
  } catch (cause) {
    throw new TraceconvError('IO', `cannot start the worker ${url}: ${messageOf(cause)}`, {cause});
  }
}
