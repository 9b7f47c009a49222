#include "input/kernel/marker_parser.h"

#include "base/numbers.h"
#include "base/words.h"
#include "fields.h"
#include "wire/cursor.h"

// Plain digits, which nearly all markers have, are read in the one pass that finds their end.
TC_INLINE bool take_number(tc_str *rest, int64_t *value) {
  const size_t safe_digits = TC_MIN(rest->size, 9);
  uint32_t sum = 0;
  size_t count = 0;
  for (; count < safe_digits && rest->data[count] - (uint32_t)'0' < 10; count++)
    sum = sum * 10 + rest->data[count] - '0';
  if (!count || (count < rest->size && rest->data[count] != '|')) return tc_str_to_int(tc_str_split(rest, '|'), value);
  *rest = tc_str_skip(*rest, count + 1);
  *value = sum;
  return true;
}

static bool take_name(tc_str *rest, tc_str *name) {
  *name = tc_str_split(rest, '|');
  return name->size;
}

static bool parse_text(tc_str rest, tc_marker *marker) {
  while (rest.size && (rest.data[rest.size - 1] == '\n' || !rest.data[rest.size - 1])) rest.size--;
  if (!rest.size) return false;
  *marker = (tc_marker){.kind = (char)rest.data[0]};
  tc_str_split(&rest, '|');
  if (marker->kind == 'E' && (!rest.size || rest.data[0] == '|')) return true;
  int64_t pid;
  if (!take_number(&rest, &pid) || pid < 0 || pid > UINT32_MAX) return false;
  marker->pid = (int32_t)pid;
  switch (marker->kind) {
    case 'E': return true;
    case 'B': marker->name = rest.size ? rest : TC_STR("[empty slice name]"); return true;
    case 'I': return take_name(&rest, &marker->name);
    case 'C':
    case 'S':
    case 'F': return take_name(&rest, &marker->name) && take_number(&rest, &marker->value);
    case 'G':
      return take_name(&rest, &marker->track) && take_name(&rest, &marker->name) && take_number(&rest, &marker->value);
    case 'N': return take_name(&rest, &marker->track) && take_name(&rest, &marker->name);
    case 'H': {
      tc_str last;
      if (!take_name(&rest, &marker->track) || !take_name(&rest, &last)) return false;
      return tc_str_to_int(rest.size ? tc_str_split(&rest, '|') : last, &marker->value);
    }
    default: return false;
  }
}

// Field numbers, 0 for one that the event lacks.
typedef struct {
  uint8_t pid, name, type, begins, value;
} vendor_layout;

static vendor_layout layout_of(uint32_t number) {
#define F(vendor, field) PB_##vendor##FtraceEvent_##field
#define TYPED(vendor, name, type) F(vendor, pid), F(vendor, name), F(vendor, type), 0, F(vendor, value)
  switch (number) {
    // NOLINTBEGIN(bugprone-branch-clone): some of the layouts happen to be equal
    case PB_FtraceEvent_dpu_tracing_mark_write: return (vendor_layout){TYPED(DpuTracingMarkWrite, name, type)};
    case PB_FtraceEvent_g2d_tracing_mark_write: return (vendor_layout){TYPED(G2dTracingMarkWrite, name, type)};
    case PB_FtraceEvent_mali_tracing_mark_write: return (vendor_layout){TYPED(MaliTracingMarkWrite, name, type)};
    case PB_FtraceEvent_lwis_tracing_mark_write: return (vendor_layout){TYPED(LwisTracingMarkWrite, func_name, type)};
    case PB_FtraceEvent_panel_write_generic: return (vendor_layout){TYPED(PanelWriteGeneric, name, type)};
    case PB_FtraceEvent_samsung_tracing_mark_write:
      return (vendor_layout){TYPED(SamsungTracingMarkWrite, trace_name, trace_type)};
    case PB_FtraceEvent_zero: return (vendor_layout){TYPED(Zero, name, flag)};
    case PB_FtraceEvent_sde_tracing_mark_write:
      return (vendor_layout){F(SdeTracingMarkWrite, pid), F(SdeTracingMarkWrite, trace_name),
                             F(SdeTracingMarkWrite, trace_type), F(SdeTracingMarkWrite, trace_begin),
                             F(SdeTracingMarkWrite, value)};
    case PB_FtraceEvent_tracing_mark_write:
      return (vendor_layout){F(TracingMarkWrite, pid), F(TracingMarkWrite, trace_name), 0,
                             F(TracingMarkWrite, trace_begin), 0};
    // NOLINTEND(bugprone-branch-clone)
    default: return (vendor_layout){0};
  }
}

static bool is_vendor_kind(uint64_t kind) { return kind == 'B' || kind == 'E' || kind == 'C' || kind == 'I'; }

TC_NOINLINE static bool parse_vendor(const tc_kernel_event *event, vendor_layout layout, tc_marker *marker) {
  uint64_t type = 0, begins = 0;
  bool has_type = false;
  *marker = (tc_marker){0};
  tc_cursor cursor = tc_cursor_over(event->payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == layout.pid) marker->pid = (int32_t)field.value;
    if (field.number == layout.name) marker->name = field.bytes;
    if (field.number == layout.value) marker->value = (int64_t)field.value;
    if (field.number == layout.begins) begins = field.value ? 'B' : 'E';
    if (field.number == layout.type) type = field.value;
    has_type |= field.number == layout.type;
  }
  uint64_t kind = has_type ? type : begins;
  if (event->number == PB_FtraceEvent_zero) kind = kind & 1 ? 'B' : kind & 2 ? 'E' : kind & 4 ? 'C' : 0;
  marker->kind = (char)(kind & 0x7f);
  // This driver writes the tid where the pid belongs.
  if (event->number == PB_FtraceEvent_dpu_tracing_mark_write && kind != 'C') marker->pid = 0;
  return is_vendor_kind(kind);
}

// A recorder that does not know a driver's event writes it as a generic one, whose fields have names.
TC_NOINLINE static bool parse_generic(tc_str payload, tc_marker *marker) {
  tc_str event_name = tc_find_field(payload, PB_GenericFtraceEvent_event_name).bytes;
  if (!tc_str_ends_with(event_name, TC_STR("tracing_mark_write"))) return false;
  uint64_t kind = 0;
  *marker = (tc_marker){0};
  TC_EACH_FIELD(field, payload) {
    if (field.number != PB_GenericFtraceEvent_field) continue;
    tc_str key = tc_find_field(field.bytes, PB_GenericFtraceEvent_Field_name).bytes;
    tc_take_prefix(&key, TC_STR("trace_"));
    uint64_t number = tc_find_field(field.bytes, PB_GenericFtraceEvent_Field_int_value).value |
                      tc_find_field(field.bytes, PB_GenericFtraceEvent_Field_uint_value).value;
    if (tc_str_equals(key, TC_STR("type"))) kind = number;
    if (tc_str_equals(key, TC_STR("pid"))) marker->pid = (int32_t)number;
    if (tc_str_equals(key, TC_STR("value"))) marker->value = (int64_t)number;
    if (tc_str_equals(key, TC_STR("name")))
      marker->name = tc_find_field(field.bytes, PB_GenericFtraceEvent_Field_str_value).bytes;
  }
  marker->kind = (char)(kind & 0x7f);
  return is_vendor_kind(kind);
}

// tc_find_field, inlined: the call was 4% of an Android trace's time.
TC_INLINE tc_str printed_text(tc_str print) {
  tc_str text = {0};
  tc_cursor cursor = tc_cursor_over(print);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_PrintFtraceEvent_buf) text = field.bytes;
  }
  return text;
}

bool tc_marker_parse(const tc_kernel_event *event, tc_marker *marker) {
  if (event->number == PB_FtraceEvent_print) return parse_text(printed_text(event->payload), marker);
  if (event->number == PB_FtraceEvent_generic) return parse_generic(event->payload, marker);
  vendor_layout layout = layout_of(event->number);
  return layout.name && parse_vendor(event, layout, marker);
}

tc_str tc_driver_marker_text(tc_buf *room, const tc_kernel_event *event) {
  // The kernel prints these three as tracing_mark_write, in a layout that viewers know.
  bool is_readable = event->number == PB_FtraceEvent_tracing_mark_write ||
                     event->number == PB_FtraceEvent_dpu_tracing_mark_write ||
                     event->number == PB_FtraceEvent_g2d_tracing_mark_write;
  tc_marker marker;
  room->size = 0;
  if (is_readable || !tc_marker_parse(event, &marker)) return tc_buf_view(room);
  tc_buf_put_byte(room, (uint8_t)marker.kind);
  tc_buf_put_byte(room, '|');
  tc_buf_put_int(room, marker.pid);
  if (marker.kind != 'E') {
    tc_buf_put_byte(room, '|');
    tc_buf_put(room, marker.name);
  }
  if (marker.kind == 'C') {
    tc_buf_put_byte(room, '|');
    tc_buf_put_int(room, marker.value);
  }
  return tc_buf_view(room);
}

bool tc_marker_is_global(const tc_marker *marker) {
  if (marker->kind == 'N') return tc_str_equals(marker->track, TC_STR("DeviceStateChanged"));
  return marker->kind == 'C' && (tc_str_equals(marker->name, TC_STR("ScreenState")) ||
                                 tc_str_starts_with(marker->name, TC_STR("battery_stats.")));
}
