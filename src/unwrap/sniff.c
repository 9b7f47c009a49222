#include "unwrap/sniff.h"

#include "fields.h"
#include "wire/cursor.h"

const char *tc_format_name(tc_format format) {
  static const char *const NAMES[] = {
      [TC_FORMAT_UNKNOWN] = "unknown",   [TC_FORMAT_PERFETTO] = "perfetto", [TC_FORMAT_JSON] = "json",
      [TC_FORMAT_SYSTRACE] = "systrace", [TC_FORMAT_GZIP] = "gzip",         [TC_FORMAT_ZSTD] = "zstd",
      [TC_FORMAT_ZIP] = "zip",           [TC_FORMAT_CTRACE] = "ctrace",
  };
  return NAMES[format];
}

// A trace that starts with a newline and a printable length could pass for text, but not for long.
static bool is_text(tc_str start) {
  start = tc_str_first(start, 1024);
  for (size_t at = 0; at < start.size; at++) {
    if (start.data[at] < ' ' && (start.data[at] < '\t' || start.data[at] > '\r')) return false;
  }
  return true;
}

static bool starts_with_packet(tc_str start) {
  tc_cursor cursor = tc_cursor_over(start);
  for (tc_field field; tc_cursor_next_cold(&cursor, &field);) {
    if (field.number == PB_Trace_packet) return field.type == TC_WIRE_BYTES;
  }
  return !tc_cursor_is_done(&cursor) && *cursor.at == (PB_Trace_packet << 3 | TC_WIRE_BYTES);
}

tc_format tc_sniff(tc_str start) {
  if (tc_str_starts_with(start, TC_STR("\x1f\x8b"))) return TC_FORMAT_GZIP;
  if (tc_str_starts_with(start, TC_STR("\x28\xb5\x2f\xfd"))) return TC_FORMAT_ZSTD;
  if (tc_str_starts_with(start, TC_STR("PK\x03\x04"))) return TC_FORMAT_ZIP;
  return !is_text(start) && starts_with_packet(start) ? TC_FORMAT_PERFETTO : TC_FORMAT_UNKNOWN;
}
