// Writes protobuf fields straight into one buffer: fast enough to make gigabytes.
import protobuf from 'protobufjs';
import {schema} from '../tools/trace-schema.js';

/** A message's field numbers, or an enum's values, by name. @param {string} name @returns {Record<string, number>} */
export function numbersOf(name) {
  const type = schema.lookupTypeOrEnum(`perfetto.protos.${name}`);
  if (type instanceof protobuf.Enum) return type.values;
  return Object.fromEntries(type.fieldsArray.map((field) => [field.name, field.id]));
}

export class WireWriter {
  #size = 0;
  /** Where the content of each open message starts. @type {number[]} */
  #starts = [];
  #bytes;

  /** @param {number} capacity The most that is written between two calls of `take`. */
  constructor(capacity) {
    this.#bytes = Buffer.alloc(capacity);
  }

  get size() {
    return this.#size;
  }

  /** What has been written. It lasts until the next write. */
  take() {
    const bytes = this.#bytes.subarray(0, this.#size);
    this.#size = 0;
    return bytes;
  }

  /** @param {number} value From 0 to 2^53. */
  #varint(value) {
    for (; value >= 0x80; value = Math.floor(value / 0x80)) this.#bytes[this.#size++] = (value & 0x7f) | 0x80;
    this.#bytes[this.#size++] = value;
  }

  /** @param {number} field @param {number} value */
  uint(field, value) {
    this.#varint(field * 8);
    this.#varint(value);
    return this;
  }

  /** @param {number} field @param {number} value */
  fixed64(field, value) {
    this.#varint(field * 8 + 1);
    this.#size = this.#bytes.writeBigUInt64LE(BigInt(value), this.#size);
    return this;
  }

  /** @param {number} field @param {number} value */
  double(field, value) {
    this.#varint(field * 8 + 1);
    this.#size = this.#bytes.writeDoubleLE(value, this.#size);
    return this;
  }

  /** @param {number} field @param {string} value */
  string(field, value) {
    this.open(field);
    this.#size += this.#bytes.write(value, this.#size);
    return this.close();
  }

  /** Starts a message, with one byte for its length. @param {number} field */
  open(field) {
    this.#varint(field * 8 + 2);
    this.#starts.push(++this.#size);
    return this;
  }

  close() {
    const start = this.#starts.pop() ?? 0;
    const length = this.#size - start;
    const extra = length < 0x80 ? 0 : Math.floor(Math.log2(length) / 7);
    if (extra) this.#bytes.copyWithin(start + extra, start, this.#size);
    this.#size = start - 1;
    this.#varint(length);
    this.#size += length;
    return this;
  }
}
