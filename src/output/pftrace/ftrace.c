// Compiled for size.
#include "output/pftrace/ftrace.h"

#include "base/numbers.h"
#include "base/words.h"
#include "fields.h"
#include "timeline/args/messages.h"
#include "timeline/verbatim.h"

static const tc_anomaly NOT_AN_EVENT = {"pftrace_text", "comments and other lines among the kernel events, left out",
                                        TC_CAVEAT};

enum { BUNDLE_BYTES = 32 << 10 };

struct tc_ftrace_writer {
  tc_arg_visitor visitor;
  const tc_trace *trace;
  tc_packet_writer *packets;
  tc_pool symbols;
  bool is_started;
  // For the visitor: the event that is being written, and the key of the array that it is in.
  tc_buf *event;
  tc_str array_key;
  // By CPU: the events of its next bundle.
  tc_buf bundles[TC_MAX_CPUS];
};

static void put_int(tc_buf *out, uint32_t field, int64_t value) { tc_put_varint_field(out, field, (uint64_t)value); }

static void put_generic_field(tc_arg_visitor *self, const tc_str *key, const tc_arg_value *value) {
  tc_ftrace_writer *writer = (tc_ftrace_writer *)self;
  tc_buf *out = writer->event;
  // The items of an array become fields of one name. That name belongs to the schema, and so it lasts.
  if (value->type == TC_ARG_ARRAY) {
    writer->array_key = *key;
    return;
  }
  tc_nested field = tc_put_open(out, PB_GenericFtraceEvent_field);
  tc_put_bytes_field(out, PB_GenericFtraceEvent_Field_name, key ? *key : writer->array_key);
  if (value->type == TC_ARG_STRING) {
    tc_put_bytes_field(out, PB_GenericFtraceEvent_Field_str_value, value->text);
  } else {
    bool is_unsigned = value->type == TC_ARG_UINT;
    put_int(out, is_unsigned ? PB_GenericFtraceEvent_Field_uint_value : PB_GenericFtraceEvent_Field_int_value,
            value->integer);
  }
  tc_put_close(out, field);
}

static void close_array(tc_arg_visitor *self, tc_arg_type type) {
  (void)self;
  (void)type;
}

tc_ftrace_writer *tc_ftrace_writer_create(const tc_trace *trace, tc_packet_writer *packets) {
  tc_ftrace_writer *writer = TC_NEW(trace->ctx, tc_ftrace_writer);
  if (!writer) return NULL;
  writer->visitor = (tc_arg_visitor){put_generic_field, close_array};
  writer->trace = trace;
  writer->packets = packets;
  for (uint32_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) writer->bundles[cpu].ctx = trace->ctx;
  return writer;
}

void tc_ftrace_writer_flush(tc_ftrace_writer *writer, uint32_t cpu) {
  tc_buf *out = writer->packets->out, *events = &writer->bundles[cpu];
  if (!events->size) return;
  tc_nested packet = tc_packet_open(writer->packets), bundle = tc_put_open(out, PB_TracePacket_ftrace_events);
  tc_put_varint_field(out, PB_FtraceEventBundle_cpu, cpu);
  tc_buf_put(out, tc_buf_view(events));
  tc_put_close(out, bundle);
  tc_put_close(out, packet);
  events->size = 0;
}

// The length of the key, if the text starts with KEY=, and else 0.
static size_t key_length(tc_str text) {
  size_t length = 0;
  while (length < text.size && text.data[length] != '=' && text.data[length] != ' ') length++;
  return length < text.size && text.data[length] == '=' ? length : 0;
}

// A number only if it would be printed just so.
static tc_arg_value value_of(tc_str text) {
  uint8_t digits[TC_NUMBER_ROOM];
  int64_t number;
  bool is_number =
      tc_str_to_int(text, &number) && tc_str_equals(text, tc_str_between(digits, tc_print_int(digits, number)));
  return is_number ? tc_arg_int(number) : tc_arg_string(text);
}

// Each KEY=VALUE is a field, whose value reaches to the next key. What precedes the first is the field "text".
static void put_text_fields(tc_ftrace_writer *writer, tc_str body) {
  while (body.size) {
    size_t length = key_length(body);
    tc_str key = length ? tc_str_first(body, length) : TC_STR("text");
    tc_str value = length ? tc_str_skip(body, length + 1) : body;
    body = value;
    do {
      tc_str_split(&body, ' ');
    } while (body.size && !key_length(body));
    tc_arg_visit(&writer->visitor, &key, value_of(tc_trim_end(tc_str_first(value, value.size - body.size))));
  }
}

// What follows the time and the event's name in its line.
static tc_str body_of(const tc_kernel_event *event) {
  tc_str time = tc_verbatim_line_time(event->verbatim);
  if (!time.size) return event->verbatim;
  tc_str rest = tc_str_between(time.data + time.size + 1, event->verbatim.data + event->verbatim.size);
  if (event->name.size) tc_str_split(&rest, ':');
  return tc_trim(rest);
}

// For a line whose fields were not read, and for an event that only its own trace describes.
static void put_generic(tc_ftrace_writer *writer, tc_buf *out, const tc_kernel_event *event) {
  tc_nested generic = tc_put_open(out, PB_FtraceEvent_generic);
  // The lines of the function tracer have no name.
  tc_put_bytes_field(out, PB_GenericFtraceEvent_event_name, event->name.size ? event->name : TC_STR("function"));
  writer->event = out;
  if (event->number) {
    tc_kernel_event_walk(writer->trace, event, &writer->visitor);
  } else {
    put_text_fields(writer, body_of(event));
  }
  tc_put_close(out, generic);
}

// A new symbol goes out at once, and so before the bundle that uses it.
static uint32_t intern_symbol(tc_ftrace_writer *writer, tc_str symbol) {
  tc_buf *out = writer->packets->out;
  uint32_t known = writer->symbols.strings.count, iid = tc_pool_add(out->ctx, &writer->symbols, symbol);
  if (iid <= known) return iid;
  tc_nested packet = tc_packet_open(writer->packets);
  tc_nested interned = tc_put_open(out, PB_TracePacket_interned_data);
  tc_put_interned(out, PB_InternedData_kernel_symbols, iid, symbol);
  tc_put_close(out, interned);
  tc_put_close(out, packet);
  return iid;
}

static void put_other(tc_ftrace_writer *writer, tc_buf *out, const tc_kernel_event *event) {
  if (!event->number || event->number >= TC_FIRST_DESCRIBED_EVENT) {
    put_generic(writer, out, event);
    return;
  }
  tc_nested payload = tc_put_open(out, event->number);
  if (event->symbol_field) {
    TC_EACH_FIELD(field, event->payload) {
      if (field.number == event->symbol_field) field.value = intern_symbol(writer, event->symbol);
      tc_put_field(out, &field);
    }
  } else {
    tc_buf_put(out, event->payload);
  }
  tc_put_close(out, payload);
}

static void put_switch(const tc_trace *trace, tc_buf *out, const tc_kernel_event *event) {
  tc_nested payload = tc_put_open(out, PB_FtraceEvent_sched_switch);
  tc_put_bytes_field(out, PB_SchedSwitchFtraceEvent_prev_comm, tc_trace_string(trace, event->prev_comm));
  put_int(out, PB_SchedSwitchFtraceEvent_prev_pid, event->prev_pid);
  put_int(out, PB_SchedSwitchFtraceEvent_prev_prio, event->prev_prio);
  put_int(out, PB_SchedSwitchFtraceEvent_prev_state, event->prev_state);
  tc_put_bytes_field(out, PB_SchedSwitchFtraceEvent_next_comm, tc_trace_string(trace, event->next_comm));
  put_int(out, PB_SchedSwitchFtraceEvent_next_pid, event->next_pid);
  put_int(out, PB_SchedSwitchFtraceEvent_next_prio, event->next_prio);
  tc_put_close(out, payload);
}

static void put_waking(const tc_trace *trace, tc_buf *out, const tc_kernel_event *event) {
  tc_nested payload = tc_put_open(out, PB_FtraceEvent_sched_waking);
  tc_put_bytes_field(out, PB_SchedWakingFtraceEvent_comm, tc_trace_string(trace, event->next_comm));
  put_int(out, PB_SchedWakingFtraceEvent_pid, event->next_pid);
  put_int(out, PB_SchedWakingFtraceEvent_prio, event->next_prio);
  put_int(out, PB_SchedWakingFtraceEvent_target_cpu, event->target_cpu);
  tc_put_close(out, payload);
}

static void put_column_of_one(tc_buf *out, uint32_t field, uint64_t value) {
  tc_nested column = tc_put_open(out, field);
  tc_put_varint(out, value);
  tc_put_close(out, column);
}

// Only the compact form can leave open who ran before. It gets a bundle of its own, to keep its place in the order.
static void write_first_switch(tc_ftrace_writer *writer, const tc_kernel_event *event) {
  tc_ftrace_writer_flush(writer, event->cpu);
  tc_buf *out = &writer->bundles[event->cpu];
  tc_nested compact = tc_put_open(out, PB_FtraceEventBundle_compact_sched);
  tc_put_bytes_field(out, PB_FtraceEventBundle_CompactSched_intern_table,
                     tc_trace_string(writer->trace, event->next_comm));
  put_column_of_one(out, PB_FtraceEventBundle_CompactSched_switch_timestamp,
                    tc_packet_time(writer->packets, event->ts_ns));
  put_column_of_one(out, PB_FtraceEventBundle_CompactSched_switch_prev_state, event->prev_state);
  put_column_of_one(out, PB_FtraceEventBundle_CompactSched_switch_next_pid, (uint64_t)event->next_pid);
  put_column_of_one(out, PB_FtraceEventBundle_CompactSched_switch_next_prio, (uint64_t)event->next_prio);
  put_column_of_one(out, PB_FtraceEventBundle_CompactSched_switch_next_comm_index, 0);
  tc_put_close(out, compact);
  tc_ftrace_writer_flush(writer, event->cpu);
}

static void write_event(void *self, const tc_kernel_event *event) {
  tc_ftrace_writer *writer = self;
  const tc_trace *trace = writer->trace;
  if (event->thread == TC_NONE) {
    if (event->kind == TC_KERNEL_SWITCH) write_first_switch(writer, event);
    if (event->kind == TC_KERNEL_OTHER) tc_count(trace->ctx, &NOT_AN_EVENT);
    return;
  }
  tc_buf *out = &writer->bundles[event->cpu];
  tc_nested nested = tc_put_open(out, PB_FtraceEventBundle_event);
  tc_put_varint_field(out, PB_FtraceEvent_timestamp, tc_packet_time(writer->packets, event->ts_ns));
  tc_put_varint_field(out, PB_FtraceEvent_pid, (uint32_t)trace->identities.threads.items[event->thread].tid);
  if (event->flags) tc_put_varint_field(out, PB_FtraceEvent_common_flags, event->flags);
  if (event->kind == TC_KERNEL_SWITCH) {
    put_switch(trace, out, event);
  } else if (event->kind == TC_KERNEL_COMPACT_WAKING) {
    put_waking(trace, out, event);
  } else {
    put_other(writer, out, event);
  }
  tc_put_close(out, nested);
  if (out->size >= BUNDLE_BYTES) tc_ftrace_writer_flush(writer, event->cpu);
}

// The kernel's version says what the bits of a task's state mean.
static void write_kernel_version(tc_ftrace_writer *writer) {
  tc_buf *out = writer->packets->out;
  uint32_t version = writer->trace->kernel_version;
  tc_nested packet = tc_packet_open(writer->packets), info = tc_put_open(out, PB_TracePacket_system_info);
  tc_nested utsname = tc_put_open(out, PB_SystemInfo_utsname);
  tc_put_bytes_field(out, PB_Utsname_sysname, TC_STR("Linux"));
  tc_nested release = tc_put_open(out, PB_Utsname_release);
  tc_buf_put_uint(out, version / 1000);
  tc_buf_put_byte(out, '.');
  tc_buf_put_uint(out, version % 1000);
  TC_BUF_PUT(out, ".0");
  tc_put_close(out, release);
  tc_put_close(out, utsname);
  tc_put_close(out, info);
  tc_put_close(out, packet);
}

tc_sink tc_ftrace_writer_start(tc_ftrace_writer *writer) {
  if (!writer->is_started && writer->trace->kernel_version != TC_DEFAULT_KERNEL_VERSION) write_kernel_version(writer);
  writer->is_started = true;
  return (tc_sink){writer, .kernel_event = write_event};
}
