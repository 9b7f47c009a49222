// Builds traces for tests from plain objects. Fields go on the wire in the order of their keys.
// A value may be a number, bigint, boolean, string, enum name, Uint8Array (raw bytes, also for a message) or array.
// A key such as `$1234` writes that field number without the schema: a varint for a number, and else bytes.
import protobuf from 'protobufjs';
import {bareName, schema} from '../../tools/trace-schema.js';

export function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

export const bytesField = (number, bytes) =>
  Buffer.concat([varint(number * 8 + 2), varint(Buffer.byteLength(bytes)), Buffer.from(bytes)]);

function fixed(size, write) {
  const bytes = Buffer.alloc(size);
  write(bytes);
  return [size === 8 ? 1 : 5, bytes];
}

function scalar(field, value) {
  if (field.resolvedType && typeof value === 'string') value = field.resolvedType.values[value];
  if (field.type === 'double') return fixed(8, (bytes) => bytes.writeDoubleLE(value));
  if (field.type === 'float') return fixed(4, (bytes) => bytes.writeFloatLE(value));
  const integer = BigInt(value);
  if (field.type.endsWith('fixed64')) return fixed(8, (bytes) => bytes.writeBigUInt64LE(BigInt.asUintN(64, integer)));
  if (field.type.endsWith('fixed32'))
    return fixed(4, (bytes) => bytes.writeUInt32LE(Number(BigInt.asUintN(32, integer))));
  return [0, varint(field.type.startsWith('sint') ? (integer << 1n) ^ (integer >> 63n) : integer)];
}

function encodeField(field, value) {
  if (value instanceof Uint8Array || field.type === 'string' || field.type === 'bytes')
    return bytesField(field.id, value);
  if (field.resolvedType instanceof protobuf.Type) return bytesField(field.id, encode(field.resolvedType, value));
  const [wireType, bytes] = scalar(field, value);
  return Buffer.concat([varint(field.id * 8 + wireType), bytes]);
}

/** `type` is a protobufjs type, or the name of one in protos/trace/. */
export function encode(type, message) {
  if (typeof type === 'string') type = schema.lookupType(type.includes('.') ? type : `perfetto.protos.${type}`);
  const parts = Object.entries(message).flatMap(([key, value]) => {
    const values = [value ?? []].flat();
    if (key.startsWith('$')) {
      const number = Number(key.slice(1));
      const isNumber = (item) => typeof item === 'number' || typeof item === 'bigint';
      return values.map((item) =>
        isNumber(item) ? Buffer.concat([varint(number * 8), varint(item)]) : bytesField(number, item),
      );
    }
    const field = type.fields[key] ?? type.fieldsArray.find((candidate) => bareName(candidate) === key);
    if (!field) throw new Error(`${type.name} has no field ${key}`);
    if (!field.options?.packed || value instanceof Uint8Array) return values.map((item) => encodeField(field, item));
    return bytesField(field.id, Buffer.concat(values.map((item) => scalar(field, item)[1])));
  });
  return Buffer.concat(parts);
}

/** A trace of these TracePackets. */
export const trace = (...packets) => encode('Trace', {packet: packets.flat(Infinity)});
