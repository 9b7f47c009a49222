#include "input/track_event/args/gatherer.h"

#include <stdlib.h>

#include "base/limits.h"
#include "fields.h"
#include "input/perfetto/lookups.h"
#include "input/track_event/args/layout.h"

enum { FIRST_EXTENSION = 1000 };
enum { TYPE_UNCHECKED, TYPE_PLAIN, TYPE_MAY_HOLD_IDS };

tc_args_gatherer tc_args_gatherer_make(tc_trace *trace) {
  tc_buf empty = tc_buf_make(trace->ctx);
  return (tc_args_gatherer){.trace = trace, .references = empty, .fields = empty, .scratch = empty};
}

static void put_reference(tc_args_gatherer *args, uint32_t table, uint64_t iid, tc_text text) {
  uint8_t *at = tc_buf_reserve(&args->references, 1 + TC_MAX_VARINT_BYTES + tc_text_room(text));
  if (!at) return;
  *at = (uint8_t)table;
  tc_buf_commit(&args->references, tc_text_encode(tc_encode_varint(at + 1, iid), text));
}

// Keeps only what args show of a SourceLocation, so that walking it for each event costs no more than showing it.
static tc_text location_text(tc_args_gatherer *args, tc_interned *entry) {
  if (TC_LIKELY(entry->memo)) return tc_trace_pooled(args->trace, entry->memo);
  tc_str file = tc_find_field(entry->content, PB_SourceLocation_file_name).bytes;
  tc_str function = tc_find_field(entry->content, PB_SourceLocation_function_name).bytes;
  tc_field line = tc_find_field(entry->content, PB_SourceLocation_line_number);
  tc_buf *kept = &args->scratch;
  kept->size = 0;
  tc_put_tag(kept, PB_SourceLocation_file_name, TC_WIRE_BYTES);
  tc_put_varint(kept, file.size);
  // Paths from Windows get forward slashes.
  for (size_t at = 0; at < file.size; at++) tc_buf_put_byte(kept, file.data[at] == '\\' ? '/' : file.data[at]);
  tc_put_bytes_field(kept, PB_SourceLocation_function_name, function);
  if (line.number) tc_put_varint_field(kept, line.number, line.value);
  tc_text text = tc_trace_text(args->trace, tc_buf_view(kept));
  entry->memo = text.id;
  return text;
}

static void refer(tc_args_gatherer *args, uint32_t table, uint64_t iid) {
  tc_interned *entry = tc_sequence_find(args->sequence, table, iid);
  if (!entry) return;
  bool is_location = table == PB_InternedData_source_locations;
  put_reference(args, table, iid, is_location ? location_text(args, entry) : tc_interned_text(args->trace, entry));
}

static void refer_by_field(tc_args_gatherer *args, uint32_t table, tc_str message, uint32_t number) {
  tc_field iid = tc_find_field(message, number);
  if (iid.number) refer(args, table, iid.value);
}

// Keeps what a field of DebugAnnotation refers to, if it is an iid.
TC_INLINE void refer_from_annotation(tc_args_gatherer *args, const tc_field *field) {
  if (field->number == PB_DebugAnnotation_name_iid) {
    refer(args, PB_InternedData_debug_annotation_names, field->value);
  } else if (field->number == PB_DebugAnnotation_string_value_iid) {
    refer(args, PB_InternedData_debug_annotation_string_values, field->value);
  } else if (field->number == PB_DebugAnnotation_proto_type_name_iid) {
    refer(args, PB_InternedData_debug_annotation_value_type_names, field->value);
  }
}

// The type of this message may be known only at the end of the trace, so this keeps whatever it could refer to.
static void guess_references(tc_args_gatherer *args, tc_str message, unsigned depth) {
  TC_EACH_FIELD(field, message) {
    if (field.bytes.size && depth < TC_MAX_NESTING) guess_references(args, field.bytes, depth + 1);
    if (field.type != TC_WIRE_VARINT) continue;
    refer_from_annotation(args, &field);
    if (field.number == PB_BeginFrameArgs_source_location_iid)
      refer(args, PB_InternedData_source_locations, field.value);
  }
}

static void scan_annotation(tc_args_gatherer *args, tc_str annotation, unsigned depth) {
  tc_cursor cursor = tc_cursor_over(annotation);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    refer_from_annotation(args, &field);
    if (field.number == PB_DebugAnnotation_proto_value) guess_references(args, field.bytes, depth);
    bool is_nested = field.number == PB_DebugAnnotation_dict_entries || field.number == PB_DebugAnnotation_array_values;
    if (is_nested && depth < TC_MAX_NESTING) scan_annotation(args, field.bytes, depth + 1);
  }
}

// Whether a message can hold an annotation, and so an iid. A type of the trace's own could gain one by a later
// descriptor, so only built-in types are ruled out.
static bool may_hold_ids(tc_schema_type *type) {
  if (type->mark == TYPE_UNCHECKED) {
    // A type that holds itself meets this mark, and is scanned to be safe.
    type->mark = TYPE_MAY_HOLD_IDS;
    bool holds = !type->is_builtin || tc_str_equals(type->name, TC_STR("perfetto.protos.DebugAnnotation"));
    for (uint32_t index = 0; index < type->fields.count && !holds; index++) {
      const tc_schema_field *field = type->fields.items[index];
      holds = field->type == TC_TYPE_MESSAGE && (!field->target || may_hold_ids(field->target));
    }
    type->mark = holds ? TYPE_MAY_HOLD_IDS : TYPE_PLAIN;
  }
  return type->mark == TYPE_MAY_HOLD_IDS;
}

static void scan_extension(tc_args_gatherer *args, const tc_field *field) {
  if (!args->event_type) {
    if (!tc_trace_need_event_schema(args->trace)) return;
    args->event_type = tc_schema_find_type(args->trace->event_schema, TC_STR("perfetto.protos.TrackEvent"));
  }
  const tc_schema_field *known = tc_schema_find_field(args->trace->event_schema, args->event_type, field->number);
  if (!known || (known->type == TC_TYPE_MESSAGE && (!known->target || may_hold_ids(known->target)))) {
    guess_references(args, field->bytes, 0);
  }
}

static tc_str string_of(const tc_sequence *sequence, uint32_t table, uint64_t iid) {
  const tc_interned *entry = tc_sequence_find(sequence, table, iid);
  return entry ? entry->text : TC_STR("");
}

// 0 if the mapping is unknown.
static uint32_t module_of(tc_args_gatherer *args, uint64_t mapping_iid) {
  tc_interned *mapping = tc_sequence_find(args->sequence, PB_InternedData_mappings, mapping_iid);
  if (!mapping) return 0;
  if (mapping->memo) return mapping->memo;
  tc_buf path = tc_buf_make(args->trace->ctx);
  TC_EACH_FIELD(field, mapping->content) {
    if (field.number != PB_Mapping_path_string_ids) continue;
    tc_values ids = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t id; tc_values_next(&ids, &id) && path.size < TC_MAX_TYPE_NAME_BYTES;) {
      tc_str part = string_of(args->sequence, PB_InternedData_mapping_paths, id);
      if (path.size || !tc_str_starts_with(part, TC_STR("/"))) tc_buf_put_byte(&path, '/');
      tc_buf_put(&path, part);
    }
  }
  uint64_t build_id = tc_find_field(mapping->content, PB_Mapping_build_id).value;
  mapping->memo =
      tc_module_of(args->trace, tc_buf_view(&path), string_of(args->sequence, PB_InternedData_build_ids, build_id));
  tc_buf_free(&path);
  return mapping->memo;
}

static void refer_to_code(tc_args_gatherer *args, uint64_t iid) {
  tc_interned *location = tc_sequence_find(args->sequence, PB_InternedData_unsymbolized_source_locations, iid);
  if (!location) return;
  uint32_t module = module_of(args, tc_find_field(location->content, PB_UnsymbolizedSourceLocation_mapping_id).value);
  if (!module) return;
  TC_VEC_PUSH(args->trace->ctx, &args->used_modules, module);
  tc_text text = tc_trace_pooled(args->trace, location->memo);
  if (!location->memo) {
    args->scratch.size = 0;
    tc_put_varint_field(&args->scratch, TC_CODE_MODULE, module);
    tc_put_varint_field(&args->scratch, TC_CODE_ADDRESS,
                        tc_find_field(location->content, PB_UnsymbolizedSourceLocation_rel_pc).value);
    text = tc_trace_text(args->trace, tc_buf_view(&args->scratch));
    location->memo = text.id;
  }
  put_reference(args, PB_InternedData_unsymbolized_source_locations, iid, text);
}

// Whether it is a field of TrackEvent that holds args but no interned id.
static bool is_plain_arg(uint32_t number) {
#define BIT(name) ((uint64_t)1 << PB_TrackEvent_##name)
  const uint64_t plain = BIT(cc_scheduler_state) | BIT(chrome_user_event) | BIT(chrome_keyed_service) |
                         BIT(chrome_legacy_ipc) | BIT(chrome_latency_info) | BIT(chrome_frame_reporter) |
                         BIT(source_location) | BIT(chrome_message_pump) | BIT(chrome_application_state_info) |
                         BIT(chrome_renderer_scheduler_state) | BIT(chrome_window_handle_event_info) |
                         BIT(chrome_content_settings_event_info) | BIT(chrome_active_processes) | BIT(screenshot) |
                         BIT(correlation_id) | BIT(correlation_id_str);
  return number < 64 && plain >> number & 1;
}

void tc_args_gather(tc_args_gatherer *args, const tc_field *field, tc_str whole) {
  switch (field->number) {
    case PB_TrackEvent_debug_annotations: scan_annotation(args, field->bytes, 0); break;
    case PB_TrackEvent_source_location_iid: refer(args, PB_InternedData_source_locations, field->value); break;
    case PB_TrackEvent_correlation_id_str_iid: refer(args, PB_InternedData_correlation_id_str, field->value); break;
    case PB_TrackEvent_task_execution:
      refer_by_field(args, PB_InternedData_source_locations, field->bytes, PB_TaskExecution_posted_from_iid);
      break;
    case PB_TrackEvent_log_message:
      refer_by_field(args, PB_InternedData_log_message_body, field->bytes, PB_LogMessage_body_iid);
      refer_by_field(args, PB_InternedData_source_locations, field->bytes, PB_LogMessage_source_location_iid);
      break;
    case PB_TrackEvent_chrome_histogram_sample:
      refer_by_field(args, PB_InternedData_histogram_names, field->bytes, PB_ChromeHistogramSample_name_iid);
      break;
    case PB_TrackEvent_chrome_memory_pressure_notification:
      refer_by_field(args, PB_InternedData_source_locations, field->bytes,
                     PB_ChromeMemoryPressureNotification_creation_location_iid);
      break;
    case PB_TrackEvent_job_scheduler_job:
      refer_by_field(args, PB_InternedData_android_job_name, field->bytes, PB_AndroidJobSchedulerJob_job_name_iid);
      break;
    case PB_TrackEvent_chrome_mojo_event_info: {
      tc_field iid = tc_find_field(field->bytes, PB_ChromeMojoEventInfo_mojo_interface_method_iid);
      if (iid.number) refer_to_code(args, iid.value);
      break;
    }
    default:
      if (field->number >= FIRST_EXTENSION) {
        scan_extension(args, field);
      } else if (!is_plain_arg(field->number)) {
        return;
      }
  }
  tc_buf_put(&args->fields, whole);
}

static bool put_frame(tc_args_gatherer *args, tc_buf *frames, uint64_t frame_iid) {
  const tc_interned *frame = tc_sequence_find(args->sequence, PB_InternedData_frames, frame_iid);
  if (!frame) return false;
  uint64_t name_iid = tc_find_field(frame->content, PB_Frame_function_name_id).value;
  tc_buf *code = &args->scratch;
  code->size = 0;
  tc_put_varint_field(
      code, TC_CODE_NAME,
      tc_trace_intern(args->trace, string_of(args->sequence, PB_InternedData_function_names, name_iid)));
  uint32_t module = module_of(args, tc_find_field(frame->content, PB_Frame_mapping_id).value);
  if (module) TC_VEC_PUSH(args->trace->ctx, &args->used_modules, module);
  tc_put_varint_field(code, TC_CODE_MODULE, module);
  tc_put_varint_field(code, TC_CODE_ADDRESS, tc_find_field(frame->content, PB_Frame_rel_pc).value);
  tc_put_bytes_field(frames, TC_FRAME_FIELD, tc_buf_view(code));
  return true;
}

static bool put_frames(tc_args_gatherer *args, tc_buf *frames, tc_str callstack) {
  tc_ctx *ctx = args->trace->ctx;
  TC_VEC(uint64_t) root_first = {0};
  TC_EACH_FIELD(field, callstack) {
    tc_values ids = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t id; field.number == PB_Callstack_frame_ids && tc_values_next(&ids, &id);)
      TC_VEC_PUSH(ctx, &root_first, id);
  }
  bool is_whole = true;
  while (root_first.count && is_whole) is_whole = put_frame(args, frames, root_first.items[--root_first.count]);
  TC_VEC_FREE(ctx, &root_first);
  return is_whole;
}

bool tc_args_gather_callstack(tc_args_gatherer *args, uint64_t callstack_iid) {
  tc_interned *callstack = tc_sequence_find(args->sequence, PB_InternedData_callstacks, callstack_iid);
  if (!callstack) return false;
  tc_buf frames = tc_buf_make(args->trace->ctx);
  bool is_whole = callstack->memo || put_frames(args, &frames, callstack->content);
  if (is_whole) {
    tc_text text = callstack->memo ? tc_trace_pooled(args->trace, callstack->memo)
                                   : tc_trace_text(args->trace, tc_buf_view(&frames));
    callstack->memo = text.id;
    args->scratch.size = 0;
    uint8_t *at = tc_buf_reserve(&args->scratch, tc_text_room(text));
    if (at) tc_put_bytes_field(&args->fields, TC_ARGS_FRAMES_FIELD, tc_str_between(at, tc_text_encode(at, text)));
  }
  tc_buf_free(&frames);
  return is_whole;
}

void tc_args_note_modules(tc_args_gatherer *args, int64_t ts_ns) {
  tc_ctx *ctx = args->trace->ctx;
  // Backwards, since frames are gathered from the leaf and numbered from the root.
  while (args->used_modules.count) {
    tc_module_use use = {ts_ns, args->first_uses.count, args->used_modules.items[--args->used_modules.count]};
    uint32_t *number = tc_map_entry(ctx, &args->use_by_module, use.module, 0);
    if (!number || (!*number && !TC_VEC_PUSH(ctx, &args->first_uses, use))) return;
    if (!*number) *number = args->first_uses.count;
    tc_module_use *first = &args->first_uses.items[*number - 1];
    first->ts_ns = TC_MIN(first->ts_ns, ts_ns);
  }
}

static int compare_uses(const void *left, const void *right) {
  const tc_module_use *a = left, *b = right;
  if (a->ts_ns != b->ts_ns) return a->ts_ns < b->ts_ns ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

void tc_args_number_modules(tc_args_gatherer *args) {
  if (args->first_uses.count)
    qsort(args->first_uses.items, args->first_uses.count, sizeof(tc_module_use), compare_uses);
  for (uint32_t number = 0; number < args->first_uses.count; number++) {
    tc_map_set(args->trace->ctx, &args->trace->module_numbers, args->first_uses.items[number].module, 0, number);
  }
}
