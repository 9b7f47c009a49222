#include "profile/output/pprof.h"

#include "pprof.pb-c.h"

// The subkeys of `ids`. A function's subkey is FUNCTION plus its file.
enum { STRING, MAPPING, FUNCTION };

typedef struct {
  tc_profile_writer writer;
  const tc_stacks *stacks;
  tc_catalog *catalog;
  tc_buf *out;
  // Of the open file.
  tc_map ids;
  uint32_t string_count, mapping_count, function_count, location_count, value_count;
  TC_VEC(Tc__Pprof__Line) lines;
  TC_VEC(Tc__Pprof__Line *) line_pointers;
  tc_buf text;
} pprof_file;

// `list_bytes` bounds the one long list or text in the message, which saves a pass to measure it.
static void put(pprof_file *pprof, const Tc__Pprof__Profile *profile, size_t list_bytes) {
  const size_t other_bytes = 128;
  uint8_t *room = tc_buf_reserve(pprof->out, list_bytes + other_bytes);
  if (room) pprof->out->size += protobuf_c_message_pack(&profile->base, room);
}

// Writes a Profile that holds one item of one of its lists.
#define PUT_ITEM(pprof, list, item, list_bytes)                                                                       \
  put(pprof,                                                                                                          \
      &(Tc__Pprof__Profile){PROTOBUF_C_MESSAGE_INIT(&tc__pprof__profile__descriptor), .n_##list = 1, .list = (item)}, \
      list_bytes)

static void put_string(pprof_file *pprof, tc_str text) {
  ProtobufCBinaryData string = {text.size, (uint8_t *)text.data};
  PUT_ITEM(pprof, string_table, &string, text.size);
}

// Finds or makes the id of a thing in this file. Returns whether it is new, and so has to be written.
static bool need_id(pprof_file *pprof, uint64_t key, uint64_t subkey, uint32_t *count, uint32_t *id) {
  uint32_t *known = tc_map_entry(pprof->out->ctx, &pprof->ids, key, subkey);
  bool is_new = known && !*known;
  if (is_new) *known = ++*count;
  *id = known ? *known : 0;
  return is_new;
}

static uint32_t need_string(pprof_file *pprof, uint32_t string) {
  uint32_t id = 0;
  if (string && need_id(pprof, string, STRING, &pprof->string_count, &id)) {
    put_string(pprof, tc_catalog_string(pprof->catalog, string));
  }
  return id;
}

static uint32_t need_text(pprof_file *pprof, tc_str text) {
  return need_string(pprof, tc_catalog_intern(pprof->catalog, text));
}

static void start(tc_profile_writer *writer, tc_str title, const char *sample_types) {
  (void)title;
  pprof_file *pprof = (pprof_file *)writer;
  tc_map_free(pprof->out->ctx, &pprof->ids);
  pprof->string_count = pprof->mapping_count = pprof->function_count = pprof->location_count = pprof->value_count = 0;
  put_string(pprof, TC_STR(""));
  for (tc_str rest = tc_str_of(sample_types); rest.size; pprof->value_count++) {
    Tc__Pprof__ValueType type = TC__PPROF__VALUE_TYPE__INIT;
    type.type = need_text(pprof, tc_str_split(&rest, '/'));
    type.unit = need_text(pprof, tc_str_split(&rest, ','));
    PUT_ITEM(pprof, sample_type, (Tc__Pprof__ValueType *[]){&type}, 0);
  }
}

static uint32_t need_mapping(pprof_file *pprof, uint32_t number) {
  Tc__Pprof__Mapping mapping = TC__PPROF__MAPPING__INIT;
  if (!number || !need_id(pprof, number, MAPPING, &pprof->mapping_count, &mapping.id)) return mapping.id;
  const tc_mapping *source = tc_stacks_mapping(pprof->stacks, number);
  mapping.memory_start = source->start;
  mapping.memory_limit = source->end;
  mapping.file_offset = source->exact_offset;
  mapping.filename = need_string(pprof, source->name);
  pprof->text.size = 0;
  tc_put_build_id(&pprof->text, tc_catalog_string(pprof->catalog, source->build_id));
  mapping.build_id = need_text(pprof, tc_buf_view(&pprof->text));
  // There are no addresses, so pprof should not go looking for the binary.
  mapping.has_functions = true;
  PUT_ITEM(pprof, mapping, (Tc__Pprof__Mapping *[]){&mapping}, 0);
  return mapping.id;
}

static uint32_t need_function(pprof_file *pprof, const tc_location_line *line) {
  Tc__Pprof__Function function = TC__PPROF__FUNCTION__INIT;
  uint64_t names = (uint64_t)line->name << 32 | line->system_name;
  if (!need_id(pprof, names, (uint64_t)FUNCTION + line->file, &pprof->function_count, &function.id)) return function.id;
  function.name = need_string(pprof, line->name);
  function.system_name = need_string(pprof, line->system_name);
  function.filename = need_string(pprof, line->file);
  PUT_ITEM(pprof, function, (Tc__Pprof__Function *[]){&function}, 0);
  return function.id;
}

static void add_location(tc_profile_writer *writer, const tc_frame *frame, const tc_location_line *lines,
                         uint32_t count) {
  pprof_file *pprof = (pprof_file *)writer;
  const size_t max_line_bytes = 16;
  tc_ctx *ctx = pprof->out->ctx;
  Tc__Pprof__Location location = TC__PPROF__LOCATION__INIT;
  location.id = ++pprof->location_count;
  if (!TC_VEC_RESERVE(ctx, &pprof->lines, count) || !TC_VEC_RESERVE(ctx, &pprof->line_pointers, count)) return;
  for (uint32_t index = 0; index < count; index++) {
    Tc__Pprof__Line *line = pprof->line_pointers.items[index] = &pprof->lines.items[index];
    *line = (Tc__Pprof__Line)TC__PPROF__LINE__INIT;
    line->function_id = need_function(pprof, &lines[index]);
    line->line = lines[index].number;
  }
  location.mapping_id = need_mapping(pprof, frame ? frame->mapping : 0);
  location.n_line = count;
  location.line = pprof->line_pointers.items;
  PUT_ITEM(pprof, location, (Tc__Pprof__Location *[]){&location}, count * max_line_bytes);
}

enum { MAX_LABELS = 4 };

// Returns how many it has made. A name that is unknown gives none.
static size_t make_labels(pprof_file *pprof, const tc_sample_owner *owner, Tc__Pprof__Label labels[MAX_LABELS]) {
  const struct {
    const char *key;
    uint32_t text;
    int64_t number;
  } parts[MAX_LABELS] = {
      {"process", owner->process_name}, {"pid", 0, owner->pid}, {"thread", owner->thread_name}, {"tid", 0, owner->tid}};
  size_t count = 0;
  for (size_t index = 0; index < MAX_LABELS; index++) {
    if (!parts[index].text && !parts[index].number) continue;
    Tc__Pprof__Label *label = &labels[count++];
    *label = (Tc__Pprof__Label)TC__PPROF__LABEL__INIT;
    label->key = need_text(pprof, tc_str_of(parts[index].key));
    label->str = need_string(pprof, parts[index].text);
    label->num = parts[index].number;
  }
  return count;
}

static void add_sample(tc_profile_writer *writer, const tc_profile_sample *given) {
  const size_t max_id_bytes = 5, max_label_bytes = 20;
  pprof_file *pprof = (pprof_file *)writer;
  Tc__Pprof__Sample sample = TC__PPROF__SAMPLE__INIT;
  sample.n_location_id = given->locations.depth;
  sample.location_id = (uint32_t *)given->locations.ids;
  sample.n_value = pprof->value_count;
  sample.value = (int64_t *)given->values;
  Tc__Pprof__Label labels[MAX_LABELS];
  sample.n_label = given->owner ? make_labels(pprof, given->owner, labels) : 0;
  sample.label = (Tc__Pprof__Label *[MAX_LABELS]){&labels[0], &labels[1], &labels[2], &labels[3]};
  PUT_ITEM(pprof, sample, (Tc__Pprof__Sample *[]){&sample},
           sample.n_location_id * max_id_bytes + sample.n_label * max_label_bytes);
}

tc_profile_writer *tc_pprof_create(const tc_stacks *stacks, tc_buf *out) {
  pprof_file *pprof = TC_NEW(out->ctx, pprof_file);
  if (!pprof) return NULL;
  *pprof = (pprof_file){{add_location, start, add_sample, .extension = ".pb"},
                        stacks,
                        stacks->catalog,
                        out,
                        .text = tc_buf_make(out->ctx)};
  return &pprof->writer;
}
