// A unit's line table: its list of files, and the program that gives each address a file and a line.
// Each call is a piece of work in the sense of sections.h.
#pragma once

#include "profile/symbols/debug_info/dwarf_unit.h"

// A file, or a folder.
typedef struct {
  tc_dwarf_value name;
  uint64_t folder;
  // The map's number for it, once it is needed.
  uint32_t number;
} tc_line_path;

typedef TC_VEC(tc_line_path) tc_line_paths;

typedef struct {
  uint64_t address, file, line;
} tc_line_row;

// Set `unit` and zero the rest. It can be used for one unit after another.
typedef struct {
  const tc_dwarf_unit *unit;

  tc_dwarf_encoding encoding;
  tc_line_paths folders, files;
  uint8_t instruction_bytes, line_range, first_special;
  int line_base;
  // By opcode.
  uint8_t operand_counts[256];

  tc_reader program;
  // The row being made, and the sequence's row before it.
  tc_line_row row, previous;
  bool has_previous, is_dropped;
} tc_dwarf_lines;

// Reads the header. A unit without a table gets an empty one.
void tc_dwarf_lines_load(tc_dwarf_lines *lines);
// Runs one instruction, for the places of `owner`. Returns whether there are more.
bool tc_dwarf_lines_run(tc_dwarf_lines *lines, uint32_t owner);
// The map's number for a file of the table, or 0 if there is no such file.
uint32_t tc_dwarf_lines_file(tc_dwarf_lines *lines, uint64_t index);
