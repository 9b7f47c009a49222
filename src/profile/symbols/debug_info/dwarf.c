#include "profile/symbols/debug_info/dwarf.h"

#include <stdlib.h>

#include "profile/symbols/debug_info/dwarf_lines.h"
#include "profile/symbols/symbol_lines.h"

enum { WORK_PER_STEP = 1 << 18 };
// Units can share their tables, and ranges can overlap, so a small file could ask for endless work. Real ones need
// less than 3 for a byte.
enum { MAX_WORK_PER_BYTE = 64, MAX_WORK_PER_PLACE = 4 * TC_MAX_SYMBOL_LINES, MAX_WORK_BASE = 1 << 20 };
// From an inlined call to its function, and on to that one's declaration, takes two.
enum { MAX_NAME_HOPS = 16 };

typedef enum {
  OPEN,
  // For each unit.
  LOAD_UNIT,
  LOAD_LINES,
  RUN_LINES,
  WALK_ENTRIES,
  // Once for each hop.
  START_HOP,
  FIND_NAMES,
  READ_TEXTS,
  ENDED,
} stage;

// A function or call whose children are being read.
typedef struct {
  uint64_t entry;
  uint64_t call_file, call_line;
  uint32_t depth;
  bool is_inlined;
  // It is added to the map only once it is needed.
  uint32_t scope;
} open_scope;

// Where to look next for a scope's name, or where a text is.
typedef struct {
  uint32_t section;
  uint64_t offset;
  // Of the scope or the text.
  uint32_t number;
} errand;

struct tc_dwarf {
  tc_source_map *map;
  tc_sections sections;
  stage stage;
  uint64_t max_work;

  tc_dwarf_unit unit;
  tc_dwarf_lines lines;
  // A unit's number is its place here, from 1.
  TC_VEC(uint64_t) unit_starts;
  bool is_unit_wanted, is_unit_loaded;

  tc_dwarf_entry entry;
  uint32_t depth;
  TC_VEC(open_scope) open_scopes;

  TC_VEC(errand) errands;
  // Those that need another hop move to the front.
  uint32_t done_errands, kept_errands, hops;
  tc_buf text;
};

tc_dwarf *tc_dwarf_create(tc_source_map *map, tc_host_file *file, uint64_t file_size) {
  tc_dwarf *self = TC_NEW(map->ctx, tc_dwarf);
  if (!self) return NULL;
  self->map = map;
  self->sections.file = file;
  self->sections.file_size = file_size;
  self->unit = (tc_dwarf_unit){&self->sections, map};
  self->lines.unit = &self->unit;
  self->text = tc_buf_make(map->ctx);
  return self;
}

static bool is_fine(const tc_dwarf *self) { return tc_reads_are_fine(&self->sections); }

// ---- Units

// Several units describe a function that the linker kept once. The first one counts.
static void claim_place(void *state, tc_source_place *place) {
  tc_dwarf *self = state;
  if (place->owner) return;
  place->owner = self->unit_starts.count;
  self->is_unit_wanted = true;
}

static void start_unit(tc_dwarf *self, uint64_t start) {
  self->is_unit_wanted = false;
  bool exists = start < self->sections.sections[TC_DEBUG_INFO].range.size;
  self->stage = exists && TC_VEC_PUSH(self->map->ctx, &self->unit_starts, start) ? LOAD_UNIT : START_HOP;
}

static void end_unit(tc_dwarf *self) { start_unit(self, self->unit.end ? self->unit.end : UINT64_MAX); }

static void load_unit(tc_dwarf *self) {
  tc_dwarf_unit_load(&self->unit, TC_VEC_LAST(&self->unit_starts));
  tc_dwarf_visit_places(&self->unit, &self->unit.root, claim_place, self);
  if (!is_fine(self)) return;
  if (!self->is_unit_wanted) {
    end_unit(self);
    return;
  }
  if (self->unit.root.values[TC_AT_SPLIT_FILE].kind) {
    tc_source_map_complain(self->map, "its inlined calls are in .dwo or .dwp files, which are not read");
  }
  self->depth = 0;
  self->open_scopes.count = 0;
  self->stage = LOAD_LINES;
}

// ---- Functions and inlined calls

// Adds the innermost open scope to the map, after those of its callers that are not there yet.
static uint32_t need_scope(tc_dwarf *self) {
  open_scope *scopes = self->open_scopes.items;
  uint32_t first = self->open_scopes.count - 1;
  while (first && !scopes[first].scope && scopes[first].is_inlined) first--;
  for (uint32_t index = first; index < self->open_scopes.count; index++) {
    open_scope *open = &scopes[index];
    if (open->scope) continue;
    tc_source_scope scope = {0};
    if (open->is_inlined && index) {
      scope.caller = scopes[index - 1].scope;
      scope.call_file = tc_dwarf_lines_file(&self->lines, open->call_file);
      scope.call_line = (uint32_t)open->call_line;
    }
    if (!is_fine(self)) return 0;
    open->scope = tc_source_map_add_scope(self->map, scope);
    if (open->scope) TC_VEC_PUSH(self->map->ctx, &self->errands, (errand){TC_DEBUG_INFO, open->entry, open->scope});
  }
  return TC_VEC_LAST(&self->open_scopes).scope;
}

// Children come after their parent, so the last scope to cover a place is the innermost.
static void enter_place(void *state, tc_source_place *place) {
  tc_dwarf *self = state;
  if (place->owner == self->unit_starts.count) place->scope = need_scope(self);
}

static void open_entry(tc_dwarf *self, uint64_t offset) {
  const tc_dwarf_entry *entry = &self->entry;
  tc_dwarf_value file = entry->values[TC_AT_CALL_FILE];
  open_scope scope = {offset, file.kind ? file.number : UINT64_MAX, entry->values[TC_AT_CALL_LINE].number, self->depth,
                      entry->tag == TC_TAG_INLINED_CALL};
  bool is_kept =
      self->open_scopes.count < TC_MAX_SYMBOL_LINES && TC_VEC_PUSH(self->map->ctx, &self->open_scopes, scope);
  if (tc_sections_require(&self->sections, is_kept)) tc_dwarf_visit_places(&self->unit, entry, enter_place, self);
}

static void walk_entry(tc_dwarf *self) {
  tc_reader reader = self->unit.children;
  if (reader.at == reader.end || !self->unit.root.has_children) {
    end_unit(self);
    return;
  }
  while (self->open_scopes.count && TC_VEC_LAST(&self->open_scopes).depth >= self->depth) self->open_scopes.count--;
  tc_dwarf_read_entry(&self->unit, &reader, &self->entry);
  bool is_scope = self->entry.tag == TC_TAG_FUNCTION || self->entry.tag == TC_TAG_INLINED_CALL;
  if (is_scope && is_fine(self)) open_entry(self, self->unit.children.at);
  if (!is_fine(self)) return;
  self->unit.children = reader;
  if (self->entry.has_children) self->depth++;
  if (!self->entry.tag && self->depth) self->depth--;
}

// ---- Names and texts

static int compare_errands(const void *left, const void *right) {
  const errand *a = left, *b = right;
  if (a->section != b->section) return a->section < b->section ? -1 : 1;
  if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

static void start_errands(tc_dwarf *self, stage next) {
  if (self->errands.count) qsort(self->errands.items, self->errands.count, sizeof(errand), compare_errands);
  self->done_errands = self->kept_errands = 0;
  self->stage = next;
}

static void start_texts(tc_dwarf *self) {
  self->errands.count = 0;
  for (uint32_t index = 0; index < self->map->texts.count; index++) {
    const tc_source_text *text = &self->map->texts.items[index];
    TC_VEC_PUSH(self->map->ctx, &self->errands, (errand){text->table, text->key, index + 1});
  }
  start_errands(self, READ_TEXTS);
}

static void start_hop(tc_dwarf *self) {
  self->is_unit_loaded = false;
  if (self->errands.count && self->hops++ < MAX_NAME_HOPS) {
    start_errands(self, FIND_NAMES);
  } else {
    start_texts(self);
  }
}

static void load_unit_around(tc_dwarf *self, uint64_t offset) {
  if (self->is_unit_loaded && offset >= self->unit.start && offset < self->unit.end) return;
  uint32_t low = 0;
  for (uint32_t high = self->unit_starts.count; high - low > 1;) {
    uint32_t middle = low + (high - low) / 2;
    *(self->unit_starts.items[middle] <= offset ? &low : &high) = middle;
  }
  tc_dwarf_unit_load(&self->unit, self->unit_starts.items[low]);
  self->is_unit_loaded = tc_sections_require(&self->sections, self->unit.root.tag && offset < self->unit.end);
}

// A linkage name anywhere on the way is preferred, since it has the scope and the parameters.
static void find_name(tc_dwarf *self) {
  if (self->done_errands == self->errands.count) {
    self->errands.count = self->kept_errands;
    self->stage = START_HOP;
    return;
  }
  errand task = self->errands.items[self->done_errands];
  load_unit_around(self, task.offset);
  if (!is_fine(self)) return;
  tc_reader reader = tc_reader_at(&self->sections, TC_DEBUG_INFO, task.offset);
  tc_dwarf_entry entry = {0};
  tc_dwarf_read_entry(&self->unit, &reader, &entry);
  tc_source_scope *scope = &self->map->scopes.items[task.number - 1];
  tc_dwarf_value linkage_name = entry.values[TC_AT_LINKAGE_NAME], origin = entry.values[TC_AT_ORIGIN];
  tc_dwarf_value name = linkage_name.kind ? linkage_name : entry.values[TC_AT_NAME];
  uint32_t text = linkage_name.kind || !scope->name ? tc_dwarf_want_text(&self->unit, name) : 0;
  if (!is_fine(self)) return;
  if (text) scope->name = text;
  if (name.kind == TC_VALUE_ELSEWHERE || origin.kind == TC_VALUE_ELSEWHERE) {
    tc_source_map_complain(self->map,
                           "the names of some inlined functions are in a supplementary file, which is not read");
  }
  self->done_errands++;
  if (linkage_name.kind || origin.kind != TC_VALUE_ENTRY) return;
  self->errands.items[self->kept_errands++] = (errand){TC_DEBUG_INFO, origin.number, task.number};
}

static void read_text(tc_dwarf *self) {
  if (self->done_errands == self->errands.count) {
    self->stage = ENDED;
    return;
  }
  errand task = self->errands.items[self->done_errands];
  tc_reader reader = tc_reader_at(&self->sections, task.section, task.offset);
  self->text.size = 0;
  for (uint8_t byte; self->text.size < TC_MAX_SOURCE_TEXT_BYTES && (byte = tc_read_byte(&reader));) {
    tc_buf_put_byte(&self->text, byte);
  }
  if (!is_fine(self)) return;
  tc_source_map_set_text(self->map, task.number, tc_buf_view(&self->text));
  self->done_errands++;
}

// ---- Steps

static void work_a_little(tc_dwarf *self) {
  self->sections.work++;
  switch (self->stage) {
    case LOAD_UNIT: load_unit(self); break;
    case LOAD_LINES:
      tc_dwarf_lines_load(&self->lines);
      if (is_fine(self)) self->stage = RUN_LINES;
      break;
    case RUN_LINES:
      if (!tc_dwarf_lines_run(&self->lines, self->unit_starts.count)) self->stage = WALK_ENTRIES;
      break;
    case WALK_ENTRIES: walk_entry(self); break;
    case START_HOP: start_hop(self); break;
    case FIND_NAMES: find_name(self); break;
    default: read_text(self);
  }
}

static void skip_damage(tc_dwarf *self) {
  tc_source_map_complain(self->map, "part of its debug information is damaged");
  self->sections.state = TC_READS_FINE;
  if (self->stage == FIND_NAMES || self->stage == READ_TEXTS) {
    self->done_errands++;
  } else if (self->stage == LOAD_LINES || self->stage == RUN_LINES) {
    self->stage = WALK_ENTRIES;
  } else {
    end_unit(self);
  }
}

static tc_step open_sections(tc_dwarf *self) {
  tc_step step = tc_sections_open(&self->sections);
  if (step != TC_STEP_DONE) return step;
  if (self->sections.problem) tc_source_map_complain(self->map, self->sections.problem);
  self->max_work = MAX_WORK_BASE + (uint64_t)self->map->places.count * MAX_WORK_PER_PLACE;
  for (int id = 0; id < TC_DEBUG_SECTION_COUNT; id++) {
    self->max_work += self->sections.sections[id].range.size * MAX_WORK_PER_BYTE;
  }
  start_unit(self, 0);
  return TC_STEP_BUSY;
}

tc_step tc_dwarf_step(tc_dwarf *self) {
  tc_sections *sections = &self->sections;
  if (self->stage == OPEN) return open_sections(self);
  tc_sections_resume(sections);
  if (sections->problem) tc_source_map_complain(self->map, sections->problem);
  if (sections->work > self->max_work) {
    tc_fail(self->map->ctx, TC_OVER_LIMIT, "its debug information takes too much work for its size");
  }
  for (uint64_t end = sections->work + WORK_PER_STEP; sections->work < end && !tc_failed(self->map->ctx);) {
    if (self->stage == ENDED) return TC_STEP_DONE;
    work_a_little(self);
    if (sections->state == TC_READS_WAIT) return TC_STEP_ASK;
    if (sections->state == TC_READS_DAMAGED) skip_damage(self);
  }
  return TC_STEP_BUSY;
}
