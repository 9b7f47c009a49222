// A small C++ library, and a trace that points into it.
import {execFileSync} from 'node:child_process';
import path from 'node:path';
import {trace} from '../support/encode.js';
import {tempFile} from '../support/run.js';
import {sampled} from './support.js';

// MARK is a label where a sample falls. It is only in the build that finds the addresses, lest it pass for a function.
const SOURCE = `namespace shop {
static inline __attribute__((always_inline)) void weigh() {
  MARK(in_weigh);
}
struct Cart { void total(int); };
void Cart::total(int) {
  weigh();
}
}
static __attribute__((used)) void hidden() {
  MARK(in_hidden);
}
`;

export const BUILD_ID = '00112233445566778899aabbccddeeff01234567';
export const DEVICE_PATH = '/data/app/shop/base.apk!libshop.so';

/** Gives the library's path, and its source file's. */
export function compile({buildId = BUILD_ID, flags = ['-g'], mark = '"nop"'} = {}) {
  const source = tempFile(SOURCE, 'shop.cc');
  const library = path.join(path.dirname(source), 'libshop.so');
  const link = [
    '-shared',
    '-nostdlib',
    `-Wl,--build-id=0x${buildId},-z,noseparate-code,-z,max-page-size=16,-z,norelro`,
  ];
  execFileSync('g++', [...flags, `-DMARK(label)=asm volatile(${mark})`, '-fPIC', ...link, source, '-o', library]);
  return {library, source};
}

/** One sample, in `hidden` and then in `weigh`. */
export function traceIntoLibrary() {
  const {library} = compile({mark: '#label ": nop"'});
  const symbols = execFileSync('nm', [library], {encoding: 'utf8'});
  const frameAt = (label) => ({
    path: DEVICE_PATH,
    build: Buffer.from(BUILD_ID, 'hex'),
    rel_pc: parseInt(symbols.match(`(\\w+) . ${label}`)[1], 16),
  });
  return trace(sampled([frameAt('in_hidden'), frameAt('in_weigh')]));
}

export const FUNCTIONS = 'hidden();shop::Cart::total(int)';
export const linesIn = (source) => `hidden()@${source}:11;shop::Cart::total(int)@${source}:7+weigh@${source}:3`;
