// Finds symbol lines for the frames that have none, in binaries that the host holds as the list "binaries". It asks:
//   {"kind": "binaries", "modules": [{path, buildId}]}   for the files to try, as JSON: [{name, size, isChosen?}]
//   {"kind": "symbolize", "index", "addresses": TEXT}    for llvm-symbolizer's JSON lines, or nothing without it
//   {"kind": "debugInfo", "index", "addresses", ...}     for what the mode debug_info writes, given these options
// and reads the files' headers and, without llvm-symbolizer, their symbol tables. Each question has an "activity", in
// words, to show as progress. The report gets "symbols": what became of each module.
#pragma once

#include "profile/stacks.h"
#include "profile/symbols/symbol_table.h"

// The frames of one module, and its binary.
typedef struct {
  tc_module module;
  TC_VEC(tc_lookup) lookups;
  // One for each address. The lookups are made from them once the binary is known.
  TC_VEC(uint32_t) frames;
  // The next module with this build id, from 1.
  uint32_t same_build;
  tc_binary binary;
  uint32_t file_index;
  const char *file_name;
  // A file that has its name but not its build id.
  const char *namesake;
} tc_module_work;

typedef struct tc_symbolizer tc_symbolizer;

tc_symbolizer *tc_symbolizer_create(tc_env *env, const tc_stacks *stacks, tc_symbol_lines *symbols);
// Once the trace has been read. TC_STEP_DONE when all that it found is in `symbols`, and the rest is reported.
tc_step tc_symbolizer_step(tc_symbolizer *symbolizer);
// Counts from 0; NULL past the last.
const tc_module_work *tc_symbolizer_module(const tc_symbolizer *symbolizer, uint32_t index);
