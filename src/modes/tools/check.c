// Says what the legacy viewer's importer would make of a JSON trace. The result is the report.
// For another format the report has no "counts", and only the start of the input has been read.
#include "input/text/reader.h"
#include "inspect/check/parts.h"
#include "modes/mode.h"

// The longest string in V8. The viewer reads a trace into one.
static const uint64_t VIEWER_MAX_BYTES = (1 << 29) - 24;
enum { STEP_BYTES = 512 << 10 };

static const tc_group_judge *const JUDGES[TC_GROUP_COUNT] = {
    [TC_GROUP_ASYNC] = &tc_judge_async,     [TC_GROUP_LEGACY_ASYNC] = &tc_judge_legacy_async,
    [TC_GROUP_FLOW] = &tc_judge_flow,       [TC_GROUP_OBJECT] = &tc_judge_object,
    [TC_GROUP_PROFILE] = &tc_judge_profile, [TC_GROUP_MEMORY_DUMP] = &tc_judge_memory_dump,
    [TC_GROUP_SAMPLE] = &tc_judge_sample,
};

typedef struct {
  tc_env *env;
  tc_check check;
  tc_spool *spool;
  tc_text_reader *reader;
  tc_check_entry entry;
  enum { OPENING, READING, IN_TIME_ORDER, BY_GROUP } stage;
  enum { OTHER_MEMBER, FRAMES, SAMPLES, METADATA, ANNOTATIONS, TIME_UNIT } member;
  tc_location member_place;
  tc_buf time_unit;
  // The next record of each store in time order.
  tc_record slice, timed;
  bool has_slice, has_timed;
  // The group that is being judged.
  bool is_in_group;
  int64_t group;
  uint32_t group_kind;
  void *states[TC_GROUP_COUNT];
  uint64_t records_read;
} checker;

static void *create(tc_env *env) {
  tc_ctx *ctx = env->ctx;
  checker *self = TC_NEW(ctx, checker);
  tc_spool *spool = tc_spool_create(ctx, (uint64_t)tc_option_size(&env->options, "memory", TC_DEFAULT_MEMORY_BYTES));
  tc_text_reader *reader = tc_text_reader_create(ctx, env->input);
  if (!self || !spool || !reader) return NULL;
  *self = (checker){
      env, {ctx, .steps_per_ms = 1e3, .scratch = tc_buf_make(ctx)}, spool, reader, .time_unit = tc_buf_make(ctx)};
  tc_text_reader_keep_empty_events(reader);
  self->check.current = &self->entry;
  self->check.slices = tc_store_create(spool);
  self->check.by_time = tc_store_create(spool);
  self->check.by_group = tc_store_create(spool);
  self->check.frames = tc_check_frames_create(ctx);
  self->check.clocks = tc_check_clocks_create(ctx);
  for (size_t kind = 0; kind < TC_GROUP_COUNT; kind++) self->states[kind] = tc_alloc(ctx, 1, JUDGES[kind]->state_bytes);
  env->reading_share = 0.7;
  return self;
}

static void start_member(checker *self, const tc_text_item *item) {
  static const char *const KEYS[] = {[FRAMES] = "stackFrames",
                                     [SAMPLES] = "samples",
                                     [METADATA] = "metadata",
                                     [ANNOTATIONS] = "traceAnnotations",
                                     [TIME_UNIT] = "displayTimeUnit"};
  self->member = TIME_UNIT;
  while (self->member != OTHER_MEMBER && !tc_str_equals(item->key, tc_str_of(KEYS[self->member]))) self->member--;
  self->member_place = item->place;
}

static void add_time_unit(checker *self, const tc_text_item *item) {
  tc_buf_put(&self->time_unit, tc_str_first(item->text, TC_MAX_EXAMPLE_BYTES + 1 - self->time_unit.size));
  if (!item->is_last) return;
  tc_str unit = tc_buf_view(&self->time_unit);
  if (TC_IS_STRING(unit, "ns")) {
    self->check.steps_per_ms = 1e6;
  } else if (tc_check_is_truthy(unit) && !TC_IS_STRING(unit, "ms")) {
    tc_check_refuse_at(&self->check, self->member_place, "displayTimeUnit is neither ms nor ns", unit);
  }
  self->time_unit.size = 0;
}

static void add_annotation(tc_check *check, const tc_text_item *item) {
  tc_str type = tc_json_get(item->child, "typeName");
  if (TC_IS_STRING(type, "rect") || TC_IS_STRING(type, "xmarker") || TC_IS_STRING(type, "comment_box")) return;
  tc_check_report_many(check, type.size ? TC_PROBLEM_annotation_warning : TC_PROBLEM_refusal, item->place,
                       "an annotation has no known typeName", item->child, 1);
}

static void add_part(checker *self, const tc_text_item *item) {
  tc_check *check = &self->check;
  if (self->member == TIME_UNIT) add_time_unit(self, item);
  if (!item->child.size) return;
  switch (self->member) {
    case FRAMES: tc_check_add_frame(check, TC_GLOBAL_FRAMES, item->key, item->child, item->place); break;
    case SAMPLES:
      tc_check_keep(check, check->by_group, TC_GROUP_SAMPLE, &(tc_check_facts){item->place}, item->child);
      break;
    case ANNOTATIONS: add_annotation(check, item); break;
    case METADATA:
      if (tc_str_equals(item->key, TC_STR("clock-domain"))) tc_check_clock_domain(check, item->child, item->place);
      break;
    default: break;
  }
}

static void finish_reading(checker *self) {
  tc_check *check = &self->check;
  tc_json_fault liberty = tc_text_reader_liberty(self->reader);
  if (liberty.cause) tc_check_refuse_at(check, liberty.place, liberty.cause, TC_STR(""));
  if (tc_input_offset(self->env->input) > VIEWER_MAX_BYTES) {
    tc_check_report_many(check, TC_PROBLEM_refusal, (tc_location){1, 1},
                         "the JSON is larger than 512 MB; --truncate makes it fit", TC_STR(""), 1);
  }
  tc_check_finish_clocks(check);
  for (uint32_t thread = 1; thread <= check->threads.count; thread++) tc_check_close_thread(check, thread);
  tc_store_rewind(check->slices);
  tc_store_rewind(check->by_time);
  self->has_slice = tc_store_next(check->slices, &self->slice);
  self->has_timed = tc_store_next(check->by_time, &self->timed);
  self->stage = IN_TIME_ORDER;
}

static tc_step read_items(checker *self) {
  for (tc_text_item item;;) {
    switch (tc_text_reader_next(self->reader, &item)) {
      case TC_TEXT_EVENT:
        self->entry = (tc_check_entry){{item.place}, item.event};
        tc_check_event(&self->check, &self->entry);
        break;
      case TC_TEXT_LINE:
        self->check.system_trace_place = tc_text_reader_system_trace_place(self->reader);
        tc_check_system_line(&self->check, &item);
        break;
      case TC_TEXT_MEMBER: start_member(self, &item); break;
      case TC_TEXT_PART: add_part(self, &item); break;
      case TC_TEXT_PAUSE: return TC_STEP_BUSY;
      case TC_TEXT_STARVED: return TC_STEP_NEED_INPUT;
      case TC_TEXT_ENDED:
        if (!tc_failed(self->check.ctx)) finish_reading(self);
        return TC_STEP_BUSY;
    }
  }
}

static tc_str split_record(const tc_record *record, tc_check_facts *facts) {
  memcpy(facts, record->bytes.data, sizeof *facts);
  return tc_str_skip(record->bytes, sizeof *facts);
}

static void sort_into_groups(checker *self) {
  tc_check *check = &self->check;
  for (size_t work = 0; work < STEP_BYTES && self->has_timed; self->records_read++) {
    if (self->has_slice && self->slice.ts_ns <= self->timed.ts_ns) {
      work += self->slice.bytes.size;
      tc_check_reach_slice(check, &self->slice);
      self->has_slice = tc_store_next(check->slices, &self->slice);
      continue;
    }
    tc_check_facts facts;
    tc_str text = split_record(&self->timed, &facts);
    work += self->timed.bytes.size;
    if (self->timed.kind == TC_GROUP_FLOW) tc_check_find_slices(check, &facts);
    tc_check_keep(check, check->by_group, self->timed.kind, &facts, text);
    self->has_timed = tc_store_next(check->by_time, &self->timed);
  }
  self->env->later_progress =
      (double)self->records_read / (double)(1 + check->slices->count + check->by_time->count) / 2;
  if (self->has_timed) return;
  tc_store_clear(check->slices);
  tc_store_clear(check->by_time);
  tc_store_rewind(check->by_group);
  self->records_read = 0;
  self->stage = BY_GROUP;
}

// False after the last group.
static bool judge_groups(checker *self) {
  tc_check *check = &self->check;
  tc_record record;
  for (size_t work = 0; work < STEP_BYTES; work += record.bytes.size) {
    bool has_record = tc_store_next(check->by_group, &record);
    if (self->is_in_group && (!has_record || record.ts_ns != self->group) && JUDGES[self->group_kind]->finish) {
      JUDGES[self->group_kind]->finish(check, self->states[self->group_kind]);
    }
    if (!has_record || tc_failed(check->ctx)) return false;
    self->is_in_group = true;
    self->group = record.ts_ns;
    self->group_kind = record.kind;
    tc_json_event_parse(&self->entry.event, split_record(&record, &self->entry.facts));
    JUDGES[record.kind]->add(check, self->states[record.kind], &self->entry);
    self->records_read++;
  }
  self->env->later_progress = (1 + (double)self->records_read / (double)check->by_group->count) / 2;
  return true;
}

static void describe(cJSON *parent, const char *name, tc_problem_tally *tally) {
  if (!tally->count) return;
  cJSON *item = cJSON_AddObjectToObject(parent, name);
  cJSON_AddNumberToObject(item, "count", (double)tally->count);
  cJSON_AddNumberToObject(item, "line", (double)tally->place.line);
  cJSON_AddNumberToObject(item, "column", (double)tally->place.column);
  cJSON_AddStringToObject(item, "cause", tally->cause);
  cJSON_AddStringToObject(item, "example", tc_buf_c_string(&tally->example));
}

static void write_report(tc_check *check, cJSON *report) {
  cJSON *counts = cJSON_AddObjectToObject(report, "counts"), *problems = cJSON_AddObjectToObject(report, "problems");
#define ADD_COUNT(name) cJSON_AddNumberToObject(counts, #name, (double)check->counts.name);
  TC_CHECK_COUNTS(ADD_COUNT)
#define ADD_PROBLEM(name) \
  describe(TC_PROBLEM_##name == TC_PROBLEM_refusal ? report : problems, #name, &check->problems[TC_PROBLEM_##name]);
  TC_CHECK_PROBLEMS(ADD_PROBLEM)
}

// Tells the host once that the input is JSON, so that it need no longer keep the start for a conversion.
static tc_step open_input(checker *self) {
  if (tc_input_open(self->env->input) == TC_INPUT_STARVED) return TC_STEP_NEED_INPUT;
  if (tc_input_format(self->env->input) != TC_FORMAT_JSON) return TC_STEP_DONE;
  self->stage = READING;
  self->env->message = cJSON_CreateObject();
  cJSON_AddStringToObject(self->env->message, "format", "json");
  return TC_STEP_ASK;
}

static tc_step step(void *state) {
  checker *self = state;
  tc_step spilling;
  if (tc_spool_relieve(self->spool, &spilling)) return spilling;
  switch (self->stage) {
    case OPENING: return open_input(self);
    case READING: return read_items(self);
    case IN_TIME_ORDER: sort_into_groups(self); return TC_STEP_BUSY;
    default:
      if (judge_groups(self)) return TC_STEP_BUSY;
      tc_check_finish_frames(&self->check);
      write_report(&self->check, self->env->report);
      return TC_STEP_DONE;
  }
}

const tc_mode tc_mode_check = {"check", create, step};
