// Optimised programs in C++ and Rust, traces that sample them all over, and what llvm-symbolizer says of those.
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {sampled} from '../profiles/support.js';
import {trace} from '../support/encode.js';
import {tempDir} from '../support/run.js';

const BUILD_ID = '0123456789abcdef0123456789abcdef01234567';
const MAX_ADDRESSES = 1500;

const CPP_SOURCES = {
  'include/cart.h': `#include <algorithm>
#include <vector>
namespace shop {
struct Item { int price, count; int cost() const { return price * count; } };
template <typename Key> inline void rank(std::vector<Item> &items, Key key) {
  std::sort(items.begin(), items.end(), [&](const Item &a, const Item &b) { return key(a) < key(b); });
}
long total(std::vector<Item> &items);
}`,
  'cart.cc': `#include "cart.h"
static long taxed(long cost) { if (cost < 0) throw cost; return cost + cost / 5; }
long shop::total(std::vector<Item> &items) {
  rank(items, [](const Item &item) { return item.cost(); });
  long sum = 0;
  for (const Item &item : items) sum = sum * 3 + taxed(item.cost());
  return sum;
}`,
  'main.cc': `#include "cart.h"
int main(int count, char **words) {
  std::vector<shop::Item> items;
  for (int index = 0; index < count; index++) items.push_back({words[index][0], index});
  return static_cast<int>(shop::total(items));
}`,
};

const RUST_SOURCE = `use std::fmt::Debug;
#[derive(Debug)]
struct Größe<const N: usize>([u32; N]);
impl<const N: usize> Größe<N> {
    fn total(&self, weigh: impl Fn(u32) -> u64) -> u64 { self.0.iter().map(|&item| weigh(item)).sum() }
}
#[inline(never)]
fn show(items: &[Box<dyn Debug>]) { for item in items { println!("{:?}", item); } }
fn main() {
    let mut lengths: Vec<u32> = std::env::args().map(|word| word.len() as u32).collect();
    lengths.sort_unstable();
    let size = Größe([lengths[0], lengths.len() as u32, 3]);
    let total = size.total(|item| u64::from(item).pow(lengths[0]));
    show(&[Box::new(size), Box::new((total, "total"))]);
}`;

export const run = (program, args, settings) =>
  execFileSync(program, args, {encoding: 'utf8', maxBuffer: Infinity, ...settings});

function build(sources, compiler, args) {
  const cwd = tempDir();
  fs.mkdirSync(path.join(cwd, 'include'));
  for (const [name, text] of Object.entries(sources)) fs.writeFileSync(path.join(cwd, name), text);
  run(compiler, [...args, '-o', 'shop'], {cwd, env: {...process.env, RUSTC_BOOTSTRAP: '1'}});
  return path.join(cwd, 'shop');
}

const LINK = `-Wl,--build-id=0x${BUILD_ID}`;

/** These two give the program's path. */
export const compileCpp = (compiler, ...flags) =>
  build(CPP_SOURCES, compiler, ['-O2', '-g', ...flags, LINK, '-Iinclude', 'cart.cc', 'main.cc']);
export const compileRust = (...flags) =>
  build({'main.rs': RUST_SOURCE}, 'rustc', ['-Copt-level=2', '-g', ...flags, `-Clink-arg=${LINK}`, 'main.rs']);

/** Spread evenly over the program's functions. */
function addressesIn(program) {
  const functions = [...run('nm', ['--print-size', program]).matchAll(/^(\w+) (\w+) [TtW] /gm)].map(([, ...numbers]) =>
    numbers.map((number) => parseInt(number, 16)),
  );
  const all = [...new Set(functions.flatMap(([start, size]) => Array.from({length: size}, (_, at) => start + at)))];
  return all.filter((_, index) => index % Math.ceil(all.length / MAX_ADDRESSES) === 0);
}

const ESCAPES = {SP: '@', BP: '*', RF: '&', LT: '<', GT: '>', LP: '(', RP: ')', C: ','};

/** LLVM takes Rust's legacy names for C++, so it leaves their hash and escapes. Its older versions print "> >". */
export function plainName(name) {
  const [, legacy, suffix] = name.match(/^(.*)::h[0-9a-f]{16}( \(.*\))?$/) ?? [];
  if (!legacy) return name.replace(/> (?=>)/g, '>');
  const unescape = (_, code) => ESCAPES[code] ?? String.fromCodePoint(parseInt(code.slice(1), 16));
  const path = legacy.replace(/(^|::)_\$/g, '$1$$').replaceAll('..', '::');
  return path.replace(/\$(\w+)\$/g, unescape) + (suffix ?? '');
}

/** A trace with a sample at each address that has debug information, and its stacks as llvm-symbolizer names them. */
export function sampledAllOver(program) {
  const input = addressesIn(program).map((address) => `0x${address.toString(16)}\n`);
  const answers = run('llvm-symbolizer', ['--output-style=JSON', `--obj=${program}`], {input: input.join('')})
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({Symbol: frames}) => frames.some(({Line}) => Line));
  const frameText = ({FunctionName, FileName, Line}) => `${plainName(FunctionName)}@${FileName}:${Line}`;
  const build = Buffer.from(BUILD_ID, 'hex');
  // A recorder that knows the load bias gives addresses as the binary has them.
  const mapping = {
    load_bias: parseInt(run('readelf', ['--segments', '--wide', program]).match(/LOAD +\w+ (\w+) .* R E /)[1], 16),
  };
  // The caller keeps apart the stacks of addresses that have the same lines.
  const stacks = answers.map(({Address}) => [Address, {path: '/bin/shop', build, rel_pc: Number(Address), mapping}]);
  return {
    input: trace(sampled(...stacks)),
    expected: answers.map(({Address, Symbol: frames}) => `${Address};${frames.map(frameText).reverse().join('+')}`),
  };
}

/** Files of under 4 KB, with inlined calls and code in two places, in each form of DWARF. */
export function debugFiles() {
  const source = `static inline int g(volatile int *p) { if (*p) __builtin_trap(); return p[1]; }
    int f(int *p) { return g(p) + g(p + 2); }
    __attribute__((cold)) int h(int *p) { return g(p); }`;
  const link = ['-shared', '-nostdlib', '-Wl,-z,noseparate-code,-z,max-page-size=16,-z,norelro'];
  const builds = [
    ['gcc', '-gdwarf-4', 'none'],
    ['gcc', '-gdwarf-5', 'none'],
    ['clang', '-gdwarf-5', 'none'],
    ['gcc', '-gdwarf-5', 'zlib'],
    ['gcc', '-gdwarf-5', 'zstd'],
  ];
  return builds.map(([compiler, version, method]) => {
    const file = build({'a.c': source}, compiler, ['-O2', version, ...link, 'a.c']);
    run('objcopy', [
      '--only-keep-debug',
      '--strip-symbol=*',
      '--wildcard',
      `--compress-debug-sections=${method}`,
      file,
    ]);
    return fs.readFileSync(file);
  });
}
