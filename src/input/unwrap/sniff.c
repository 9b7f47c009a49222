#include "input/unwrap/sniff.h"

#include <zstd.h>

#include "base/words.h"
#include "fields.h"
#include "wire/cursor.h"

enum { PACKET_TAG = PB_Trace_packet << 3 | TC_WIRE_BYTES, MAX_EVENT_PREFIX_BYTES = 256 };

static const char DIGITS[] = "0123456789";

const char *tc_format_name(tc_format format) {
  static const char *const NAMES[] = {
      [TC_FORMAT_UNKNOWN] = "unknown",   [TC_FORMAT_PERFETTO] = "perfetto", [TC_FORMAT_JSON] = "json",
      [TC_FORMAT_SYSTRACE] = "systrace", [TC_FORMAT_GZIP] = "gzip",         [TC_FORMAT_ZSTD] = "zstd",
      [TC_FORMAT_ZIP] = "zip",           [TC_FORMAT_CTRACE] = "ctrace",     [TC_FORMAT_CR_TEXT] = "CR text",
      [TC_FORMAT_TAR] = "tar",
  };
  return NAMES[format];
}

static bool contains(tc_str text, const char *word) { return tc_contains(text, tc_str_of(word)); }
static bool take(tc_str *text, const char *prefix) { return tc_take_prefix(text, tc_str_of(prefix)); }

// Takes a run of the bytes in `set`, and returns whether there was one.
static bool take_all(tc_str *text, const char *set) {
  size_t count = 0;
  while (count < text->size && text->data[count] && strchr(set, text->data[count])) count++;
  *text = tc_str_skip(*text, count);
  return count > 0;
}

static tc_str without_lead(tc_str text) {
  take(&text, "\xef\xbb\xbf");
  return tc_trim_start(text);
}

// A trace that starts with a newline and a printable length could pass for text, but not for long.
static bool is_text(tc_str start) {
  start = tc_str_first(start, 1024);
  for (size_t at = 0; at < start.size; at++) {
    if (start.data[at] < ' ' && (start.data[at] < '\t' || start.data[at] > '\r')) return false;
  }
  return true;
}

static bool is_packet(const tc_field *field) {
  tc_cursor cursor = tc_cursor_over(field->bytes);
  for (tc_field inner; tc_cursor_next_cold(&cursor, &inner);) continue;
  return field->number == PB_Trace_packet && field->type == TC_WIRE_BYTES && tc_cursor_is_done(&cursor);
}

static bool is_surely_perfetto(tc_str start) {
  tc_cursor cursor = tc_cursor_over(start);
  bool has_content = false;
  for (tc_field field; tc_cursor_next_cold(&cursor, &field) && is_packet(&field);) {
    if (tc_cursor_is_done(&cursor)) return true;
    has_content |= field.bytes.size > 0;
  }
  if (has_content) return !is_text(start);
  // The first packet may be longer than what is in view.
  tc_cursor first = tc_cursor_over(start);
  uint64_t tag, size;
  return start.size == TC_SNIFF_BYTES && tc_cursor_varint(&first, &tag) && tag == PACKET_TAG &&
         tc_cursor_varint(&first, &size) && size > tc_cursor_left(&first);
}

static bool may_be_perfetto(tc_str start) {
  if (is_text(start)) return false;
  tc_cursor cursor = tc_cursor_over(start);
  for (tc_field field; tc_cursor_next_cold(&cursor, &field);) {
    if (field.number == PB_Trace_packet) return field.type == TC_WIRE_BYTES;
  }
  return !tc_cursor_is_done(&cursor) && *cursor.at == PACKET_TAG;
}

// The second token tells JSON from a log whose lines start with "[".
static bool is_json(tc_str start) {
  tc_str text = without_lead(start);
  bool is_list = take(&text, "[");
  take_all(&text, ", \t\r\n");
  return take(&text, "{") || (is_list && (!text.size || take(&text, "]")));
}

// A list of events that does not start as it should.
static bool is_damaged_json(tc_str start) {
  tc_str text = without_lead(start);
  return take_all(&text, "[,") && contains(text, "\"ph\"");
}

static bool is_html(tc_str start) {
  static const char *const OPENINGS[] = {"<!doctype html", "<html", "<head", "<!--", "<script"};
  for (size_t index = 0; index < TC_COUNT_OF(OPENINGS); index++) {
    if (tc_starts_with_any_case(without_lead(start), tc_str_of(OPENINGS[index]))) return true;
  }
  return false;
}

// What follows the dash after the task's name: PID (TGID) [CPU] FLAGS TIME:
static bool is_event_after_task(tc_str text) {
  if (!take_all(&text, DIGITS)) return false;
  take_all(&text, " \t");
  if (take(&text, "(")) take_all(&text, " -0123456789)");
  if (!take(&text, "[") || !take_all(&text, DIGITS) || !take(&text, "]")) return false;
  for (int word = 0; word < 2; word++) {
    take_all(&text, " \t");
    tc_str time = text;
    if (take_all(&time, "0123456789.") && take(&time, ":")) return true;
    tc_str_split(&text, ' ');
  }
  return false;
}

static bool is_systrace_line(tc_str line) {
  if (take(&line, "# tracer:")) return true;
  tc_str header = line;
  bool starts_as_header =
      take(&header, "TRACE:") || take(&header, "PROCESS DUMP") || (take(&header, "cpus=") && take_all(&header, DIGITS));
  if (starts_as_header && !tc_trim_start(header).size) return true;
  for (tc_str rest = tc_str_first(line, MAX_EVENT_PREFIX_BYTES); rest.size;) {
    tc_str_split(&rest, '-');
    if (is_event_after_task(rest)) return true;
  }
  return false;
}

static bool is_ftrace_text(tc_str start) {
  for (tc_str rest = without_lead(start); rest.size;) {
    tc_str line = tc_str_split(&rest, '\n');
    if (is_systrace_line(line)) return true;
    // Text in the middle of a binary file, such as an archive, is no banner's end.
    if (tc_str_find(line, 0) < line.size) return false;
  }
  return false;
}

size_t tc_sniff_json_banner(tc_str start) {
  tc_str rest = without_lead(start);
  if (is_json(rest)) return 0;
  while (rest.size && !is_json(rest)) {
    tc_str line = tc_str_split(&rest, '\n');
    if (!is_text(line) || is_systrace_line(line)) return 0;
    rest = without_lead(rest);
  }
  // Logs hold all sorts of JSON, so this must look like a trace.
  bool is_list = tc_str_starts_with(rest, TC_STR("["));
  tc_str events = is_list ? rest : tc_str_first(rest, tc_find_newline(rest));
  bool is_trace = contains(events, "\"ph\"") || (!is_list && contains(rest, "\"traceEvents\""));
  return is_trace ? start.size - rest.size : 0;
}

static bool is_zlib(tc_str data) {
  return take(&data, "\x78\x9c") || take(&data, "\x78\x01") || take(&data, "\x78\xda") || take(&data, "\x78\x5e");
}

size_t tc_sniff_ctrace_stream(tc_str start) {
  for (tc_str rest = start; rest.size;) {
    tc_str line = tc_str_split(&rest, '\n');
    if (tc_str_find(line, 0) < line.size) break;
    while (tc_drop_suffix(&line, TC_STR("\r"))) continue;
    if (!tc_str_ends_with(line, TC_STR("TRACE:"))) continue;
    take_all(&rest, "\r\n");
    return is_zlib(rest) ? start.size - rest.size : start.size;
  }
  return is_zlib(start) && !is_text(start) ? 0 : start.size;
}

static bool is_zstd(tc_str start) {
  uint32_t magic = start.size < 4 ? 0 : tc_load_u32(start.data);
  return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

size_t tc_sniff_split_marker(tc_str start) {
  return tc_str_starts_with(start, TC_STR("PK\7\10PK\3\4")) || tc_str_starts_with(start, TC_STR("PK00PK\3\4")) ? 4 : 0;
}

static bool is_zip(tc_str start) {
  return tc_sniff_split_marker(start) || take(&start, "PK\3\4") || take(&start, "PK\5\6");
}

static bool is_tar(tc_str start) {
  const size_t magic_at = 257;
  tc_str magic = tc_str_skip(start, magic_at);
  return tc_str_starts_with(magic, TC_STR("ustar\0")) || tc_str_starts_with(magic, TC_STR("ustar  \0"));
}

bool tc_sniff_is_manifest(tc_str start) {
  tc_str text = without_lead(start);
  return take(&text, "{") && tc_str_starts_with(tc_trim_start(text), TC_STR("\"perfetto_manifest\""));
}

// In text that has a newline anywhere, a CR is part of a line.
static bool has_only_cr_line_ends(tc_str start) {
  return is_text(start) && tc_find_newline(start) == start.size && tc_str_find(start, '\r') + 1 < start.size;
}

static bool is_utf16(tc_str start) {
  if (take(&start, "\xff\xfe") || take(&start, "\xfe\xff")) return true;
  // Without a BOM, every other byte of ASCII text is 0.
  start = tc_str_first(start, 64);
  for (size_t at = 1; at < start.size; at++) {
    if (!start.data[at] == !start.data[at - 1]) return false;
  }
  return start.size >= 16;
}

// One that the first bytes show beyond doubt.
static const char *marked_obstacle(tc_str start) {
  static const struct {
    size_t offset;
    tc_str magic;
    const char *text;
  } KINDS[] = {
      {0, TC_STR_INIT("\xfd\x37zXZ"), "compressed with xz: decompress it first"},
      {4, TC_STR_INIT("1AY&SY"), "compressed with bzip2: decompress it first"},
      {0, TC_STR_INIT("\x04\x22\x4d\x18"), "compressed with lz4: decompress it first"},
      {0, TC_STR_INIT("7z\xbc\xaf"), "a 7z archive: extract the trace first"},
      {0, TC_STR_INIT("\x17\x08\x44tracing"), "trace-cmd's binary data: convert the output of trace-cmd report"},
      {0, TC_STR_INIT("packet {"),
       "a trace in protobuf's text format: turn it into a binary one with traceconv binary"},
      {0, TC_STR_INIT("version https://git-lfs"), "a Git LFS pointer: fetch its content with git lfs pull"},
  };
  for (size_t index = 0; index < TC_COUNT_OF(KINDS); index++) {
    if (tc_str_starts_with(tc_str_skip(start, KINDS[index].offset), KINDS[index].magic)) return KINDS[index].text;
  }
  return is_utf16(start) ? "UTF-16 text, as PowerShell's > writes it: save it as UTF-8, or copy a binary trace again"
                         : NULL;
}

// A trace starts with the tag of a packet, which is the byte of a newline.
static bool is_translated_protobuf(tc_str start) {
  tc_str rest = start;
  if (!take_all(&rest, "\r") || !take(&rest, "\n") || is_text(start)) return false;
  for (size_t at = 1; at < start.size; at++) {
    if (start.data[at] == '\n' && start.data[at - 1] != '\r') return false;
  }
  return true;
}

const char *tc_sniff_obstacle(tc_str start) {
  const char *obstacle = marked_obstacle(start);
  if (obstacle || !is_translated_protobuf(start)) return obstacle;
  return "a protobuf trace in which each LF has become CRLF, as \"adb shell cat\" does on Windows: copy it again "
         "with \"adb pull\" or \"adb exec-out\"";
}

tc_format tc_sniff(tc_str start) {
  if (tc_str_starts_with(start, TC_STR("\x1f\x8b"))) return TC_FORMAT_GZIP;
  if (is_zstd(start)) return TC_FORMAT_ZSTD;
  if (is_zip(start)) return TC_FORMAT_ZIP;
  if (is_surely_perfetto(start)) return TC_FORMAT_PERFETTO;
  if (is_tar(start)) return TC_FORMAT_TAR;
  if (marked_obstacle(start)) return TC_FORMAT_UNKNOWN;
  if (is_json(start)) return TC_FORMAT_JSON;
  if (has_only_cr_line_ends(start)) return TC_FORMAT_CR_TEXT;
  if (is_html(start)) return TC_FORMAT_SYSTRACE;
  if (tc_sniff_ctrace_stream(start) < start.size) return TC_FORMAT_CTRACE;
  if (tc_sniff_json_banner(start)) return TC_FORMAT_JSON;
  if (is_ftrace_text(start)) return TC_FORMAT_SYSTRACE;
  if (is_damaged_json(start)) return TC_FORMAT_JSON;
  if (is_translated_protobuf(start)) return TC_FORMAT_UNKNOWN;
  return may_be_perfetto(start) ? TC_FORMAT_PERFETTO : TC_FORMAT_UNKNOWN;
}

bool tc_sniff_is_convincing(tc_str start, tc_format format) {
  switch (format) {
    case TC_FORMAT_PERFETTO: return is_surely_perfetto(start);
    // Events may come after a great deal else, so a long file cannot be ruled out.
    case TC_FORMAT_JSON:
      return start.size == TC_SNIFF_BYTES || contains(start, "raceEvents\"") || contains(start, "\"ph\"");
    case TC_FORMAT_SYSTRACE:
      return start.size == TC_SNIFF_BYTES || is_ftrace_text(start) || contains(start, "trace-data") ||
             contains(start, "linuxPerfData");
    default: return false;
  }
}
