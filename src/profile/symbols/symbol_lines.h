// The functions, files and lines at addresses of modules: from a trace's module_symbols, or from binaries.
#pragma once

#include "profile/catalog.h"

// Of the functions inlined at one address.
enum { TC_MAX_SYMBOL_LINES = 1024 };

// `name` and `file` are strings of the catalog.
typedef struct {
  uint32_t name;
  uint32_t file;
  uint32_t number;
} tc_line;

// Innermost first.
typedef struct {
  const tc_line *items;
  uint32_t count;
} tc_lines;

// Two strings: its path, and its build id as recorded.
typedef struct {
  uint32_t name;
  uint32_t build_id;
} tc_module;

static inline uint64_t tc_module_key(tc_module module) { return (uint64_t)module.name << 32 | module.build_id; }

// Set `catalog` and zero the rest.
typedef struct {
  tc_catalog *catalog;
  tc_map entry_by_address;
  TC_VEC(tc_lines) entries;
  TC_VEC(tc_line) pending;
} tc_symbol_lines;

// Push an address's lines, then end it. An address that names no function is skipped; a later one replaces an earlier.
void tc_symbol_lines_push(tc_symbol_lines *symbols, tc_str name, tc_str file, uint32_t number);
void tc_symbol_lines_end_address(tc_symbol_lines *symbols, tc_module module, uint64_t address);
void tc_symbol_lines_add_packet(tc_symbol_lines *symbols, const tc_packet *packet);

// None if unknown.
tc_lines tc_symbol_lines_find(const tc_symbol_lines *symbols, tc_module module, uint64_t address);
