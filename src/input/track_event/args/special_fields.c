// The typed args that stand for something else: interned locations and strings, hashes, and addresses of code.
#include "fields.h"
#include "input/perfetto/lookups.h"
#include "input/track_event/args/layout.h"
#include "input/track_event/args/walker.h"

typedef struct {
  tc_str file, function, line;
} location_keys;

static const location_keys USUAL_KEYS = {TC_STR_INIT("file_name"), TC_STR_INIT("function_name"),
                                         TC_STR_INIT("line_number")};
static const location_keys TASK_KEYS = {TC_STR_INIT("src_file"), TC_STR_INIT("src_func"), TC_STR_INIT("src_line")};

// For objects of a fixed shape, which need no limit on their nesting.
static void open_object(tc_walker *walker, tc_str key) {
  tc_arg_visit(walker->visitor, &key, (tc_arg_value){TC_ARG_OBJECT});
}
static void close_object(tc_walker *walker) { walker->visitor->close(walker->visitor, TC_ARG_OBJECT); }

// False if the location is unknown.
static bool visit_location(tc_walker *walker, uint64_t iid, const location_keys *keys, bool needs_line) {
  tc_str location, file = {0}, function = {0};
  if (!tc_walker_find(walker, PB_InternedData_source_locations, iid, &location)) return false;
  uint32_t line = 0;
  tc_cursor cursor = tc_cursor_over(location);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_SourceLocation_file_name) file = field.bytes;
    if (field.number == PB_SourceLocation_function_name) function = field.bytes;
    if (field.number != PB_SourceLocation_line_number) continue;
    line = (uint32_t)field.value;
    needs_line = true;
  }
  tc_walker_string(walker, &keys->file, file);
  tc_walker_string(walker, &keys->function, function);
  if (needs_line) tc_arg_visit(walker->visitor, &keys->line, tc_arg_uint(line));
  return true;
}

// All rules have this signature, and few use all of it.
#define RULE(name)                                                                      \
  static bool name(tc_walker *walker, __attribute__((unused)) tc_open_message *message, \
                   __attribute__((unused)) const tc_rule *rule, const tc_field *field)

RULE(location_beside) {
  visit_location(walker, field->value, &USUAL_KEYS, true);
  return false;
}

RULE(location_instead) { return visit_location(walker, field->value, &USUAL_KEYS, false); }

RULE(task_location) {
  tc_field iid = tc_find_field(field->bytes, PB_TaskExecution_posted_from_iid);
  if (iid.number) visit_location(walker, iid.value, &TASK_KEYS, true);
  return true;
}

RULE(log_message) {
  tc_field location = tc_find_field(field->bytes, PB_LogMessage_source_location_iid);
  tc_field priority = tc_find_field(field->bytes, PB_LogMessage_prio);
  tc_field body = tc_find_field(field->bytes, PB_LogMessage_body_iid);
  if (!tc_walker_find(walker, PB_InternedData_log_message_body, body.value, &body.bytes)) return true;
  open_object(walker, TC_STR("track_event"));
  open_object(walker, TC_STR("log_message"));
  tc_walker_string(walker, &TC_STR("message"), body.bytes);
  if (location.number) visit_location(walker, location.value, &USUAL_KEYS, true);
  close_object(walker);
  if (priority.number) tc_arg_visit(walker->visitor, &TC_STR("priority"), tc_arg_int((int32_t)priority.value));
  close_object(walker);
  return true;
}

RULE(correlation_id) {
  const tc_str key = TC_STR("correlation_id");
  tc_str text = field->bytes;
  if (field->number == PB_TrackEvent_correlation_id) {
    TC_BUF_PUT(&walker->text, "tp:#");
    tc_buf_put_uint(&walker->text, field->value);
    tc_walker_flush_text(walker, &key);
  } else if (!rule->table || tc_walker_find(walker, rule->table, field->value, &text)) {
    tc_walker_string(walker, &key, text);
  }
  return true;
}

// Visits what a field such as `name_hash` or `job_name_iid` stands for, under its name without the last word.
static void visit_under_stem(tc_walker *walker, tc_str name, tc_str text) {
  while (name.data[--name.size] != '_') continue;
  tc_walker_string(walker, &name, text);
}

RULE(unhashed_beside) {
  uint32_t name = tc_lookup(walker->trace, (tc_lookup_table)rule->table, 0, field->value);
  if (name) visit_under_stem(walker, rule->field, tc_trace_string(walker->trace, name));
  return false;
}

RULE(string_instead) {
  tc_str text;
  if (!tc_walker_find(walker, rule->table, field->value, &text)) return false;
  visit_under_stem(walker, rule->field, text);
  return true;
}

// Whether a rule must supply the member of a field that the message lacks. Only the first rule to ask does, since
// searching the message again for each repeat of a field would take quadratic time.
static bool must_supply(tc_open_message *message, uint32_t number) {
  if (message->has_been_searched) return false;
  message->has_been_searched = true;
  return !tc_find_field(message->bytes, number).number;
}

RULE(histogram_name) {
  if (must_supply(message, PB_ChromeHistogramSample_name)) string_instead(walker, message, rule, field);
  return false;
}

RULE(deobfuscated_class) {
  tc_text name = tc_lookup_rename(walker->trace, TC_LOOKUP_CLASS, (tc_text){field->bytes, 0});
  tc_walker_string(walker, &rule->field, name.str);
  return true;
}

static tc_str without_suffix(tc_str text, tc_str suffix) {
  return tc_str_ends_with(text, suffix) ? tc_str_first(text, text.size - suffix.size) : text;
}

// "a::Interface::Method_Sym::IPCStableHash" gives "a.Interface".
static void put_interface_tag(tc_buf *out, tc_str method) {
  const tc_str separator = TC_STR("::");
  size_t parts = 1;
  for (tc_str rest = method; tc_str_search(rest, separator) < rest.size; parts++) {
    rest = tc_str_skip(rest, tc_str_search(rest, separator) + separator.size);
  }
  if (parts < 3) tc_buf_put(out, method);
  for (size_t part = 0; part + 2 < parts; part++) {
    size_t size = tc_str_search(method, separator);
    if (part) tc_buf_put_byte(out, '.');
    tc_buf_put(out, tc_str_first(method, size));
    method = tc_str_skip(method, size + separator.size);
  }
}

typedef struct {
  // In the pool: its symbol if the trace has one, and else its own name, or 0.
  uint32_t name;
  uint32_t module;
  uint64_t address;
} code_place;

static code_place read_code(const tc_trace *trace, tc_str code) {
  uint64_t parts[TC_CODE_ADDRESS + 1] = {0};
  tc_cursor cursor = tc_cursor_over(code);
  for (tc_field field; tc_cursor_next(&cursor, &field);) parts[field.number] = field.value;
  uint32_t symbol = tc_lookup(trace, TC_LOOKUP_FUNCTION, (uint32_t)parts[TC_CODE_MODULE], parts[TC_CODE_ADDRESS]);
  return (code_place){symbol ? symbol : (uint32_t)parts[TC_CODE_NAME], (uint32_t)parts[TC_CODE_MODULE],
                      parts[TC_CODE_ADDRESS]};
}

RULE(mojo_method) {
  tc_str code;
  if (!tc_walker_find(walker, PB_InternedData_unsymbolized_source_locations, field->value, &code)) return false;
  code_place place = read_code(walker->trace, code);
  if (place.name) {
    tc_str method = without_suffix(tc_trace_string(walker->trace, place.name), TC_STR("()"));
    tc_walker_string(walker, &TC_STR("mojo_method_name"), without_suffix(method, TC_STR("_Sym::IPCStableHash")));
    if (!must_supply(message, PB_ChromeMojoEventInfo_mojo_interface_tag)) return true;
    put_interface_tag(&walker->text, method);
    tc_walker_flush_text(walker, &TC_STR("mojo_interface_tag"));
    return true;
  }
  open_object(walker, TC_STR("mojo_interface_method"));
  open_object(walker, TC_STR("native_symbol"));
  tc_arg_visit(walker->visitor, &TC_STR("mapping_id"),
               tc_arg_uint(tc_map_get(&walker->trace->module_numbers, place.module, 0)));
  tc_arg_visit(walker->visitor, &TC_STR("rel_pc"), tc_arg_uint(place.address));
  close_object(walker);
  close_object(walker);
  return true;
}

static void visit_frame(tc_walker *walker, code_place place) {
  if (place.name) {
    tc_walker_string(walker, NULL, tc_trace_string(walker->trace, place.name));
    return;
  }
  tc_str file = tc_module_path(walker->trace, place.module);
  while (tc_str_find(file, '/') < file.size) tc_str_split(&file, '/');
  tc_buf_put(&walker->text, file);
  TC_BUF_PUT(&walker->text, "+0x");
  tc_buf_put_hex(&walker->text, place.address);
  tc_walker_flush_text(walker, NULL);
}

void tc_walk_frames(tc_walker *walker, tc_str stored_text) {
  tc_cursor stored = tc_cursor_over(stored_text);
  tc_arg_visit(walker->visitor, &TC_STR("frames"), (tc_arg_value){TC_ARG_ARRAY});
  TC_EACH_FIELD(frame, tc_text_decode(walker->trace, &stored).str) {
    visit_frame(walker, read_code(walker->trace, frame.bytes));
  }
  walker->visitor->close(walker->visitor, TC_ARG_ARRAY);
}

#define FIELD TC_STR_INIT
#define INSIDE(name, ...)                  \
  {                                        \
    FIELD(name), NULL, (const tc_rule[]) { \
      __VA_ARGS__, {                       \
        { 0 }                              \
      }                                    \
    }                                      \
  }
#define UNHASHED(name, table) \
  { FIELD(name), unhashed_beside, NULL, table }
#define FRAME_ARGS(name) INSIDE(name, {FIELD("source_location_iid"), location_instead})

const tc_rule tc_event_rules[] = {
    {FIELD("source_location_iid"), location_beside},
    {FIELD("task_execution"), task_location},
    {FIELD("log_message"), log_message},
    {FIELD("correlation_id"), correlation_id},
    {FIELD("correlation_id_str"), correlation_id},
    {FIELD("correlation_id_str_iid"), correlation_id, NULL, PB_InternedData_correlation_id_str},
    INSIDE("chrome_histogram_sample", {FIELD("name_iid"), histogram_name, NULL, PB_InternedData_histogram_names},
           UNHASHED("name_hash", TC_LOOKUP_HISTOGRAM)),
    INSIDE("chrome_user_event", UNHASHED("action_hash", TC_LOOKUP_USER_EVENT)),
    INSIDE("chrome_hashed_performance_mark", UNHASHED("site_hash", TC_LOOKUP_MARK_SITE),
           UNHASHED("mark_hash", TC_LOOKUP_MARK)),
    INSIDE("chrome_trigger", UNHASHED("name_hash", TC_LOOKUP_STUDY)),
    INSIDE("chrome_memory_pressure_notification", {FIELD("creation_location_iid"), location_instead}),
    INSIDE("begin_impl_frame_args", FRAME_ARGS("current_args"), FRAME_ARGS("last_args")),
    INSIDE("begin_frame_observer_state", FRAME_ARGS("last_begin_frame_args")),
    INSIDE("job_scheduler_job", {FIELD("job_name_iid"), string_instead, NULL, PB_InternedData_android_job_name}),
    INSIDE("chrome_mojo_event_info", {FIELD("mojo_interface_method_iid"), mojo_method}),
    INSIDE("android_view_dump", INSIDE("activity", INSIDE("view", {FIELD("class_name"), deobfuscated_class}))),
    {{0}},
};
