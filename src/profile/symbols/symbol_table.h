// Names addresses from a binary's own table of functions, or from a Breakpad file's. The table streams past once, and
// only the names that are needed are read, so memory follows the addresses and not the file.
#pragma once

#include "profile/symbols/binary.h"
#include "profile/symbols/symbol_lines.h"

typedef struct {
  uint64_t rel_pc;
  // In the binary's terms.
  uint64_t address;
  // The nearest function at or below it so far, if `end` is not 0.
  uint64_t start, end;
  // An offset into the binary's names; for Breakpad, a string.
  uint32_t name;
} tc_lookup;

// Set the first six members and zero the rest. The lookups, of which there must be one, get reordered.
typedef struct {
  tc_symbol_lines *symbols;
  tc_host_file *file;
  const tc_binary *binary;
  tc_module module;
  tc_lookup *lookups;
  uint32_t count;

  bool is_sorted, has_scanned;
  uint64_t scanned_bytes;
  uint32_t named;
} tc_table_search;

// TC_STEP_DONE once the names are in `symbols`.
tc_step tc_table_search_step(tc_table_search *search);

// Takes a number in hex, and the space after it.
uint64_t tc_take_hex_word(tc_str *words);
