// The typed args that stand for something else: interned locations and strings, hashes, and addresses of code.
#include "base/json_text.h"
#include "fields.h"
#include "input/perfetto/lookups.h"
#include "input/track_event/args/layout.h"
#include "input/track_event/args/printer.h"

typedef struct {
  tc_str file, function, line;
} location_keys;

static const location_keys USUAL_KEYS = {TC_STR_INIT("file_name"), TC_STR_INIT("function_name"),
                                         TC_STR_INIT("line_number")};
static const location_keys TASK_KEYS = {TC_STR_INIT("src_file"), TC_STR_INIT("src_func"), TC_STR_INIT("src_line")};

static void put_path(tc_buf *out, tc_str path) {
  tc_buf_put_byte(out, '"');
  if (tc_json_plain_length(path) == path.size) {
    tc_buf_put(out, path);
  } else {
    for (size_t size; (size = tc_str_find(path, '\\')) < path.size; path = tc_str_skip(path, size + 1)) {
      tc_json_put_escaped(out, tc_str_first(path, size));
      tc_buf_put_byte(out, '/');
    }
    tc_json_put_escaped(out, path);
  }
  tc_buf_put_byte(out, '"');
}

// False if the location is unknown.
static bool put_location(tc_args_printer *printer, tc_object *object, uint64_t iid, const location_keys *keys,
                         bool needs_line) {
  tc_str location, file = {0}, function = {0};
  if (!tc_args_find(printer, PB_InternedData_source_locations, iid, &location)) return false;
  uint32_t line = 0;
  tc_cursor cursor = tc_cursor_over(location);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_SourceLocation_file_name) file = field.bytes;
    if (field.number == PB_SourceLocation_function_name) function = field.bytes;
    if (field.number != PB_SourceLocation_line_number) continue;
    line = (uint32_t)field.value;
    needs_line = true;
  }
  tc_object_key(printer, object, keys->file);
  put_path(printer->out, file);
  tc_object_put_string(printer, object, keys->function, function);
  if (!needs_line) return true;
  tc_object_key(printer, object, keys->line);
  tc_args_put_unsigned(printer, line);
  return true;
}

// All rules have this signature, and few use all of it.
#define RULE(name)                                                                                           \
  static bool name(tc_args_printer *printer, tc_object *object, __attribute__((unused)) const tc_rule *rule, \
                   const tc_field *field, __attribute__((unused)) tc_str message)

RULE(location_beside) {
  put_location(printer, object, field->value, &USUAL_KEYS, true);
  return false;
}

RULE(location_instead) { return put_location(printer, object, field->value, &USUAL_KEYS, false); }

RULE(task_location) {
  tc_field iid = tc_find_field(field->bytes, PB_TaskExecution_posted_from_iid);
  if (iid.number) put_location(printer, object, iid.value, &TASK_KEYS, true);
  return true;
}

RULE(log_message) {
  tc_field location = tc_find_field(field->bytes, PB_LogMessage_source_location_iid);
  tc_field priority = tc_find_field(field->bytes, PB_LogMessage_prio);
  tc_str body;
  if (!tc_args_find(printer, PB_InternedData_log_message_body,
                    tc_find_field(field->bytes, PB_LogMessage_body_iid).value, &body)) {
    return true;
  }
  tc_object_key(printer, object, TC_STR("track_event"));
  tc_object outer = tc_object_open(printer);
  tc_object_key(printer, &outer, TC_STR("log_message"));
  tc_object inner = tc_object_open(printer);
  tc_object_put_string(printer, &inner, TC_STR("message"), body);
  if (location.number) put_location(printer, &inner, location.value, &USUAL_KEYS, true);
  tc_object_close(printer, &inner);
  if (priority.number) {
    tc_object_key(printer, &outer, TC_STR("priority"));
    tc_buf_put_int(printer->out, (int32_t)priority.value);
  }
  tc_object_close(printer, &outer);
  return true;
}

RULE(correlation_id) {
  tc_str text = field->bytes;
  if (rule->table && !tc_args_find(printer, rule->table, field->value, &text)) return true;
  tc_object_key(printer, object, TC_STR("correlation_id"));
  if (field->number != PB_TrackEvent_correlation_id) {
    tc_json_put_string(printer->out, text);
    return true;
  }
  TC_BUF_PUT(printer->out, "\"tp:#");
  tc_buf_put_uint(printer->out, field->value);
  tc_buf_put_byte(printer->out, '"');
  return true;
}

// The key that a field such as `name_hash` or `job_name_iid` stands for.
static tc_str stem_of(tc_str name) {
  while (name.data[--name.size] != '_') continue;
  return name;
}

RULE(unhashed_beside) {
  uint32_t name = tc_lookup(printer->trace, (tc_lookup_table)rule->table, 0, field->value);
  if (name) tc_object_put_string(printer, object, stem_of(rule->field), tc_trace_string(printer->trace, name));
  return false;
}

RULE(string_instead) {
  tc_str text;
  if (!tc_args_find(printer, rule->table, field->value, &text)) return false;
  tc_object_put_string(printer, object, stem_of(rule->field), text);
  return true;
}

// Whether the object has, or will have, the member of that field. A second search of one message could only repeat the
// first, at quadratic cost.
static bool is_known(tc_object *object, tc_str message, uint32_t number) {
  bool is_repeat = object->has_been_searched;
  object->has_been_searched = true;
  return is_repeat || tc_find_field(message, number).number;
}

RULE(histogram_name) {
  if (!is_known(object, message, PB_ChromeHistogramSample_name)) string_instead(printer, object, rule, field, message);
  return false;
}

RULE(deobfuscated_class) {
  tc_text name = tc_lookup_rename(printer->trace, TC_LOOKUP_CLASS, (tc_text){field->bytes, 0});
  tc_object_put_string(printer, object, rule->field, name.str);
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
  tc_buf_put_byte(out, '"');
  if (parts < 3) tc_json_put_escaped(out, method);
  for (size_t part = 0; part + 2 < parts; part++) {
    size_t size = tc_str_search(method, separator);
    if (part) tc_buf_put_byte(out, '.');
    tc_json_put_escaped(out, tc_str_first(method, size));
    method = tc_str_skip(method, size + separator.size);
  }
  tc_buf_put_byte(out, '"');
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
  if (!tc_args_find(printer, PB_InternedData_unsymbolized_source_locations, field->value, &code)) return false;
  code_place place = read_code(printer->trace, code);
  if (place.name) {
    tc_str method = without_suffix(tc_trace_string(printer->trace, place.name), TC_STR("()"));
    tc_object_put_string(printer, object, TC_STR("mojo_method_name"),
                         without_suffix(method, TC_STR("_Sym::IPCStableHash")));
    if (is_known(object, message, PB_ChromeMojoEventInfo_mojo_interface_tag)) return true;
    tc_object_key(printer, object, TC_STR("mojo_interface_tag"));
    put_interface_tag(printer->out, method);
    return true;
  }
  tc_object_key(printer, object, TC_STR("mojo_interface_method"));
  TC_BUF_PUT(printer->out, "{\"native_symbol\":{\"mapping_id\":");
  tc_args_put_unsigned(printer, tc_map_get(&printer->trace->module_numbers, place.module, 0));
  TC_BUF_PUT(printer->out, ",\"rel_pc\":");
  tc_args_put_unsigned(printer, place.address);
  TC_BUF_PUT(printer->out, "}}");
  return true;
}

static void put_frame(tc_args_printer *printer, code_place place) {
  if (place.name) {
    tc_json_put_string(printer->out, tc_trace_string(printer->trace, place.name));
    return;
  }
  tc_str file = tc_module_path(printer->trace, place.module);
  while (tc_str_find(file, '/') < file.size) tc_str_split(&file, '/');
  tc_buf_put_byte(printer->out, '"');
  tc_json_put_escaped(printer->out, file);
  TC_BUF_PUT(printer->out, "+0x");
  tc_buf_put_hex(printer->out, place.address);
  tc_buf_put_byte(printer->out, '"');
}

void tc_args_put_frames(tc_args_printer *printer, tc_object *object, tc_str stored_text) {
  tc_cursor stored = tc_cursor_over(stored_text);
  tc_object_key(printer, object, TC_STR("frames"));
  tc_buf_put_byte(printer->out, '[');
  bool is_first = true;
  TC_EACH_FIELD(frame, tc_text_decode(printer->trace, &stored).str) {
    if (!is_first) tc_buf_put_byte(printer->out, ',');
    put_frame(printer, read_code(printer->trace, frame.bytes));
    is_first = false;
  }
  tc_buf_put_byte(printer->out, ']');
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
