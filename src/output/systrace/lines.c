#include "output/systrace/lines.h"

#include "output/systrace/blocks.h"

enum { NAME_WIDTH = 16, ID_WIDTH = 5 };

// A thread recurs in many lines, so what they say of it is made once, and kept in a slot of the printer. Each use has
// its own share of the slots, so that no text of a line can push out another.
typedef enum { PREFIX, PREV_TASK, NEXT_TASK, WOKEN_TASK, SLOT_USES } slot_use;
enum { SLOTS_PER_USE = TC_SLOT_COUNT / SLOT_USES };

typedef struct {
  // A thread, or a task's name and pid.
  uint64_t key;
  // 0 for an empty slot. Else the latest stretch that it was used in.
  uint32_t stretch;
} slot_owner;

struct tc_systrace_writer {
  tc_trace *trace;
  tc_buf *out;
  tc_tasks *tasks;
  tc_line_printer printer;
  // Counts from 1, and rises with each block for a helper.
  uint32_t stretch;
  bool is_in_block;
  tc_buf scratch;
  slot_owner owners[TC_SLOT_COUNT];
};

tc_systrace_writer *tc_systrace_writer_create(tc_trace *trace, tc_buf *out, bool is_json) {
  tc_systrace_writer *writer = TC_NEW(trace->ctx, tc_systrace_writer);
  if (!writer || !tc_line_printer_init(&writer->printer, trace, out, is_json)) return NULL;
  writer->trace = trace;
  writer->out = out;
  writer->stretch = 1;
  writer->scratch = tc_buf_make(trace->ctx);
  return writer;
}

static void put_line(tc_systrace_writer *writer, const char *text) {
  tc_line_put(&writer->printer.line, tc_str_of(text));
  tc_line_end(&writer->printer.line);
}

void tc_systrace_write_header(tc_systrace_writer *writer) {
  const tc_kept_text *kept = &writer->trace->kept_text;
  tc_str given = tc_buf_view(&kept->header);
  bool is_settled = writer->printer.line.is_json && kept->settles_header;
  if (!is_settled && !tc_str_starts_with(given, TC_STR("# tracer:"))) {
    put_line(writer, "# tracer: nop");
    put_line(writer, "#");
    put_line(writer, "#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION");
    put_line(writer, "#              | |        |      |   ||||       |         |");
  }
  (writer->printer.line.is_json ? tc_json_put_escaped : tc_buf_put)(writer->out, given);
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

static void put_prefix(const tc_trace *trace, tc_line *line, const tc_thread *thread) {
  tc_str name = thread->name ? tc_trace_string(trace, thread->name) : TC_STR("<unknown>");
  if (!thread->tid) name = TC_STR("<idle>");
  name = tc_str_first(name, tc_str_find(name, 0));
  tc_buf *text = line->out;
  put_spaces(text, NAME_WIDTH, name.size);
  tc_line_put(line, name);
  // Readers find the tid after the last dash.
  for (size_t at = 0; at < text->size; at++) text->data[at] = text->data[at] == '-' ? '_' : text->data[at];
  uint8_t room[TC_NUMBER_ROOM];
  tc_str id = int_text(room, thread->tid);
  tc_buf_put_byte(text, '-');
  tc_buf_put(text, id);
  put_spaces(text, ID_WIDTH, id.size);
  int32_t pid = thread->process == TC_NONE ? 0 : trace->identities.processes.items[thread->process].pid;
  id = pid ? int_text(room, pid) : TC_STR("-----");
  TC_BUF_PUT(text, " (");
  put_spaces(text, ID_WIDTH, id.size);
  tc_buf_put(text, id);
  TC_BUF_PUT(text, ") [");
}

static void put_task(const tc_trace *trace, tc_line *line, slot_use use, uint32_t comm, int32_t pid) {
  static const struct {
    const char *comm, *pid, *prio;
  } LABELS[] = {[PREV_TASK] = {"sched_switch: prev_comm=", " prev_pid=", " prev_prio="},
                [NEXT_TASK] = {" ==> next_comm=", " next_pid=", " next_prio="},
                [WOKEN_TASK] = {"sched_waking: comm=", " pid=", " prio="}};
  tc_buf_put(line->out, tc_str_of(LABELS[use].comm));
  tc_line_put(line, tc_trace_string(trace, comm));
  if (line->cut_at) return;
  tc_buf_put(line->out, tc_str_of(LABELS[use].pid));
  tc_buf_put_int(line->out, pid);
  tc_buf_put(line->out, tc_str_of(LABELS[use].prio));
}

TC_NOINLINE static void prepare_slot(tc_systrace_writer *writer, slot_use use, uint16_t slot, uint64_t key) {
  const tc_trace *trace = writer->trace;
  slot_owner *owner = &writer->owners[slot];
  if (!owner->stretch || owner->key != key) {
    tc_line line = {&writer->scratch, writer->printer.line.is_json};
    writer->scratch.size = 0;
    if (use == PREFIX) {
      put_prefix(trace, &line, &trace->identities.threads.items[key]);
    } else {
      put_task(trace, &line, use, (uint32_t)(key >> 32), (int32_t)key);
    }
    tc_line_printer_fill(&writer->printer, slot, tc_buf_view(&writer->scratch), line.cut_at);
  }
  *owner = (slot_owner){key, writer->stretch};
  if (writer->is_in_block) tc_block_add_slot(writer->out, &writer->printer, slot);
}

TC_INLINE uint16_t slot_of(tc_systrace_writer *writer, slot_use use, uint64_t key) {
  uint16_t slot = (uint16_t)((uint64_t)use * SLOTS_PER_USE + (key + (key >> 32) * 61) % SLOTS_PER_USE);
  const slot_owner *owner = &writer->owners[slot];
  if (TC_UNLIKELY(owner->key != key || owner->stretch != writer->stretch)) prepare_slot(writer, use, slot, key);
  return slot;
}

TC_INLINE uint16_t task_slot(tc_systrace_writer *writer, slot_use use, uint32_t comm, int32_t pid) {
  return slot_of(writer, use, (uint64_t)comm << 32 | (uint32_t)pid);
}

// Each chunk of output is either text, or a block if a helper is idle when it starts.
TC_INLINE void choose_text_or_block(tc_systrace_writer *writer) {
  if (TC_UNLIKELY(!writer->out->size) && tc_tasks_can_post(writer->tasks)) {
    tc_tasks_post_output(writer->tasks, &tc_task_print_lines);
    tc_block_start(writer->out, &writer->printer);
    writer->stretch++;
  }
  writer->is_in_block = writer->tasks && writer->tasks->posted;
}

// For what a helper cannot print: a verbatim line, a driver's marker, or an event that the trace itself describes.
static void write_here(tc_systrace_writer *writer, const tc_line_facts *facts, const tc_kernel_event *event) {
  tc_line *line = &writer->printer.line;
  writer->scratch.size = 0;
  if (writer->is_in_block) line->out = &writer->scratch;
  if (facts) {
    tc_line_printer_print(&writer->printer, facts, event);
  } else {
    (line->is_json ? tc_json_put_escaped : tc_buf_put)(line->out, event->verbatim);
    tc_line_end(line);
  }
  line->out = writer->out;
  if (writer->is_in_block) tc_block_add_text(writer->out, tc_buf_view(&writer->scratch));
}

static void write_event(void *self, const tc_kernel_event *event) {
  tc_systrace_writer *writer = self;
  if (TC_UNLIKELY(event->verbatim.size)) {
    writer->is_in_block = writer->tasks && writer->tasks->posted;
    write_here(writer, NULL, event);
    return;
  }
  if (TC_UNLIKELY(event->thread == TC_NONE)) return;
  choose_text_or_block(writer);
  tc_line_facts facts = {event->ts_ns,
                         (uint8_t)event->kind,
                         event->flags,
                         (uint16_t)event->cpu,
                         slot_of(writer, PREFIX, event->thread),
                         .prev_state = event->prev_state,
                         event->prev_prio,
                         event->next_prio,
                         event->target_cpu};
  if (event->kind == TC_KERNEL_SWITCH) {
    facts.prev = task_slot(writer, PREV_TASK, event->prev_comm, event->prev_pid);
    facts.next = task_slot(writer, NEXT_TASK, event->next_comm, event->next_pid);
  } else if (event->kind == TC_KERNEL_COMPACT_WAKING) {
    facts.next = task_slot(writer, WOKEN_TASK, event->next_comm, event->next_pid);
  }
  if (!writer->is_in_block) {
    tc_line_printer_print(&writer->printer, &facts, event);
  } else if (event->number < TC_FIRST_DESCRIBED_EVENT && !event->driver_marker.size) {
    tc_block_add_line(writer->out, &facts, event);
  } else {
    write_here(writer, &facts, event);
  }
}

tc_sink tc_systrace_sink(tc_systrace_writer *writer, tc_tasks *tasks) {
  writer->tasks = tasks;
  return (tc_sink){writer, .kernel_event = write_event};
}
