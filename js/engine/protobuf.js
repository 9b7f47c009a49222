// As much of the protobuf wire format as the engine's client and server need.
import {TraceconvError} from '../core/error.js';

const VARINT = 0;
const FIXED64 = 1;
const BYTES = 2;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

/** @param {Uint8Array} bytes */
export const textOf = (bytes) => decoder.decode(bytes);

/** @param {Uint8Array[]} parts */
export function joined(parts) {
  const whole = new Uint8Array(parts.reduce((sum, {length}) => sum + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/** @param {number} value Not negative. */
function varint(value) {
  const bytes = [];
  for (; value >= 0x80; value = Math.floor(value / 0x80)) bytes.push((value % 0x80) | 0x80);
  return Uint8Array.of(...bytes, value);
}

/**
 * A field, in pieces that are yet to be joined. An array stands for a message of these fields.
 * @param {number} number @param {number | string | Uint8Array | Uint8Array[][]} value @returns {Uint8Array[]}
 */
export function field(number, value) {
  if (typeof value === 'number') return [varint(number * 8 + VARINT), varint(value)];
  const parts = Array.isArray(value) ? value.flat() : [typeof value === 'string' ? encoder.encode(value) : value];
  return [varint(number * 8 + BYTES), varint(parts.reduce((sum, {length}) => sum + length, 0)), ...parts];
}

export const malformed = () => new TraceconvError('IO', "the answer is not in the engine's protocol");

export class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** Exact below 2^53. */
  number() {
    let value = 0;
    for (let scale = 1; this.at < this.bytes.length; scale *= 0x80) {
      const byte = this.bytes[this.at++];
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw malformed();
  }

  int64() {
    const start = this.at;
    const rough = this.number();
    if (rough <= Number.MAX_SAFE_INTEGER) return BigInt(rough);
    let value = 0n;
    for (let at = this.at - 1; at >= start; at--) value = (value << 7n) | BigInt(this.bytes[at] & 0x7f);
    return BigInt.asIntN(64, value);
  }

  /** @param {number} size */
  take(size) {
    if (size > this.bytes.length - this.at) throw malformed();
    return this.bytes.subarray(this.at, (this.at += size));
  }
}

/** The fields of one message, by number. Its bytes are views into those that it was given. */
export class Message {
  /** @type {Map<number, any[]>} */
  #values = new Map();

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    for (const reader = new Reader(bytes); reader.at < bytes.length;) {
      const tag = reader.number();
      const type = tag & 7;
      const value =
        type === VARINT ? reader.number() : reader.take(type === BYTES ? reader.number() : type === FIXED64 ? 8 : 4);
      const values = this.#values.get(tag >>> 3);
      if (values) values.push(value);
      else this.#values.set(tag >>> 3, [value]);
    }
  }

  /** @param {number} number @returns {Uint8Array[]} */
  all = (number) => this.#values.get(number) ?? [];
  /** @param {number} number @returns {number} */
  number = (number) => this.#values.get(number)?.at(-1) ?? 0;
  /** @param {number} number */
  bytes = (number) => this.all(number).at(-1) ?? new Uint8Array();
  /** @param {number} number */
  text = (number) => textOf(this.bytes(number));
  /** @param {number} number */
  message = (number) => new Message(this.bytes(number));
}
