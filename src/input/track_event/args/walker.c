#include "input/track_event/args/walker.h"

#include "fields.h"
#include "input/track_event/args/layout.h"

static const tc_anomaly TOO_DEEP = {"args_too_deep",
                                    "args nested deeper than the limit of 128 levels, written as null"};
static const tc_anomaly MISSING_ID = {"missing_interned_arg", "interned ids in args that were never defined, left out"};
static const tc_anomaly UNKNOWN_FIELD = {"unknown_extension", "typed args that the trace does not describe, left out",
                                         TC_CAVEAT};

// References are mostly looked up in the order in which they were stored, so the next one fits. Any other search is a
// detour, and after so many of those, searches are cut short to keep the time linear.
enum { MAX_REFERENCE_DETOURS = 64, MAX_DETOUR_STEPS = 256 };

TC_INLINE bool search(tc_walker *walker, tc_cursor cursor, uint32_t table, uint64_t iid, tc_str *content) {
  uint32_t steps_left = walker->reference_detours < MAX_REFERENCE_DETOURS ? UINT32_MAX : MAX_DETOUR_STEPS;
  for (; !tc_cursor_is_done(&cursor) && steps_left; steps_left--) {
    uint8_t stored_table = *cursor.at++;
    uint64_t stored_iid = tc_record_varint(&cursor);
    *content = tc_text_decode(walker->trace, &cursor).str;
    if (stored_table != table || stored_iid != iid) continue;
    walker->next_reference = cursor;
    return true;
  }
  return false;
}

bool tc_walker_find(tc_walker *walker, uint32_t table, uint64_t iid, tc_str *content) {
  if (search(walker, walker->next_reference, table, iid, content)) return true;
  walker->reference_detours++;
  if (search(walker, tc_cursor_over(walker->references), table, iid, content)) return true;
  tc_count(walker->trace->ctx, &MISSING_ID);
  return false;
}

void tc_walker_flush_text(tc_walker *walker, const tc_str *key) {
  tc_arg_visit(walker->visitor, key, tc_arg_string(tc_buf_view(&walker->text)));
  walker->text.size = 0;
}

bool tc_walker_open(tc_walker *walker, const tc_str *key, tc_arg_type type) {
  if (walker->depth == TC_MAX_NESTING) {
    tc_count(walker->trace->ctx, &TOO_DEEP);
    tc_arg_visit(walker->visitor, key, (tc_arg_value){TC_ARG_NULL});
    return false;
  }
  walker->depth++;
  tc_arg_visit(walker->visitor, key, (tc_arg_value){type, .series = TC_ANNOTATION_SERIES});
  return true;
}

void tc_walker_close(tc_walker *walker, tc_arg_type type) {
  walker->depth--;
  walker->visitor->close(walker->visitor, type);
}

// Marks each field of TrackEvent with the number of its rule, counting from 1.
static bool prepare_schema(tc_walker *walker) {
  if (!tc_trace_need_event_schema(walker->trace)) return false;
  const tc_schema *schema = walker->trace->event_schema;
  walker->event_type = tc_schema_find_type(schema, TC_STR("perfetto.protos.TrackEvent"));
  walker->annotation_type = tc_schema_find_type(schema, TC_STR("perfetto.protos.DebugAnnotation"));
  for (uint32_t index = 0; index < walker->event_type->fields.count; index++) {
    tc_schema_field *field = walker->event_type->fields.items[index];
    for (uint8_t rule = 0; tc_event_rules[rule].field.size; rule++) {
      if (tc_str_equals(tc_event_rules[rule].field, field->name)) field->mark = rule + 1;
    }
  }
  return true;
}

static void walk_typed_field(tc_walker *walker, tc_open_message *event, const tc_field *field) {
  if (field->number == TC_ARGS_FRAMES_FIELD) {
    tc_walk_frames(walker, field->bytes);
    return;
  }
  const tc_schema_field *known = tc_schema_find_field(walker->trace->event_schema, walker->event_type, field->number);
  if (known) {
    tc_walk_field(walker, event, known, field, known->mark ? &tc_event_rules[known->mark - 1] : NULL);
  } else {
    tc_count(walker->trace->ctx, &UNKNOWN_FIELD);
  }
}

static void walk(tc_args_reader *reader, tc_str content, unsigned groups, tc_arg_visitor *visitor) {
  tc_walker *walker = (tc_walker *)reader;
  if (!walker->event_type && !prepare_schema(walker)) return;
  tc_cursor cursor = tc_cursor_over(content);
  if (!tc_cursor_bytes(&cursor, &walker->references)) return;
  walker->visitor = visitor;
  walker->next_reference = tc_cursor_over(walker->references);
  walker->reference_detours = 0;
  tc_open_message event = {.run = {visitor, ++walker->last_series}};
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number != PB_TrackEvent_debug_annotations) {
      if (groups & TC_ARGS_FIELDS) walk_typed_field(walker, &event, &field);
    } else if (groups & TC_ARGS_ANNOTATIONS) {
      tc_field_run_end(&event.run);
      tc_walk_annotation(walker, field.bytes);
    }
  }
  tc_field_run_end(&event.run);
}

tc_args_reader *tc_track_event_args_reader(tc_trace *trace) {
  tc_walker *walker = TC_NEW(trace->ctx, tc_walker);
  if (!walker) return NULL;
  *walker = (tc_walker){{walk}, trace, .last_series = TC_ANNOTATION_SERIES, .text = tc_buf_make(trace->ctx)};
  return &walker->reader;
}
