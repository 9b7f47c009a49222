// The trace format of protos/trace/, parsed, for the generators and the tests.
import fs from 'node:fs';
import {fileURLToPath} from 'node:url';
import protobuf from 'protobufjs';

const folder = fileURLToPath(new URL('../protos/trace/', import.meta.url));
const files = fs
  .readdirSync(folder)
  .sort()
  .map((file) => folder + file);

export const schema = new protobuf.Root().loadSync(files, {keepCase: true});
schema.resolveAll();

/** An extension's own name, without the scope that protobufjs puts before it. @param {protobuf.Field} field */
export const bareName = (field) => field.declaringField?.name ?? field.name;
