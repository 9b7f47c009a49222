import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {test} from 'node:test';
import {withBinaries} from '../profiles/lending.js';
import {sampled} from '../profiles/support.js';
import {trace} from '../support/encode.js';

/** The names as they come out, from wasm and natively. */
async function demangled(names) {
  const {stacks} = await withBinaries(trace(sampled(names.flatMap((name) => [name, 'then']))), '');
  return stacks[0].replace(/;then$/, '').split(';then;');
}

const llvmDemangled = (names) => execFileSync('llvm-cxxfilt', names, {encoding: 'utf8'}).trimEnd().split('\n');
const instance = (...args) => `_RINvC3app3run${args.join('')}E`;

test("Rust's _R names come out as LLVM prints them", async () => {
  const names = [
    '_RNvNtCs1234_4shop4cart5total',
    '_RNvNtCs1234_4shop4cart5totalCs9_5other.llvm.77',
    '_RNCNvC3app4mains0_0',
    '_RNSNvC3app4main6vtable',
    '_RNvMNtC3app4cartNtB2_4Cart3add',
    '_RNvXs_C3appINtB4_3BoxhENtNtC4core3fmt5Debug3fmt',
    '_RNvYNtC3app4CartNtC4core5Clone5clone',
    '_RNvC3appu9gre_6ka8i',
    '_RNvC3appu10wgv71a119e',
    instance('abcdefhijlmnopstuvxyz'),
    instance('Ahj10_', 'Sm', 'TE', 'ThE', 'ThmE', 'Re', 'QL_h', 'Ph', 'Oh'),
    instance('FEu', 'FUKChmEj', 'FK8C_unwindEz', 'FG0_RL0_hRL1_hEu'),
    instance('DNtC3app4ShowEL_', 'DINtC3app2FnThEEp6OutputmNtC3app4SendEL_', 'FG_DNtC1a1TEL0_Eu'),
    instance('Kj0_', 'Kln2a_', 'Kb1_', 'Kc41_', 'Kca_', 'Kc27_', 'Kc2603_', 'Kp', 'Ko1ffffffffffffffff_', 'L_'),
  ];
  const expected = llvmDemangled(names);
  assert.deepEqual(
    expected.filter((name) => name.startsWith('_R')),
    [],
  );
  assert.deepEqual(await demangled(names), expected);
});

test("Rust's legacy names lose their hash and their escapes, even after a C++ demangler", async () => {
  const impl = '_$LT$shop..Cart$u20$as$u20$core..Fn$LT$$LP$$RF$u8$C$$RP$$GT$$GT$';
  const names = {
    _ZN4shop5total17h0123456789abcdefE: 'shop::total',
    '_ZN4shop5total17h0123456789abcdefE.llvm.5': 'shop::total (.llvm.5)',
    [`_ZN${impl.length}${impl}9gr$uf6$se17h0123456789abcdefE`]: '<shop::Cart as core::Fn<(&u8,)>>::gröse',
    'shop::total::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef (.cold)': 'shop::total::{{closure}} (.cold)',
    _ZN4shop17h0123456789abcdefEv: 'shop::h0123456789abcdef()',
  };
  assert.deepEqual(await demangled(Object.keys(names)), Object.values(names));
});

test('a name that does not parse stays as it is', async () => {
  const names = ['_R', '_RUN', '_RNvC3app9cut', '_RB_', '_RNvB_1a', '_RNvC1au3z-z', instance('RL5_h'), '_ZN3a', 'h0'];
  assert.deepEqual(await demangled(names), names);
});

test('a name that doubles with every few bytes, or nests very deeply, stays as it is', async () => {
  const levels = (count, make) => Array.from({length: count}, (_, level) => make(level)).join('');
  const substitution = (index) => `S${index.toString(36).toUpperCase()}_`;
  // Each parameter is a pair of the one before.
  const cpp = (count) => `_Z1f4pairIiiE${levels(count, (level) => `S_I${substitution(level).repeat(2)}E`)}`;
  // It prints next to nothing, since the pack is empty.
  const silent = (count) =>
    `_Z1fIJEEv4pairIT_E${levels(count, (level) => `DpS0_I${substitution(3 * level + 2).repeat(2)}T_E`)}`;
  // Each tuple holds the one inside it, and a reference back to that.
  const digit = (offset) => '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'[offset - 1];
  const rust = (count) =>
    instance(
      'T'.repeat(count),
      'h',
      levels(count, (level) => `B${digit(12 + count - level)}_E`),
    );
  assert.deepEqual(await demangled([cpp(1), silent(3), rust(2)]), [
    'f(pair<int, int>, pair<pair<int, int>, pair<int, int>>)',
    'void f<>(pair<>)',
    'app::run::<((u8, u8), (u8, u8))>',
  ]);
  const names = [cpp(14), cpp(60), silent(40), rust(45), instance('R'.repeat(50_000), 'h'), instance('FGzzzzzzzzz_Eu')];
  assert.deepEqual(await demangled(names), names);
});
