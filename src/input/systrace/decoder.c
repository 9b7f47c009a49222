// Lines of ftrace text as records. Each keeps its text. Those that bear on threads, slices or CPUs get their fields
// too.
#include "base/json_text.h"
#include "base/numbers.h"
#include "fields.h"
#include "input/systrace/body.h"
#include "input/text/decoding.h"

static const tc_anomaly NOT_AN_EVENT = {
    "systrace_line_not_event", "lines of systrace text that are not events, copied but not put on the timeline"};

// Of the lines that every cut keeps. Further ones are treated as any other line that is no event.
enum { MAX_KEPT_TEXT_BYTES = 1 << 20, MAX_JOINED_LINE_BYTES = 64 << 20 };

typedef struct {
  tc_str key;
  uint32_t number;
  // A text ends at the next key.
  enum { DECIMAL, HEX, TEXT } type;
} text_field;

typedef struct {
  tc_str name;
  uint32_t number;
  text_field fields[5];
} text_event;

#define FIELD(message, key, type) \
  { TC_STR_INIT(#key "="), PB_##message##FtraceEvent_##key, type }
#define TASK_FIELDS(message) FIELD(message, comm, TEXT), FIELD(message, pid, DECIMAL), FIELD(message, prio, DECIMAL)
#define EVENT(name, ...)                                       \
  {                                                            \
    TC_STR_INIT(#name), PB_FtraceEvent_##name, { __VA_ARGS__ } \
  }

static const text_event EVENTS[] = {
    EVENT(sched_waking, TASK_FIELDS(SchedWaking), FIELD(SchedWaking, target_cpu, DECIMAL)),
    EVENT(sched_wakeup, TASK_FIELDS(SchedWakeup), FIELD(SchedWakeup, target_cpu, DECIMAL)),
    EVENT(sched_wakeup_new, TASK_FIELDS(SchedWakeupNew), FIELD(SchedWakeupNew, target_cpu, DECIMAL)),
    EVENT(sched_process_free, TASK_FIELDS(SchedProcessFree)),
    EVENT(cpu_idle, FIELD(CpuIdle, state, DECIMAL), FIELD(CpuIdle, cpu_id, DECIMAL)),
    EVENT(cpu_frequency, FIELD(CpuFrequency, state, DECIMAL), FIELD(CpuFrequency, cpu_id, DECIMAL)),
    EVENT(gpu_frequency, FIELD(GpuFrequency, gpu_id, DECIMAL), FIELD(GpuFrequency, state, DECIMAL)),
    EVENT(task_newtask, FIELD(TaskNewtask, pid, DECIMAL), FIELD(TaskNewtask, comm, TEXT),
          FIELD(TaskNewtask, clone_flags, HEX), FIELD(TaskNewtask, oom_score_adj, DECIMAL)),
    EVENT(task_rename, FIELD(TaskRename, pid, DECIMAL), FIELD(TaskRename, oldcomm, TEXT),
          FIELD(TaskRename, newcomm, TEXT), FIELD(TaskRename, oom_score_adj, DECIMAL)),
};

static bool read_hex(tc_str text, int64_t *value) {
  uint64_t bits = 0;
  for (size_t at = 0; at < text.size; at++) {
    if (tc_hex_value(text.data[at]) > 15) return false;
    bits = bits << 4 | tc_hex_value(text.data[at]);
  }
  *value = (int64_t)bits;
  return text.size;
}

// False unless the first two fields, which carry the meaning, are there.
static bool put_fields(tc_buf *payload, const text_event *event, tc_str body) {
  for (const text_field *field = event->fields; field->number; field++) {
    tc_str value = tc_ftrace_take_field(&body, field->key, field->type == TEXT ? field[1].key : TC_STR(" "));
    int64_t number;
    if (field->type == TEXT) {
      tc_put_bytes_field(payload, field->number, tc_trim(value));
    } else if ((field->type == HEX ? read_hex : tc_str_to_int)(value, &number)) {
      tc_put_varint_field(payload, field->number, (uint64_t)number);
    } else if (field < event->fields + 2) {
      return false;
    }
  }
  return true;
}

// The event's number, or 0 if it stays only text.
static uint32_t put_payload(tc_buf *payload, const tc_ftrace_line *line) {
  if (tc_str_equals(line->event, TC_STR("tracing_mark_write"))) {
    tc_put_bytes_field(payload, PB_PrintFtraceEvent_buf, tc_trim(line->body));
    return PB_FtraceEvent_print;
  }
  for (const text_event *event = EVENTS; event < EVENTS + TC_COUNT_OF(EVENTS); event++) {
    if (tc_str_equals(line->event, event->name) && put_fields(payload, event, line->body)) return event->number;
  }
  payload->size = 0;
  return 0;
}

// In the bits of the default kernel version, which can spell every letter.
static uint16_t read_task_state(tc_str letters) {
  const tc_str by_bit = TC_STR("SDTtXZxKWPN+");
  unsigned state = 0;
  for (size_t at = 0; at < letters.size; at++) {
    size_t bit = tc_str_find(by_bit, letters.data[at]);
    state |= letters.data[at] == 'I' ? 0x402 : bit < by_bit.size ? 1U << bit : 0;
  }
  return (uint16_t)state;
}

static bool take_int(tc_str *rest, tc_str key, int32_t *value) {
  int64_t number;
  if (!tc_str_to_int(tc_ftrace_take_field(rest, key, TC_STR(" ")), &number)) return false;
  *value = (int32_t)number;
  return true;
}

static bool put_switch(tc_text_input *self, tc_str body) {
  tc_switch_record record = {0};
  tc_str prev = tc_ftrace_take_field(&body, TC_STR("prev_comm="), TC_STR(" prev_pid="));
  if (!take_int(&body, TC_STR("prev_pid="), &record.prev_pid) ||
      !take_int(&body, TC_STR("prev_prio="), &record.prev_prio))
    return false;
  record.prev_state = read_task_state(tc_ftrace_take_field(&body, TC_STR("prev_state="), TC_STR(" ")));
  tc_str next = tc_ftrace_take_field(&body, TC_STR("next_comm="), TC_STR(" next_pid="));
  if (!take_int(&body, TC_STR("next_pid="), &record.next_pid) ||
      !take_int(&body, TC_STR("next_prio="), &record.next_prio))
    return false;
  record.prev_comm = tc_trace_intern(self->trace, prev);
  record.next_comm = tc_trace_intern(self->trace, next);
  tc_buf_put_fixed(&self->payload, &record, sizeof record);
  return true;
}

static void put_right_aligned(tc_buf *out, tc_str text, size_t width) {
  tc_buf_put(out, tc_str_skip(tc_str_first(TC_STR("                "), width), text.size));
  tc_buf_put(out, text);
}

static uint8_t *print_flags(uint8_t *at, tc_str flags) {
  // All that the legacy viewer accepts in each column.
  static const tc_str KNOWN[] = {TC_STR_INIT("dX"), TC_STR_INIT("Nnp"), TC_STR_INIT("Hhs"),
                                 TC_STR_INIT("0123456789abcdef")};
  for (size_t column = 0; column < TC_COUNT_OF(KNOWN); column++) {
    uint8_t flag = column < flags.size ? flags.data[column] : '.';
    if (!column && flag == 'D') flag = 'd';
    *at++ = tc_str_find(KNOWN[column], flag) < KNOWN[column].size ? flag : '.';
  }
  return at;
}

static tc_str rewrite(tc_buf *out, const tc_ftrace_line *line) {
  uint8_t text[6 * TC_NUMBER_ROOM];
  out->size = 0;
  put_right_aligned(out, line->comm.size ? line->comm : TC_STR("<...>"), 16);
  uint8_t *at = tc_print_int(TC_PRINT(text, "-"), line->tid);
  while (at < text + 6) *at++ = ' ';
  tc_buf_put(out, tc_str_between(text, TC_PRINT(at, " (")));
  put_right_aligned(out, line->tgid < 0 ? TC_STR("-----") : tc_str_between(text, tc_print_int(text, line->tgid)), 5);
  at = TC_PRINT(text, ") [");
  at = tc_print_padded(at, line->cpu);
  at = print_flags(TC_PRINT(at, "] "), line->flags);
  at = tc_print_int(TC_PRINT(at, " "), line->ts_ns / 1000000000);
  uint32_t fraction = (uint32_t)(line->ts_ns % 1000000000);
  at = tc_print_six_digits(TC_PRINT(at, "."), fraction / 1000);
  if (fraction % 1000) at = tc_print_three_digits(at, fraction % 1000);
  tc_buf_put(out, tc_str_between(text, TC_PRINT(at, ": ")));
  tc_buf_put(out, line->event);
  if (line->event.size) TC_BUF_PUT(out, ": ");
  tc_buf_put(out, line->body);
  return tc_buf_view(out);
}

static void add_record(tc_text_input *self, tc_text_record_kind kind, const tc_line_record *record, tc_str text) {
  tc_store *store = self->trace->lanes[TC_LANE_SYSTEM];
  uint8_t *at = tc_store_reserve(store, 1 + sizeof *record + record->payload_bytes + text.size);
  if (!at) return;
  *at = (uint8_t)kind;
  memcpy(at + 1, record, sizeof *record);
  at = tc_copy(at + 1 + sizeof *record, self->payload.data, record->payload_bytes);
  tc_store_commit(store, self->last_line_ns, TC_RECORD_TEXT_LINE, tc_copy(at, text.data, text.size));
}

// Keeps a line apart from the events, so that no cut loses it: before them if none has come yet, else after them.
static void add_timeless(tc_text_input *self, tc_str text, bool may_go_last) {
  tc_buf *kept = self->has_line_event ? &self->trace->kept_text.footer : &self->trace->kept_text.header;
  if ((self->has_line_event && !may_go_last) || kept->size + text.size > MAX_KEPT_TEXT_BYTES) {
    if (text.size) add_record(self, TC_TEXT_RECORD_NOTE, &(tc_line_record){0}, text);
    return;
  }
  kept->ctx = self->trace->ctx;
  tc_buf_put(kept, text);
  tc_buf_put_byte(kept, '\n');
}

static bool add_clock_sync(tc_text_input *self, const tc_ftrace_line *line, tc_str text) {
  tc_str rest = line->body;
  if (!tc_take_prefix(&rest, TC_STR("trace_event_clock_sync: "))) return false;
  self->trace->kept_text.settles_clock_sync |= tc_str_starts_with(rest, TC_STR("parent_ts="));
  if (tc_str_starts_with(rest, TC_STR("name=")))
    tc_text_input_note_sync(self, TC_SYNC_IN_LINES, tc_ftrace_take_field(&rest, TC_STR("name="), TC_STR(" ")));
  add_timeless(self, text, self->wants_events);
  return true;
}

static void add_event_line(tc_text_input *self, tc_ftrace_line line, tc_str text) {
  tc_trace *trace = self->trace;
  self->scratch.size = self->payload.size = 0;
  if (tc_ftrace_respell(&self->scratch, line.event, line.body)) line.body = tc_buf_view(&self->scratch);
  if (self->rewrites_lines) text = rewrite(&self->line, &line);
  if (add_clock_sync(self, &line, text) || !tc_trace_need_ftrace_schema(trace)) return;
  bool is_switch = tc_str_equals(line.event, TC_STR("sched_switch")) && put_switch(self, line.body);
  bool is_named = !tc_str_starts_with(line.comm, TC_STR("<"));
  tc_line_record record = {line.tid,
                           line.tgid,
                           is_named ? tc_trace_intern(trace, line.comm) : 0,
                           tc_trace_text(trace, line.event).id,
                           line.cpu,
                           is_switch ? 0 : put_payload(&self->payload, &line)};
  record.payload_bytes = (uint32_t)self->payload.size;
  self->has_line_event = true;
  self->last_line_ns = line.ts_ns;
  add_record(self, is_switch ? TC_TEXT_RECORD_SWITCH : TC_TEXT_RECORD_EVENT, &record, text);
}

void tc_text_input_add_process_row(tc_text_input *self, tc_str line) {
  tc_process_row row;
  if (!tc_process_list_read(&self->process_list, line, &row)) return;
  tc_owner_record owner = {row.tid,
                           row.pid,
                           .parent_pid = row.parent_pid,
                           .track = TC_NONE,
                           .name = tc_trace_intern(self->trace, row.name),
                           .is_thread = row.is_thread,
                           .lacks_pid = row.lacks_pid};
  tc_text_input_add_owner(self, &owner);
}

// A CR would forge a line for some readers, and an ESC would command a terminal.
static tc_str without_controls(tc_buf *scratch, tc_str text) {
  size_t plain = tc_json_plain_length(text);
  if (plain == text.size) return text;
  scratch->size = 0;
  tc_buf_put(scratch, text);
  for (size_t at = plain; at < scratch->size; at++) {
    if (text.data[at] < ' ' && text.data[at] != '\t') scratch->data[at] = ' ';
  }
  return tc_buf_view(scratch);
}

void tc_text_input_add_line(tc_text_input *self, const tc_text_item *item) {
  tc_trace *trace = self->trace;
  tc_str text = item->text;
  trace->has_kernel_events = true;
  if (!item->is_last || self->long_line.size) {
    tc_buf_put(&self->long_line, text);
    if (!item->is_last && self->long_line.size < MAX_JOINED_LINE_BYTES) return;
    text = tc_buf_view(&self->long_line);
    self->long_line.size = 0;
  }
  // A consumer of nothing but lines writes them as plain text, where no escape can tame them.
  if (!self->wants_events) text = without_controls(&self->line, text);
  if (item->line_kind == TC_LINE_EVENT && item->line.cpu < TC_MAX_CPUS && item->line.ts_ns >= 0) {
    add_event_line(self, item->line, text);
    return;
  }
  if (item->line_kind == TC_LINE_PROCESS_DUMP) {
    tc_text_input_add_process_row(self, text);
  } else if (item->line_kind != TC_LINE_HEADER) {
    tc_count(trace->ctx, &NOT_AN_EVENT);
  }
  // A banner would keep the legacy viewer from knowing the text, and the JSON writer lists the processes itself.
  bool is_comment = tc_str_starts_with(text, TC_STR("#"));
  bool is_left_out =
      item->line_kind == TC_LINE_HEADER ? !is_comment : item->line_kind == TC_LINE_PROCESS_DUMP && self->rewrites_lines;
  if (self->is_json_file || !is_left_out) add_timeless(self, text, false);
}
