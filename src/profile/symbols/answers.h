// Puts the host's answers about one module's addresses into the symbol lines.
#pragma once

#include "profile/symbols/symbol_table.h"
#include "wire/cursor.h"

// Set the first five members and zero the rest. The answer must last until it has been read.
typedef struct {
  tc_symbol_lines *symbols;
  tc_module module;
  // In the order of the question.
  const tc_lookup *lookups;
  uint32_t count;
  tc_str rest;

  // A string of the catalog that says why the answer is incomplete, or 0.
  uint32_t problem;
  bool has_started;
  uint32_t answered;
  // Strings of the catalog.
  TC_VEC(uint32_t) names, files;
} tc_answer;

// Each of these reads for one step, and returns whether it has finished.

// llvm-symbolizer's line of JSON for each address.
bool tc_answer_read_llvm(tc_answer *answer);
// The answer of debug_info/answer.h. A name that the outermost function has already stays, since a symbol table also
// knows the parameters of static functions, and the suffixes of their copies.
bool tc_answer_read_debug_info(tc_answer *answer);
