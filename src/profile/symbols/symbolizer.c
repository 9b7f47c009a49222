#include "profile/symbols/symbolizer.h"

#include "profile/text.h"

static const tc_anomaly NO_BUILD_ID = {"frame_without_build_id",
                                       "frames not symbolized, as their mapping has no build id", TC_CAVEAT};
static const tc_anomaly NO_BINARY = {"frame_without_binary", "frames not symbolized, as no file has their build id",
                                     TC_CAVEAT};
static const tc_anomaly NO_SYMBOL = {"frame_without_symbol",
                                     "frames not symbolized, as their binary has no symbol there", TC_CAVEAT};
static const tc_anomaly SKIPPED_FILE = {"symbol_file_skipped",
                                        "symbol files that are broken or match no mapping, skipped", TC_CAVEAT};
static const tc_anomaly LLVM_FAILED = {"llvm_symbolizer_failed", "binaries on which llvm-symbolizer failed", TC_CAVEAT};

enum { FRAMES_PER_STEP = 1 << 14, ANSWER_BYTES_PER_STEP = 128 << 10 };
// The subkeys of module_by_text.
enum { BY_BUILD_ID, BY_FILE_NAME };

typedef enum { GATHER, TAKE_FILES, IDENTIFY, START_MODULE, READ_ANSWER, SEARCH_TABLE } stage;

typedef struct {
  const char *name;
  uint64_t size;
  // The user named this very file, and should hear if it is of no use.
  bool is_chosen;
} candidate;

struct tc_symbolizer {
  tc_env *env;
  tc_catalog *catalog;
  const tc_stacks *stacks;
  tc_symbol_lines *symbols;
  stage stage;
  // Of frames, files or modules, by the stage.
  uint32_t done;
  TC_VEC(tc_module_work) modules;
  tc_map module_by_key, module_by_text, seen_addresses;
  TC_VEC(candidate) candidates;
  tc_host_file file;
  tc_str answer;
  uint32_t answered;
  tc_table_search search;
  tc_buf text, missing;
};

tc_symbolizer *tc_symbolizer_create(tc_env *env, const tc_stacks *stacks, tc_symbol_lines *symbols) {
  tc_symbolizer *self = TC_NEW(env->ctx, tc_symbolizer);
  if (!self) return NULL;
  *self = (tc_symbolizer){env, stacks->catalog, stacks, symbols};
  self->text = self->missing = tc_buf_make(env->ctx);
  return self;
}

const tc_module_work *tc_symbolizer_module(const tc_symbolizer *self, uint32_t index) {
  return index < self->modules.count ? &self->modules.items[index] : NULL;
}

// ---- What needs symbols

// Puts it in `text` too.
static tc_str printed_build_id(tc_symbolizer *self, tc_str build_id) {
  self->text.size = 0;
  tc_put_build_id(&self->text, build_id);
  return tc_buf_view(&self->text);
}

// Tools differ in the case of hex digits.
static uint32_t *modules_of_build(tc_symbolizer *self, tc_str printed_id) {
  uint8_t lower[128];
  size_t size = TC_MIN(printed_id.size, sizeof lower);
  for (size_t at = 0; at < size; at++) lower[at] = printed_id.data[at] | 0x20;
  return tc_map_entry(self->env->ctx, &self->module_by_text, tc_catalog_intern(self->catalog, (tc_str){lower, size}),
                      BY_BUILD_ID);
}

// Without its folder, or the APK that holds it.
static uint32_t file_name_of(tc_symbolizer *self, tc_str path) {
  return tc_catalog_intern(self->catalog, tc_text_after_last(tc_text_after_last(path, '/'), '!'));
}

static tc_module_work *need_module(tc_symbolizer *self, tc_module module) {
  tc_ctx *ctx = self->env->ctx;
  uint32_t number = tc_map_get(&self->module_by_key, tc_module_key(module), 0);
  if (number) return &self->modules.items[number - 1];
  uint32_t *same_build =
      modules_of_build(self, printed_build_id(self, tc_catalog_string(self->catalog, module.build_id)));
  if (!same_build || !TC_VEC_PUSH(ctx, &self->modules, (tc_module_work){module, .same_build = *same_build}))
    return NULL;
  number = *same_build = self->modules.count;
  tc_map_set(ctx, &self->module_by_key, tc_module_key(module), 0, number);
  tc_map_set(ctx, &self->module_by_text, file_name_of(self, tc_catalog_string(self->catalog, module.name)),
             BY_FILE_NAME, number);
  return &TC_VEC_LAST(&self->modules);
}

static void gather_frame(tc_symbolizer *self, uint32_t number) {
  tc_ctx *ctx = self->env->ctx;
  const tc_frame *frame = tc_stacks_frame(self->stacks, number);
  const tc_mapping *mapping = tc_stacks_mapping(self->stacks, frame->mapping);
  tc_module module = {mapping->name, mapping->build_id};
  if (frame->file || frame->line || tc_symbol_lines_find(self->symbols, module, frame->rel_pc).count) return;
  if (!module.build_id) {
    tc_count(ctx, &NO_BUILD_ID);
    return;
  }
  tc_module_work *work = need_module(self, module);
  uint32_t *is_seen = tc_map_entry(ctx, &self->seen_addresses, frame->rel_pc, tc_module_key(module));
  if (!work || !is_seen || *is_seen) return;
  *is_seen = true;
  TC_VEC_PUSH(ctx, &work->frames, number);
}

static tc_step gather(tc_symbolizer *self) {
  uint32_t count = tc_stacks_frame_count(self->stacks);
  for (uint32_t end = TC_MIN(count, self->done + FRAMES_PER_STEP); self->done < end;) gather_frame(self, ++self->done);
  if (self->done < count) return TC_STEP_BUSY;
  tc_map_free(self->env->ctx, &self->seen_addresses);
  if (!self->modules.count) return TC_STEP_DONE;
  cJSON *list = cJSON_AddArrayToObject(tc_ask(self->env, "binaries"), "modules");
  for (uint32_t index = 0; list && index < self->modules.count; index++) {
    tc_module module = self->modules.items[index].module;
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    tc_text_join(&self->text, tc_catalog_string(self->catalog, module.name), "", TC_STR(""));
    cJSON_AddStringToObject(item, "path", tc_buf_c_string(&self->text));
    printed_build_id(self, tc_catalog_string(self->catalog, module.build_id));
    cJSON_AddStringToObject(item, "buildId", tc_buf_c_string(&self->text));
  }
  self->stage = TAKE_FILES;
  return TC_STEP_ASK;
}

// ---- Which file is which module's

static const cJSON *item_of(const cJSON *object, const char *key) {
  return cJSON_GetObjectItemCaseSensitive(object, key);
}

static tc_str text_of(const cJSON *object, const char *key) { return tc_str_of(tc_text_member(object, key)); }

static uint64_t number_of(const cJSON *object, const char *key) {
  int64_t value = 0;
  return tc_option_item_int(item_of(object, key), &value) ? (uint64_t)value : 0;
}

static tc_step take_files(tc_symbolizer *self) {
  tc_ctx *ctx = self->env->ctx;
  cJSON *list = cJSON_Parse(tc_buf_c_string(&self->env->answer));
  for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
    tc_str name = text_of(item, "name");
    name = tc_arena_copy(ctx, &self->catalog->arena, (tc_str){name.data, name.size + 1});
    candidate file = {(const char *)name.data, number_of(item, "size"), cJSON_IsTrue(item_of(item, "isChosen"))};
    TC_VEC_PUSH(ctx, &self->candidates, file);
  }
  cJSON_Delete(list);
  self->done = 0;
  self->stage = IDENTIFY;
  tc_host_file_open(&self->file, self->env, "binaries", 0);
  return TC_STEP_BUSY;
}

// Returns whether a module has that build id.
static bool offer_binary(tc_symbolizer *self, const tc_binary *binary, tc_str printed_id) {
  const uint32_t *first = modules_of_build(self, printed_id);
  for (uint32_t number = first ? *first : 0; number; number = self->modules.items[number - 1].same_build) {
    tc_module_work *work = &self->modules.items[number - 1];
    if (work->file_name && work->binary.quality >= binary->quality) continue;
    work->binary = *binary;
    work->file_index = self->done;
    work->file_name = self->candidates.items[self->done].name;
  }
  return first && *first;
}

static void judge_file(tc_symbolizer *self, const candidate *file, const tc_binary *binary) {
  tc_ctx *ctx = self->env->ctx;
  if (binary->problem) {
    tc_tell(ctx, &SKIPPED_FILE, "skipped %s: %s", file->name, binary->problem);
    return;
  }
  tc_str name = tc_text_after_last(tc_str_of(file->name), '/');
  bool is_named_for_id = binary->format == TC_BINARY_BREAKPAD && tc_drop_suffix(&name, TC_STR(".breakpad"));
  // A trace may know one library by both of a Breakpad file's ids, so each is offered.
  bool is_used = is_named_for_id && offer_binary(self, binary, name);
  is_used |= binary->code_id.size && offer_binary(self, binary, binary->code_id);
  is_used |= binary->format && offer_binary(self, binary, printed_build_id(self, binary->build_id));
  if (is_used) return;
  uint32_t namesake = tc_map_get(&self->module_by_text, file_name_of(self, name), BY_FILE_NAME);
  if (file->is_chosen) {
    tc_tell(ctx, &SKIPPED_FILE, "skipped %s: %s", file->name,
            binary->format ? "no frame that lacks symbols has its build id" : "it is no ELF, Mach-O or Breakpad file");
  } else if (namesake) {
    self->modules.items[namesake - 1].namesake = file->name;
  }
}

static tc_step identify(tc_symbolizer *self) {
  if (self->done == self->candidates.count) {
    self->done = 0;
    self->stage = START_MODULE;
    return TC_STEP_BUSY;
  }
  const candidate *file = &self->candidates.items[self->done];
  tc_binary binary = tc_binary_identify(&self->file, file->size);
  if (self->file.is_asking) return TC_STEP_ASK;
  judge_file(self, file, &binary);
  tc_host_file_open(&self->file, self->env, "binaries", ++self->done);
  return TC_STEP_BUSY;
}

// ---- Each module's addresses

// Recorders that could not read a library's headers give too small a load bias, and so too small a rel_pc.
static uint64_t missing_bias(const tc_binary *binary, const tc_mapping *mapping) {
  uint64_t alignment = binary->load_alignment;
  if (!alignment) return 0;
  uint64_t address = binary->load_address / alignment * alignment;
  uint64_t offset = (mapping->exact_offset - mapping->start_offset) / alignment * alignment;
  return address > offset && address - offset > mapping->load_bias ? address - offset - mapping->load_bias : 0;
}

static tc_step end_module(tc_symbolizer *self) {
  const tc_module_work *work = &self->modules.items[self->done++];
  uint32_t unnamed = 0;
  for (uint32_t index = 0; index < work->lookups.count; index++) {
    unnamed += !tc_symbol_lines_find(self->symbols, work->module, work->lookups.items[index].rel_pc).count;
  }
  tc_count_many(self->env->ctx, &NO_SYMBOL, unnamed);
  self->stage = START_MODULE;
  return TC_STEP_BUSY;
}

static tc_step report_missing(tc_symbolizer *self, const tc_module_work *work) {
  tc_ctx *ctx = self->env->ctx;
  tc_str path = tc_catalog_string(self->catalog, work->module.name);
  tc_count_many(ctx, &NO_BINARY, work->frames.count);
  if (work->namesake) {
    printed_build_id(self, tc_catalog_string(self->catalog, work->module.build_id));
    tc_explain(ctx, &NO_BINARY, "skipped %s: it lacks the build id %s of %.*s", work->namesake,
               tc_buf_c_string(&self->text), TC_STR_ARG(path));
  }
  const size_t ample_bytes = 300;
  if (self->missing.size < ample_bytes) {
    if (self->missing.size) tc_text_put(&self->missing, ", ");
    tc_buf_put(&self->missing, tc_text_after_last(path, '/'));
  } else if (!tc_str_ends_with(tc_buf_view(&self->missing), TC_STR(" and more"))) {
    tc_text_put(&self->missing, " and more");
  }
  return end_module(self);
}

static tc_step start_table_search(tc_symbolizer *self, tc_module_work *work) {
  self->search = (tc_table_search){self->symbols, &self->file,         &work->binary,
                                   work->module,  work->lookups.items, work->lookups.count};
  tc_host_file_open(&self->file, self->env, "binaries", work->file_index);
  self->stage = SEARCH_TABLE;
  return TC_STEP_BUSY;
}

static tc_step start_module(tc_symbolizer *self) {
  tc_ctx *ctx = self->env->ctx;
  if (self->done == self->modules.count) {
    if (self->missing.size) tc_explain(ctx, &NO_BINARY, "no symbol file for %s", tc_buf_c_string(&self->missing));
    return TC_STEP_DONE;
  }
  tc_module_work *work = &self->modules.items[self->done];
  if (!work->file_name) return report_missing(self, work);
  self->text.size = 0;
  for (uint32_t index = 0; index < work->frames.count; index++) {
    const tc_frame *frame = tc_stacks_frame(self->stacks, work->frames.items[index]);
    uint64_t address = frame->rel_pc + missing_bias(&work->binary, tc_stacks_mapping(self->stacks, frame->mapping));
    TC_VEC_PUSH(ctx, &work->lookups, (tc_lookup){frame->rel_pc, address});
    tc_text_put(&self->text, "0x%" PRIx64 "\n", address);
  }
  if (work->binary.format == TC_BINARY_BREAKPAD) return start_table_search(self, work);
  cJSON *question = tc_ask(self->env, "symbolize");
  cJSON_AddNumberToObject(question, "index", work->file_index);
  cJSON_AddStringToObject(question, "addresses", tc_buf_c_string(&self->text));
  self->answered = 0;
  self->stage = READ_ANSWER;
  return TC_STEP_ASK;
}

// Takes llvm-symbolizer's line for the next address. False if it is none.
static bool take_answer_line(tc_symbolizer *self, const tc_module_work *work, tc_str line) {
  cJSON *answer = cJSON_ParseWithLength((const char *)line.data, line.size);
  const cJSON *functions = item_of(answer, "Symbol");
  bool is_answer = cJSON_IsArray(functions);
  if (is_answer) {
    for (const cJSON *function = functions->child; function; function = function->next) {
      tc_str file = text_of(function, "FileName");
      tc_symbol_lines_push(self->symbols, text_of(function, "FunctionName"), file.size ? file : TC_STR("??"),
                           (uint32_t)number_of(function, "Line"));
    }
    tc_symbol_lines_end_address(self->symbols, work->module, work->lookups.items[self->answered++].rel_pc);
  } else {
    tc_str reason = text_of(item_of(answer, "Error"), "Message");
    if (!reason.size) reason = TC_STR("its output makes no sense");
    tc_tell(self->env->ctx, &LLVM_FAILED, "llvm-symbolizer failed on %s, so only its symbol table is used: %.*s",
            work->file_name, TC_STR_ARG(reason));
  }
  cJSON_Delete(answer);
  return is_answer;
}

static tc_step read_answer(tc_symbolizer *self) {
  tc_module_work *work = &self->modules.items[self->done];
  if (!self->answered) self->answer = tc_buf_view(&self->env->answer);
  if (!self->answered && !self->answer.size) return start_table_search(self, work);
  for (size_t bytes = 0; self->answered < work->lookups.count;) {
    if (bytes > ANSWER_BYTES_PER_STEP) return TC_STEP_BUSY;
    tc_str line = tc_str_split(&self->answer, '\n');
    if (!take_answer_line(self, work, line)) return start_table_search(self, work);
    bytes += line.size;
  }
  return end_module(self);
}

tc_step tc_symbolizer_step(tc_symbolizer *self) {
  tc_host_file_resume(&self->file);
  switch (self->stage) {
    case GATHER: return gather(self);
    case TAKE_FILES: return take_files(self);
    case IDENTIFY: return identify(self);
    case START_MODULE: return start_module(self);
    case READ_ANSWER: return read_answer(self);
    case SEARCH_TABLE: break;
  }
  tc_step step = tc_table_search_step(&self->search);
  return step == TC_STEP_DONE ? end_module(self) : step;
}
