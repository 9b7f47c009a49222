#include "base/json_value.h"
#include "input/kernel/bundle.h"
#include "input/systrace/process_list.h"
#include "input/text/reader.h"
#include "input/text/source_facts.h"
#include "inspect/info/event_scan.h"
#include "inspect/info/scan.h"

struct tc_text_scan {
  tc_env *env;
  tc_summary *summary;
  tc_origins *origins;
  tc_text_reader *reader;
  tc_buf scratch;
  uint32_t tally_by_phase[UINT8_MAX + 1];
  // Sizes: of events, of lines, and of the top-level member being read.
  uint32_t events_size, lines_size, member_size;
  bool is_in_metadata;
  tc_source_fact fact;
  tc_process_list process_list;
  uint64_t assigned_bytes;
};

tc_text_scan *tc_text_scan_create(tc_env *env, tc_summary *summary, tc_origins *origins) {
  tc_text_scan *scan = TC_NEW(env->ctx, tc_text_scan);
  if (!scan) return NULL;
  *scan = (tc_text_scan){env, summary, origins, tc_text_reader_create(env->ctx, env->input), tc_buf_make(env->ctx)};
  bool is_json = tc_input_format(env->input) == TC_FORMAT_JSON;
  scan->events_size = tc_summary_tally(summary, TC_TALLY_SIZE, TC_STR("traceEvents"));
  scan->lines_size =
      tc_summary_tally(summary, TC_TALLY_SIZE, tc_str_of(is_json ? "systemTraceEvents" : "ftrace lines"));
  return scan;
}

static void add_size(tc_text_scan *scan, uint32_t tally, uint64_t count, size_t bytes) {
  tc_summary_add(scan->summary, tally, count, bytes);
  scan->assigned_bytes += bytes;
}

static void scan_event(tc_text_scan *scan, const tc_json_event *event) {
  tc_summary *summary = scan->summary;
  size_t bytes = event->text.size;
  add_size(scan, scan->events_size, 1, bytes);
  uint32_t *kind = &scan->tally_by_phase[event->phase];
  if (!*kind) *kind = tc_summary_tally(summary, TC_TALLY_JSON, tc_phase_kind(event->phase));
  tc_summary_add(summary, *kind, 1, bytes);
  if (event->cat.size) {
    tc_summary_add(summary, tc_summary_tally(summary, TC_TALLY_CATEGORY, tc_json_text(event->cat, &scan->scratch)), 1,
                   bytes);
  }
  int64_t pid, ns, duration_ns;
  if (tc_str_to_int(tc_json_unquote(event->pid), &pid)) {
    bool names_process = event->phase == 'M' && tc_str_equals(event->name, TC_STR("\"process_name\""));
    tc_str name = names_process ? tc_json_text(tc_json_get(event->args, "name"), &scan->scratch) : TC_STR("");
    tc_summary_process_seen(summary, pid, name, TC_NAME_FROM_PROCESS);
  }
  if (event->phase == 'M' && tc_str_equals(event->name, TC_STR("\"num_cpus\"")))
    tc_summary_describe_device(summary, TC_STR("cpus"), tc_json_get(event->args, "number"));
  if (event->phase == 'M' || event->phase == 'c' || !tc_json_time_ns(event->ts, &ns)) return;
  tc_activity_add(summary->ctx, &summary->activity, ns);
  if (event->phase == 'X' && tc_json_time_ns(event->dur, &duration_ns) && duration_ns > 0 &&
      ns <= INT64_MAX - duration_ns) {
    tc_activity_reach(summary->ctx, &summary->activity, ns + duration_ns);
  }
}

// Such as "# entries-in-buffer/entries-written: 116/120   #P:4", or "CPU:2 [LOST 7 EVENTS]".
static void scan_remark(tc_summary *summary, tc_str line) {
  if (tc_str_starts_with(line, TC_STR("CPU:")) && tc_contains(line, TC_STR("EVENTS"))) {
    tc_count(summary->ctx, &tc_ftrace_lost_events);
  }
  if (!tc_str_starts_with(line, TC_STR("# entries-in-buffer/"))) return;
  tc_str_split(&line, ':');
  tc_str counts = tc_take_word(&line);
  int64_t kept, written;
  if (tc_str_to_int(tc_str_split(&counts, '/'), &kept) && tc_str_to_int(counts, &written) && kept >= 0 &&
      written > kept) {
    tc_count_many(summary->ctx, &tc_ftrace_overrun, (uint64_t)(written - kept));
  }
  tc_str_split(&line, ':');
  tc_summary_describe_device(summary, TC_STR("cpus"), tc_take_word(&line));
}

static void scan_process_row(tc_text_scan *scan, tc_str line) {
  tc_process_row row;
  if (!tc_process_list_read(&scan->process_list, line, &row) || row.lacks_pid) return;
  bool names_process = !row.is_thread || row.tid == row.pid;
  tc_summary_process_seen(scan->summary, row.pid, names_process ? row.name : TC_STR(""),
                          row.is_thread ? TC_NAME_FROM_THREAD : TC_NAME_FROM_PROCESS);
}

static void scan_line(tc_text_scan *scan, const tc_text_item *item) {
  tc_summary *summary = scan->summary;
  const tc_ftrace_line *line = &item->line;
  if (item->line_kind == TC_LINE_PROCESS_DUMP) scan_process_row(scan, item->text);
  if (item->line_kind != TC_LINE_EVENT) {
    scan_remark(summary, item->text);
    return;
  }
  size_t bytes = item->text.size + 1;
  bool is_marker = tc_str_equals(line->event, TC_STR("tracing_mark_write"));
  // This line links two clocks, and its own time may be made up.
  if (is_marker && tc_str_starts_with(line->body, TC_STR("trace_event_clock_sync:"))) return;
  add_size(scan, scan->lines_size, 1, bytes);
  tc_summary_add(summary,
                 tc_summary_tally(summary, TC_TALLY_FTRACE, line->event.size ? line->event : TC_STR("function")), 1,
                 bytes);
  tc_activity_add(summary->ctx, &summary->activity, line->ts_ns);
  if (is_marker) tc_summary_marker_seen(summary, line->body);
  if (line->tgid <= 0) return;
  bool is_named = line->tid == line->tgid && !tc_str_starts_with(line->comm, TC_STR("<"));
  tc_summary_process_seen(summary, line->tgid, is_named ? line->comm : TC_STR(""), TC_NAME_FROM_THREAD);
}

static void start_member(tc_text_scan *scan, tc_str key) {
  scan->member_size = tc_summary_tally(scan->summary, TC_TALLY_SIZE, key);
  scan->fact = tc_source_fact_of(key);
  scan->is_in_metadata = tc_str_equals(key, TC_STR("metadata")) || tc_str_equals(key, TC_STR("otherData"));
  add_size(scan, scan->member_size, 1, 0);
}

static void scan_part(tc_text_scan *scan, const tc_text_item *item) {
  add_size(scan, scan->member_size, 0, item->text.size);
  tc_source_fact_add(scan->origins, scan->fact, item);
  if (scan->is_in_metadata && item->child.size) {
    tc_summary_describe_device(scan->summary, item->key, tc_json_text(item->child, &scan->scratch));
  }
}

static tc_step finish(tc_text_scan *scan) {
  tc_summary *summary = scan->summary;
  // Repairs to JSON, such as escapes for raw control bytes, can make its parts longer than the whole.
  uint64_t bytes = TC_MAX(tc_input_offset(scan->env->input), scan->assigned_bytes);
  summary->content_bytes += bytes;
  uint32_t rest = tc_summary_tally(summary, TC_TALLY_SIZE, TC_STR("(the rest)"));
  tc_summary_add(summary, rest, 0, bytes - scan->assigned_bytes);
  tc_text_reader_destroy(scan->reader);
  return TC_STEP_DONE;
}

tc_step tc_text_scan_step(tc_text_scan *scan) {
  for (tc_text_item item;;) {
    switch (tc_text_reader_next(scan->reader, &item)) {
      case TC_TEXT_EVENT: scan_event(scan, &item.event); break;
      case TC_TEXT_LINE: scan_line(scan, &item); break;
      case TC_TEXT_MEMBER: start_member(scan, item.key); break;
      case TC_TEXT_PART: scan_part(scan, &item); break;
      case TC_TEXT_PAUSE: return TC_STEP_BUSY;
      case TC_TEXT_STARVED: return TC_STEP_NEED_INPUT;
      case TC_TEXT_ENDED: return finish(scan);
    }
  }
}
