// Tells what kind of thing a caller gave. `instanceof` would miss one made in another realm, such as an iframe or vm.

/** @param {unknown} value */
const tagOf = (value) => Object.prototype.toString.call(value).slice('[object '.length, -1);

/** @param {unknown} value @returns {value is ArrayBuffer | ArrayBufferView} */
export const isBytes = (value) =>
  ArrayBuffer.isView(value) || ['ArrayBuffer', 'SharedArrayBuffer'].includes(tagOf(value));

/** @param {unknown} value @returns {value is Blob} */
export const isBlob = (value) => value instanceof Blob || ['Blob', 'File'].includes(tagOf(value));

/** @param {unknown} value @returns {value is ReadableStream} */
export const isWebStream = (value) => tagOf(value) === 'ReadableStream';

/** @param {ArrayBuffer | ArrayBufferView} data */
export const bytesOf = (data) =>
  ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

/** A Blob takes no shared memory, so that is copied first. @param {ArrayBuffer | ArrayBufferView} data @param {BlobPropertyBag} [options] */
export function blobOf(data, options) {
  const bytes = bytesOf(data);
  const isShared = tagOf(bytes.buffer) === 'SharedArrayBuffer';
  return new Blob([/** @type {BlobPart} */ (isShared ? bytes.slice() : bytes)], options);
}
