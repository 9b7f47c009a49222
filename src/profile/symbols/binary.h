// Tells from a file's headers alone what it can symbolize: ELF (little-endian), 64-bit Mach-O, or Breakpad symbols.
#pragma once

#include "profile/symbols/host_file.h"

typedef enum {
  TC_BINARY_NONE,
  TC_BINARY_ELF32,
  TC_BINARY_ELF64,
  TC_BINARY_MACH_O,
  TC_BINARY_BREAKPAD
} tc_binary_format;

typedef struct {
  uint64_t offset;
  uint64_t size;
} tc_file_range;

typedef struct {
  tc_binary_format format;
  // Why it is of no use although it has a known format, or NULL.
  const char *problem;
  // Its format is then none.
  bool is_compressed;
  // As a trace records it. It lasts until the file's pieces are forgotten.
  tc_str build_id;
  // Of a Breakpad file that states it: the build id of the binary that it was made from, in hex. It lasts as long.
  tc_str code_id;
  // Of the first executable segment of an ELF file.
  uint64_t load_address, load_alignment;
  tc_file_range symbols, symbol_names;
  // On 32-bit ARM, bit 0 of a function's address selects the instruction set.
  bool has_thumb_bit;
  // DWARF, or a Breakpad file's line records.
  bool has_readable_lines;
  // Of several files for one build, the greatest is best.
  int quality;
} tc_binary;

// The result means nothing if the file is asking.
tc_binary tc_binary_identify(tc_host_file *file, uint64_t file_size);

typedef struct {
  // Empty if there is no such section.
  tc_file_range range;
  bool is_compressed, is_64_bit;
  // Why the section cannot be had, or NULL.
  const char *problem;
} tc_binary_section;

// Of an ELF file. The result means nothing if the file is asking.
tc_binary_section tc_binary_find_section(tc_host_file *file, uint64_t file_size, tc_str name);

// A little-endian number of `width` bytes, or 0 if it does not lie within `bytes`.
uint64_t tc_binary_number(tc_str bytes, size_t offset, size_t width);
