// Compiled for size.
#include "output/pftrace/kernels.h"

#include "fields.h"
#include "timeline/origins/switching.h"

typedef struct {
  tc_packet_writer packets;
  // NULL for a machine without kernel events.
  tc_ftrace_writer *events;
  tc_sink sink;
} kernel;

struct tc_kernel_writers {
  tc_trace *trace;
  tc_packet_writer *host_packets;
  // By machine.
  kernel *kernels;
};

tc_kernel_writers *tc_kernel_writers_create(tc_trace *trace, tc_packet_writer *host_packets) {
  tc_kernel_writers *self = TC_NEW(trace->ctx, tc_kernel_writers);
  kernel *kernels = tc_alloc(trace->ctx, trace->origins.machines.count, sizeof *kernels);
  if (!self || !kernels) return NULL;
  *self = (tc_kernel_writers){trace, host_packets, kernels};
  return self;
}

static void put_process_tree(const tc_trace *trace, tc_buf *out, uint32_t machine) {
  const tc_identities *ids = &trace->identities;
  tc_nested tree = tc_put_open(out, PB_TracePacket_process_tree);
  TC_VEC_EACH(const tc_process, process, &ids->processes) {
    if (process->machine != machine || !process->name) continue;
    tc_nested item = tc_put_open(out, PB_ProcessTree_processes);
    tc_put_varint_field(out, PB_ProcessTree_Process_pid, (uint32_t)process->pid);
    tc_put_bytes_field(out, PB_ProcessTree_Process_cmdline, tc_trace_string(trace, process->name));
    tc_put_close(out, item);
  }
  TC_VEC_EACH(const tc_thread, thread, &ids->threads) {
    if (thread->machine != machine || thread->process == TC_NONE) continue;
    tc_nested item = tc_put_open(out, PB_ProcessTree_threads);
    tc_put_varint_field(out, PB_ProcessTree_Thread_tid, (uint32_t)thread->tid);
    tc_put_varint_field(out, PB_ProcessTree_Thread_tgid, (uint32_t)ids->processes.items[thread->process].pid);
    if (thread->name) tc_put_bytes_field(out, PB_ProcessTree_Thread_name, tc_trace_string(trace, thread->name));
    tc_put_close(out, item);
  }
  tc_put_close(out, tree);
}

static void introduce(tc_kernel_writers *self, uint32_t machine) {
  tc_packet_writer *packets = &self->kernels[machine].packets;
  tc_buf *out = self->host_packets->out;
  *packets = (tc_packet_writer){out, self->host_packets->shift_ns, machine + 1};
  tc_packet_write_first(packets);
  tc_nested packet = tc_packet_open(packets), info = tc_put_open(out, PB_TracePacket_system_info);
  tc_put_bytes_field(out, PB_SystemInfo_machine_name,
                     tc_str_of(tc_machine_label(&self->trace->origins.machines.items[machine])));
  tc_put_close(out, info);
  tc_put_close(out, packet);
  packet = tc_packet_open(packets);
  tc_put_varint_field(out, PB_TracePacket_timestamp, 0);
  put_process_tree(self->trace, out, machine);
  tc_put_close(out, packet);
}

static void write_event(void *state, const tc_kernel_event *event) {
  tc_kernel_writers *self = state;
  // A comment among the lines has no thread, and is only counted.
  bool is_comment = event->thread == TC_NONE && event->kind != TC_KERNEL_SWITCH;
  const kernel *own =
      &self->kernels[is_comment ? tc_main_machine(self->trace) : tc_machine_of_event(self->trace, event)];
  if (own->events) own->sink.kernel_event(own->sink.self, event);
}

tc_sink tc_kernel_writers_start(tc_kernel_writers *self) {
  tc_trace *trace = self->trace;
  for (uint32_t index = 0; index < trace->origins.all.count; index++) {
    const tc_origin *origin = &trace->origins.all.items[index];
    kernel *own = &self->kernels[origin->machine];
    bool is_host = origin->machine == tc_main_machine(trace);
    if (own->events || !(index == trace->main_origin || (origin->has_events && origin->has_kernel_events))) continue;
    if (!is_host) introduce(self, origin->machine);
    // For the version of its kernel.
    tc_trace_enter_origin(trace, index);
    own->events = tc_ftrace_writer_create(trace, is_host ? self->host_packets : &own->packets);
    if (own->events) own->sink = tc_ftrace_writer_start(own->events);
  }
  return (tc_sink){self, .kernel_event = write_event};
}

bool tc_kernel_writers_flush(tc_kernel_writers *self, uint32_t number) {
  tc_ftrace_writer *events = self->kernels[number / TC_MAX_CPUS].events;
  if (events) tc_ftrace_writer_flush(events, number % TC_MAX_CPUS);
  return number + 1 < self->trace->origins.machines.count * TC_MAX_CPUS;
}
