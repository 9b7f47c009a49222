import {getSystemErrorMap} from 'node:util';
import {messageOf, TraceconvError} from '../core/error.js';

/** @param {'read' | 'write'} verb @param {string | URL} path @param {any} cause */
export const ioError = (verb, path, cause) =>
  new TraceconvError(
    'IO',
    `cannot ${verb} ${path}: ${getSystemErrorMap().get(cause?.errno)?.[1] ?? messageOf(cause)}`,
    {cause},
  );

/**
 * Runs a file operation, and names the path if it fails.
 * @template T @param {'read' | 'write'} verb @param {string | URL} path @param {() => T} operation
 */
export function naming(verb, path, operation) {
  try {
    return operation();
  } catch (cause) {
    throw ioError(verb, path, cause);
  }
}
