#include "profile/symbols/symbolizer.h"

#include "profile/symbols/answers.h"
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
static const tc_anomaly UNREAD_LINES = {"debug_info_incomplete", "symbol files whose lines are not all read",
                                        TC_CAVEAT};

enum { FRAMES_PER_STEP = 1 << 14 };
// The subkeys of module_by_text.
enum { BY_BUILD_ID, BY_FILE_NAME };

typedef enum { GATHER, TAKE_FILES, IDENTIFY, START_MODULE, READ_LLVM_ANSWER, SEARCH_TABLE, READ_DEBUG_INFO } stage;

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
  // Its `symbols` is NULL until the host has answered.
  tc_answer answer;
  tc_table_search search;
  tc_buf text, missing;
  // The report's list of modules.
  cJSON *outcomes;
};

tc_symbolizer *tc_symbolizer_create(tc_env *env, const tc_stacks *stacks, tc_symbol_lines *symbols) {
  tc_symbolizer *self = TC_NEW(env->ctx, tc_symbolizer);
  if (!self) return NULL;
  *self = (tc_symbolizer){env, stacks->catalog, stacks, symbols};
  self->text = self->missing = tc_buf_make(env->ctx);
  self->outcomes = cJSON_AddArrayToObject(env->report, "symbols");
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
    // The kernel's frames and Java's come with their names, and their mappings are not worth a line of the report.
    if (frame->name) return;
  }
  tc_module_work *work = need_module(self, module);
  uint32_t *is_seen = tc_map_entry(ctx, &self->seen_addresses, frame->rel_pc, tc_module_key(module));
  if (!work || !is_seen || *is_seen) return;
  *is_seen = true;
  TC_VEC_PUSH(ctx, &work->frames, number);
}

static void add_string(tc_symbolizer *self, cJSON *object, const char *key, tc_str text) {
  tc_text_join(&self->text, text, "", TC_STR(""));
  cJSON_AddStringToObject(object, key, tc_buf_c_string(&self->text));
}

// Appends {path, buildId} to the list. NULL when out of memory.
static cJSON *describe_module(tc_symbolizer *self, cJSON *list, tc_module module) {
  cJSON *item = list ? cJSON_CreateObject() : NULL;
  cJSON_AddItemToArray(list, item);
  add_string(self, item, "path", tc_catalog_string(self->catalog, module.name));
  printed_build_id(self, tc_catalog_string(self->catalog, module.build_id));
  cJSON_AddStringToObject(item, "buildId", tc_buf_c_string(&self->text));
  return item;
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
    if (module.build_id) describe_module(self, list, module);
  }
  self->stage = TAKE_FILES;
  return TC_STEP_ASK;
}

// ---- Which file is which module's

static tc_step take_files(tc_symbolizer *self) {
  tc_ctx *ctx = self->env->ctx;
  cJSON *list = cJSON_Parse(tc_buf_c_string(&self->env->answer));
  for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
    tc_str name = tc_str_of(tc_text_member(item, "name"));
    name = tc_arena_copy(ctx, &self->catalog->arena, (tc_str){name.data, name.size + 1});
    candidate file = {(const char *)name.data, tc_number_member(item, "size"),
                      cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(item, "isChosen"))};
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
  const uint32_t *first = printed_id.size ? modules_of_build(self, printed_id) : NULL;
  for (uint32_t number = first ? *first : 0; number; number = self->modules.items[number - 1].same_build) {
    tc_module_work *work = &self->modules.items[number - 1];
    if (work->file_name && work->binary.quality >= binary->quality) continue;
    work->binary = *binary;
    work->file_index = self->done;
    work->file_name = self->candidates.items[self->done].name;
  }
  return first && *first;
}

static const char *why_unused(const tc_binary *binary) {
  if (binary->format) return "no frame that lacks symbols has its build id";
  return binary->is_compressed ? "it is compressed; unpack it first" : "it is no ELF, Mach-O or Breakpad file";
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
  is_used |= offer_binary(self, binary, binary->code_id);
  is_used |= binary->format && offer_binary(self, binary, printed_build_id(self, binary->build_id));
  if (is_used) return;
  uint32_t namesake = tc_map_get(&self->module_by_text, file_name_of(self, name), BY_FILE_NAME);
  if (file->is_chosen) tc_tell(ctx, &SKIPPED_FILE, "skipped %s: %s", file->name, why_unused(binary));
  if (namesake) self->modules.items[namesake - 1].namesake = file->name;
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

// How many of a module's addresses have a function, and how many a line.
typedef struct {
  uint32_t named, with_lines;
} tally;

static tally tally_of(const tc_symbolizer *self, const tc_module_work *work) {
  tally counts = {0};
  for (uint32_t index = 0; index < work->lookups.count; index++) {
    tc_lines lines = tc_symbol_lines_find(self->symbols, work->module, work->lookups.items[index].rel_pc);
    counts.named += lines.count != 0;
    counts.with_lines += lines.count && lines.items[lines.count - 1].number;
  }
  return counts;
}

// `problem` says why the module has no file, or not all that its file holds. It may be empty.
static tc_step end_module(tc_symbolizer *self, tc_str problem) {
  const tc_module_work *work = &self->modules.items[self->done++];
  tally counts = tally_of(self, work);
  tc_count_many(self->env->ctx, &NO_SYMBOL, work->lookups.count - counts.named);
  cJSON *outcome = describe_module(self, self->outcomes, work->module);
  cJSON_AddNumberToObject(outcome, "addresses", work->frames.count);
  cJSON_AddNumberToObject(outcome, "named", counts.named);
  cJSON_AddNumberToObject(outcome, "withLines", counts.with_lines);
  if (work->file_name) cJSON_AddStringToObject(outcome, "file", work->file_name);
  if (problem.size) add_string(self, outcome, "problem", problem);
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
  return end_module(
      self, work->namesake ? TC_STR("the file of its name has another build id") : TC_STR("no file has its build id"));
}

static cJSON *ask_about_addresses(tc_symbolizer *self, const tc_module_work *work, const char *kind, stage next) {
  self->text.size = 0;
  for (uint32_t index = 0; index < work->lookups.count; index++) {
    tc_text_put(&self->text, "0x%" PRIx64 "\n", work->lookups.items[index].address);
  }
  cJSON *question = tc_ask(self->env, kind);
  cJSON_AddNumberToObject(question, "index", work->file_index);
  cJSON_AddStringToObject(question, "addresses", tc_buf_c_string(&self->text));
  self->answer.symbols = NULL;
  self->stage = next;
  return question;
}

static tc_answer *answer_for(tc_symbolizer *self, const tc_module_work *work) {
  if (!self->answer.symbols) {
    self->answer = (tc_answer){self->symbols, work->module, work->lookups.items, work->lookups.count,
                               tc_buf_view(&self->env->answer)};
  }
  return &self->answer;
}

// Once the functions have their names.
static tc_step start_debug_info(tc_symbolizer *self, const tc_module_work *work) {
  if (!work->binary.has_readable_lines || tally_of(self, work).with_lines) return end_module(self, TC_STR(""));
  cJSON *question = ask_about_addresses(self, work, "debugInfo", READ_DEBUG_INFO);
  cJSON_AddNumberToObject(question, "size", (double)self->candidates.items[work->file_index].size);
  cJSON_AddBoolToObject(question, "isBreakpad", work->binary.format == TC_BINARY_BREAKPAD);
  return TC_STEP_ASK;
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
  if (!work->module.build_id) return end_module(self, TC_STR("the trace has no build id for it"));
  if (!work->file_name) return report_missing(self, work);
  for (uint32_t index = 0; index < work->frames.count; index++) {
    const tc_frame *frame = tc_stacks_frame(self->stacks, work->frames.items[index]);
    uint64_t address = frame->rel_pc + missing_bias(&work->binary, tc_stacks_mapping(self->stacks, frame->mapping));
    TC_VEC_PUSH(ctx, &work->lookups, (tc_lookup){frame->rel_pc, address});
  }
  if (work->binary.format == TC_BINARY_BREAKPAD) return start_table_search(self, work);
  ask_about_addresses(self, work, "symbolize", READ_LLVM_ANSWER);
  return TC_STEP_ASK;
}

static tc_step read_llvm_answer(tc_symbolizer *self, tc_module_work *work) {
  if (!self->env->answer.size) return start_table_search(self, work);
  tc_answer *answer = answer_for(self, work);
  if (!tc_answer_read_llvm(answer)) return TC_STEP_BUSY;
  // An old llvm-symbolizer gives no lines from sections compressed with zstd, and does not fail.
  if (!answer->problem) return start_debug_info(self, work);
  tc_tell(self->env->ctx, &LLVM_FAILED, "llvm-symbolizer failed on %s, which is read without it: %.*s", work->file_name,
          TC_STR_ARG(tc_catalog_string(self->catalog, answer->problem)));
  return start_table_search(self, work);
}

static tc_step search_table(tc_symbolizer *self, const tc_module_work *work) {
  tc_step step = tc_table_search_step(&self->search);
  return step == TC_STEP_DONE ? start_debug_info(self, work) : step;
}

static tc_step read_debug_info(tc_symbolizer *self, const tc_module_work *work) {
  tc_answer *answer = answer_for(self, work);
  if (!tc_answer_read_debug_info(answer)) return TC_STEP_BUSY;
  tc_str problem = tc_catalog_string(self->catalog, answer->problem);
  if (problem.size) {
    tc_tell(self->env->ctx, &UNREAD_LINES, "some lines and inlined functions of %s are missing: %.*s", work->file_name,
            TC_STR_ARG(problem));
  }
  return end_module(self, problem);
}

// ---- Steps

static tc_step run_stage(tc_symbolizer *self) {
  switch (self->stage) {
    case GATHER: return gather(self);
    case TAKE_FILES: return take_files(self);
    case IDENTIFY: return identify(self);
    case START_MODULE: return start_module(self);
    case READ_LLVM_ANSWER: return read_llvm_answer(self, &self->modules.items[self->done]);
    case SEARCH_TABLE: return search_table(self, &self->modules.items[self->done]);
    default: return read_debug_info(self, &self->modules.items[self->done]);
  }
}

static void describe_activity(tc_symbolizer *self) {
  self->text.size = 0;
  if (self->stage == TAKE_FILES) {
    tc_text_put(&self->text, "Listing symbol files");
  } else if (self->stage == IDENTIFY) {
    tc_text_put(&self->text, "Searching symbol files: %" PRIu32 " of %" PRIu32, self->done + 1, self->candidates.count);
  } else {
    tc_text_put(&self->text, "Symbolizing mappings: %" PRIu32 " of %" PRIu32, self->done + 1, self->modules.count);
  }
  cJSON_AddStringToObject(self->env->message, "activity", tc_buf_c_string(&self->text));
}

tc_step tc_symbolizer_step(tc_symbolizer *self) {
  tc_host_file_resume(&self->file);
  tc_step step = run_stage(self);
  if (step == TC_STEP_ASK) describe_activity(self);
  return step;
}
