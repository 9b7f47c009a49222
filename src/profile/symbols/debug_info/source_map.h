// What debug information says of some addresses. A reader fills it in as the file streams past, and fetches the texts
// last, so memory follows the addresses and not the file.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"
#include "job/env.h"

// Scopes, files and texts are numbered from 1, and 0 stands for none.
typedef struct {
  uint64_t address;
  // Its place in the question.
  uint32_t order;
  // The reader's number for the part of the file that describes it, or 0.
  uint32_t owner;
  // The innermost one.
  uint32_t scope;
  uint32_t file, line;
} tc_source_place;

// A function, or one inlined call of it.
typedef struct {
  uint32_t name;
  // The scope into which it was inlined, and where.
  uint32_t caller, call_file, call_line;
  // How many callers it has.
  uint32_t depth;
} tc_source_scope;

// Texts that are joined into a path. An absolute part replaces those before it.
typedef struct {
  uint32_t parts[3];
} tc_source_file;

typedef struct {
  // Where the reader finds it.
  uint32_t table;
  uint64_t key;
  tc_str value;
} tc_source_text;

typedef struct {
  tc_source_place *first, *end;
} tc_source_places;

// A longer text is cut.
enum { TC_MAX_SOURCE_TEXT_BYTES = 16 << 10 };

// Set `ctx` and zero the rest.
typedef struct {
  tc_ctx *ctx;
  // By address.
  TC_VEC(tc_source_place) places;
  TC_VEC(tc_source_scope) scopes;
  TC_VEC(tc_source_file) files;
  TC_VEC(tc_source_text) texts;
  tc_map text_by_key;
  tc_arena arena;
  // The first thing that was wrong with the file, or NULL.
  const char *problem;
  bool has_written_problem;
  uint32_t written_texts, written_files, written_places;
} tc_source_map;

// `lines` has one address to a line, as in 0x1f.
void tc_source_map_set_addresses(tc_source_map *map, tc_str lines);
// Those from `start` up to but not including `end`.
tc_source_places tc_source_map_between(const tc_source_map *map, uint64_t start, uint64_t end);

// The number of a text whose value is to be fetched.
uint32_t tc_source_map_want_text(tc_source_map *map, uint32_t table, uint64_t key);
void tc_source_map_set_text(tc_source_map *map, uint32_t number, tc_str value);
uint32_t tc_source_map_add_file(tc_source_map *map, tc_source_file file);
uint32_t tc_source_map_add_scope(tc_source_map *map, tc_source_scope scope);
void tc_source_map_complain(tc_source_map *map, const char *problem);

// Writes the answer of answer.h to the job's output, in steps.
tc_step tc_source_map_write(tc_source_map *map, tc_env *env);
