#include "profile/symbols/debug_info/breakpad.h"

#include "base/words.h"
#include "profile/symbols/symbol_lines.h"
#include "profile/symbols/symbol_table.h"

enum { BYTES_PER_STEP = 512 << 10 };
// A place is covered by one function, one line, and one record for each inlined call.
enum { MAX_VISITS_PER_PLACE = 4 * TC_MAX_SYMBOL_LINES };
// The tables of texts.
enum { FILES, ORIGINS };

static const char DAMAGED[] = "some of its line or inline records are damaged";

static uint32_t take_decimal(tc_breakpad *self, tc_str *words) {
  int64_t value = 0;
  if (!tc_str_to_int(tc_str_split(words, ' '), &value)) tc_source_map_complain(self->map, DAMAGED);
  return (uint32_t)value;
}

// Takes an address and a size.
static tc_source_places take_range(tc_breakpad *self, tc_str *words) {
  uint64_t start = tc_take_hex_word(words);
  tc_source_places places = tc_source_map_between(self->map, start, start + tc_take_hex_word(words));
  self->visits += (uint64_t)(places.end - places.first);
  if (self->visits <= (uint64_t)self->map->places.count * MAX_VISITS_PER_PLACE) return places;
  tc_fail(self->map->ctx, TC_OVER_LIMIT, "too many of its records cover the same addresses");
  return (tc_source_places){places.first, places.first};
}

static uint32_t file_of(tc_breakpad *self, uint32_t id) {
  uint32_t *file = tc_map_entry(self->map->ctx, &self->file_by_id, id, 0);
  if (file && !*file) {
    *file = tc_source_map_add_file(self->map, (tc_source_file){{tc_source_map_want_text(self->map, FILES, id)}});
  }
  return file ? *file : 0;
}

// FUNC [m] ADDRESS SIZE PARAMETER_SIZE NAME. Its name comes from the search of the table.
static void read_function(tc_breakpad *self, tc_str words) {
  tc_take_prefix(&words, TC_STR("m "));
  tc_source_places places = take_range(self, &words);
  self->function = places.first < places.end ? tc_source_map_add_scope(self->map, (tc_source_scope){0}) : 0;
  for (tc_source_place *place = places.first; place < places.end; place++) {
    *place = (tc_source_place){place->address, place->order, .owner = self->function, .scope = self->function};
  }
}

// INLINE DEPTH CALL_LINE CALL_FILE ORIGIN, and then pairs of ADDRESS SIZE. A call comes after the one that it is in.
static void read_inline(tc_breakpad *self, tc_str words) {
  tc_source_map *map = self->map;
  uint32_t depth = take_decimal(self, &words), line = take_decimal(self, &words);
  uint32_t file = take_decimal(self, &words), origin = take_decimal(self, &words);
  if (depth >= TC_MAX_SYMBOL_LINES) tc_source_map_complain(map, "its inlined calls nest too deeply");
  for (uint32_t call = 0; words.size && depth < TC_MAX_SYMBOL_LINES;) {
    tc_source_places places = take_range(self, &words);
    for (tc_source_place *place = places.first; place < places.end; place++) {
      if (place->owner != self->function || map->scopes.items[place->scope - 1].depth != depth) continue;
      if (!call || map->scopes.items[call - 1].caller != place->scope) {
        uint32_t name = tc_source_map_want_text(map, ORIGINS, origin);
        call = tc_source_map_add_scope(map, (tc_source_scope){name, place->scope, file_of(self, file), line});
      }
      if (call) place->scope = call;
    }
  }
}

// ADDRESS SIZE LINE FILE
static void read_line(tc_breakpad *self, tc_str words) {
  tc_source_places places = take_range(self, &words);
  if (places.first == places.end) return;
  uint32_t line = take_decimal(self, &words);
  uint32_t file = file_of(self, take_decimal(self, &words));
  for (tc_source_place *place = places.first; place < places.end; place++) {
    if (place->owner != self->function) continue;
    place->file = file;
    place->line = line;
  }
}

static bool starts_with_hex_word(tc_str text) {
  size_t digits = 0;
  while (digits < text.size && tc_hex_value(text.data[digits]) < 16) digits++;
  return digits && digits < text.size && text.data[digits] == ' ';
}

static void read_record(tc_breakpad *self, tc_str record) {
  if (tc_take_prefix(&record, TC_STR("FUNC "))) {
    read_function(self, record);
  } else if (self->function && tc_take_prefix(&record, TC_STR("INLINE "))) {
    read_inline(self, record);
  } else if (self->function && starts_with_hex_word(record)) {
    read_line(self, record);
  }
}

// FILE ID NAME, or INLINE_ORIGIN ID NAME.
static void read_name(tc_breakpad *self, tc_str record) {
  bool is_file = tc_take_prefix(&record, TC_STR("FILE "));
  if (!is_file && !tc_take_prefix(&record, TC_STR("INLINE_ORIGIN "))) return;
  uint32_t text = tc_map_get(&self->map->text_by_key, take_decimal(self, &record), is_file ? FILES : ORIGINS);
  if (!text || self->map->texts.items[text - 1].value.size || !record.size) return;
  tc_source_map_set_text(self->map, text, record);
  self->found_names++;
}

tc_step tc_breakpad_step(tc_breakpad *self) {
  tc_host_file *file = self->file;
  tc_str record;
  for (size_t bytes = 0; bytes < BYTES_PER_STEP; bytes += record.size + 1) {
    if (self->reads_names && self->found_names == self->map->texts.count) return TC_STEP_DONE;
    tc_line_state state = tc_host_file_line(file, &record);
    if (state == TC_LINE_PAUSE) return file->is_asking ? TC_STEP_ASK : TC_STEP_BUSY;
    if (state == TC_LINE_READY) {
      (self->reads_names ? read_name : read_record)(self, tc_trim_end(record));
    } else if (self->reads_names) {
      tc_source_map_complain(self->map, DAMAGED);
      return TC_STEP_DONE;
    } else {
      self->reads_names = true;
      tc_host_file_open(file, file->env, file->list, file->index);
      break;
    }
  }
  return TC_STEP_BUSY;
}
