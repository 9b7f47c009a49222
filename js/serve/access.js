// Who may talk to the server. Any web page can send requests to loopback, and by DNS rebinding even read the answers.

/** Those of the Perfetto UI, as with the reference. */
const USUAL_ORIGINS = ['https://ui.perfetto.dev', 'http://localhost:10000', 'http://127.0.0.1:10000'];
const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

/** @param {string} host */
const withoutPort = (host) => host.replace(/:\d+$/, '').toLowerCase();

/**
 * @param {import('node:http').IncomingHttpHeaders} headers
 * @param {{origins: string[], hosts: string[]}} allowed
 * @returns {string | undefined} Why the request is refused, if it is.
 */
export function refusalOf({host = '', origin, 'sec-fetch-site': site = 'none'}, allowed) {
  if (![...LOOPBACK_NAMES, ...allowed.hosts.map(withoutPort)].includes(withoutPort(host))) {
    return `the host "${host}" is not allowed: see --allow-host`;
  }
  // An image or a link on a foreign page sends no origin, and here the method does not matter.
  if (origin === undefined) return site === 'none' ? undefined : 'a request from a page must name its origin';
  const isAllowed = [...USUAL_ORIGINS, ...allowed.origins].includes(origin);
  return isAllowed ? undefined : `the origin "${origin}" is not allowed: see --allow-origin`;
}
