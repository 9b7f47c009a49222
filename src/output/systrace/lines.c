#include "output/systrace/lines.h"

#include "base/numbers.h"
#include "output/plain_strings.h"
#include "output/systrace/payloads.h"
#include "timeline/task_state.h"

enum { NAME_WIDTH = 16, ID_WIDTH = 5 };
// For all of a line but its thread and its texts.
enum { LINE_ROOM = 16 * TC_NUMBER_ROOM };
enum { NS_PER_SECOND = 1000000000 };

struct tc_systrace_writer {
  tc_trace *trace;
  tc_line line;
  tc_field_writer fields;
  // By thread: a line up to its CPU, or nothing before the thread's first line.
  tc_str *prefixes;
  tc_arena arena;
  tc_plain_strings plain;
  // The text from the CPU up to the microseconds, for the second that starts then.
  int64_t second_ns;
  uint8_t second_text[2 * TC_NUMBER_ROOM];
  size_t second_size;
};

tc_systrace_writer *tc_systrace_writer_create(tc_trace *trace, tc_buf *out, bool is_json) {
  tc_systrace_writer *writer = TC_NEW(trace->ctx, tc_systrace_writer);
  tc_str *prefixes = tc_alloc(trace->ctx, trace->identities.threads.count, sizeof *prefixes);
  if (!writer || !prefixes) return NULL;
  *writer = (tc_systrace_writer){trace, {out, is_json}, {.trace = trace}, prefixes, .second_ns = -NS_PER_SECOND};
  return writer;
}

static void put_line(tc_systrace_writer *writer, const char *text) {
  tc_line_put(&writer->line, tc_str_of(text));
  tc_line_end(&writer->line);
}

void tc_systrace_write_header(tc_systrace_writer *writer) {
  const tc_kept_text *kept = &writer->trace->kept_text;
  tc_str given = tc_buf_view(&kept->header);
  bool is_settled = writer->line.is_json && kept->settles_header;
  if (!is_settled && !tc_str_starts_with(given, TC_STR("# tracer:"))) {
    put_line(writer, "# tracer: nop");
    put_line(writer, "#");
    put_line(writer, "#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION");
    put_line(writer, "#              | |        |      |   ||||       |         |");
  }
  (writer->line.is_json ? tc_json_put_escaped : tc_buf_put)(writer->line.out, given);
}

void tc_systrace_write_clock_sync(tc_systrace_writer *writer) {
  put_line(
      writer,
      "           <...>-12345 (-----) [000] ...1 0.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=0");
}

static void put_spaces(tc_buf *out, size_t width, size_t taken) {
  for (; taken < width; taken++) tc_buf_put_byte(out, ' ');
}

static tc_str int_text(uint8_t *room, int64_t value) { return tc_str_between(room, tc_print_int(room, value)); }

static tc_str make_prefix(tc_systrace_writer *writer, const tc_thread *thread) {
  tc_trace *trace = writer->trace;
  tc_str name = !thread->tid   ? TC_STR("<idle>")
                : thread->name ? tc_trace_string(trace, thread->name)
                               : TC_STR("<unknown>");
  name = tc_str_first(name, tc_str_find(name, 0));
  tc_buf text = tc_buf_make(trace->ctx);
  put_spaces(&text, NAME_WIDTH, name.size);
  tc_line_put(&(tc_line){&text, writer->line.is_json}, name);
  // Readers find the tid after the last dash.
  for (size_t at = 0; at < text.size; at++) text.data[at] = text.data[at] == '-' ? '_' : text.data[at];
  uint8_t room[TC_NUMBER_ROOM];
  tc_str id = int_text(room, thread->tid);
  tc_buf_put_byte(&text, '-');
  tc_buf_put(&text, id);
  put_spaces(&text, ID_WIDTH, id.size);
  int32_t pid = thread->process == TC_NONE ? 0 : trace->identities.processes.items[thread->process].pid;
  id = pid ? int_text(room, pid) : TC_STR("-----");
  TC_BUF_PUT(&text, " (");
  put_spaces(&text, ID_WIDTH, id.size);
  tc_buf_put(&text, id);
  TC_BUF_PUT(&text, ") [");
  tc_str prefix = tc_arena_copy(trace->ctx, &writer->arena, tc_buf_view(&text));
  tc_buf_free(&text);
  return prefix;
}

static void start_second(tc_systrace_writer *writer, int64_t ts_ns) {
  writer->second_ns = ts_ns - ts_ns % NS_PER_SECOND;
  uint8_t *at = tc_print_int(TC_PRINT(writer->second_text, "] .... "), ts_ns / NS_PER_SECOND);
  writer->second_size = (size_t)(TC_PRINT(at, ".") - writer->second_text);
}

// Writes up to the event's name, and leaves room for that, the numbers, and texts of `text_bytes`. NULL when out of
// memory.
TC_INLINE uint8_t *print_start(tc_systrace_writer *writer, const tc_kernel_event *event, size_t text_bytes) {
  tc_str *prefix = &writer->prefixes[event->thread];
  if (TC_UNLIKELY(!prefix->size))
    *prefix = make_prefix(writer, &writer->trace->identities.threads.items[event->thread]);
  if (TC_UNLIKELY((uint64_t)event->ts_ns - (uint64_t)writer->second_ns >= NS_PER_SECOND))
    start_second(writer, event->ts_ns);
  uint8_t *at = tc_buf_reserve(writer->line.out, prefix->size + text_bytes * TC_JSON_MAX_EXPANSION + LINE_ROOM);
  if (!at) return NULL;
  at = tc_print_padded(tc_copy(at, prefix->data, prefix->size), event->cpu, event->cpu < 1000 ? 3 : 4);
  at = (uint8_t *)memcpy(at, writer->second_text, TC_NUMBER_ROOM) + writer->second_size;
  return TC_PRINT(tc_print_padded(at, (uint32_t)(event->ts_ns - writer->second_ns) / 1000, 6), ": ");
}

TC_INLINE uint8_t *print_comm(tc_systrace_writer *writer, uint8_t *at, uint32_t id, tc_str comm) {
  return tc_is_plain_string(&writer->plain, writer->trace, id) ? tc_copy(at, comm.data, comm.size)
                                                               : tc_line_print_special(&writer->line, at, comm);
}

static void write_switch(tc_systrace_writer *writer, const tc_kernel_event *event) {
  tc_line *line = &writer->line;
  tc_str prev_comm = tc_trace_string(writer->trace, event->prev_comm),
         next_comm = tc_trace_string(writer->trace, event->next_comm);
  uint8_t *at = print_start(writer, event, prev_comm.size + next_comm.size);
  if (!at) return;
  at = print_comm(writer, TC_PRINT(at, "sched_switch: prev_comm="), event->prev_comm, prev_comm);
  at = tc_print_int(TC_PRINT(at, " prev_pid="), event->prev_pid);
  at = tc_print_int(TC_PRINT(at, " prev_prio="), event->prev_prio);
  at = tc_print_task_state(TC_PRINT(at, " prev_state="), event->prev_state, writer->trace->kernel_version);
  at = print_comm(writer, TC_PRINT(at, " ==> next_comm="), event->next_comm, next_comm);
  at = tc_print_int(TC_PRINT(at, " next_pid="), event->next_pid);
  tc_buf_commit(line->out, tc_print_int(TC_PRINT(at, " next_prio="), event->next_prio));
}

static void write_waking(tc_systrace_writer *writer, const tc_kernel_event *event) {
  tc_str comm = tc_trace_string(writer->trace, event->next_comm);
  uint8_t *at = print_start(writer, event, comm.size);
  if (!at) return;
  at = print_comm(writer, TC_PRINT(at, "sched_waking: comm="), event->next_comm, comm);
  at = tc_print_int(TC_PRINT(at, " pid="), event->next_pid);
  at = tc_print_int(TC_PRINT(at, " prio="), event->next_prio);
  tc_buf_commit(writer->line.out, tc_print_int(TC_PRINT(at, " target_cpu="), event->target_cpu));
}

static void write_other(tc_systrace_writer *writer, const tc_kernel_event *event) {
  uint8_t *at = print_start(writer, event, 0);
  if (!at) return;
  tc_buf_commit(writer->line.out, at);
  tc_write_fields(&writer->fields, &writer->line, event);
}

static void write_event(void *self, const tc_kernel_event *event) {
  tc_systrace_writer *writer = self;
  if (event->verbatim.size) {
    (writer->line.is_json ? tc_json_put_escaped : tc_buf_put)(writer->line.out, event->verbatim);
  } else if (event->thread == TC_NONE) {
    return;
  } else if (event->kind == TC_KERNEL_SWITCH) {
    write_switch(writer, event);
  } else if (event->kind == TC_KERNEL_COMPACT_WAKING) {
    write_waking(writer, event);
  } else {
    write_other(writer, event);
  }
  tc_line_end(&writer->line);
}

tc_sink tc_systrace_sink(tc_systrace_writer *writer) { return (tc_sink){writer, .kernel_event = write_event}; }
