// Compiled for size.
#include "output/pftrace/file.h"

#include <inttypes.h>

#include "base/words.h"
#include "fields.h"
#include "output/pftrace/events.h"
#include "output/pftrace/kernels.h"
#include "timeline/origins/switching.h"

static const tc_anomaly NO_PROCESS = {
    "pftrace_thread_name", "names of threads that neither a process nor a kernel event is known for, left out",
    TC_CAVEAT};
static const tc_anomaly STYLED = {"pftrace_event_members",
                                  "colours and stack frames of events (cname, sf, stack), left out", TC_CAVEAT};
static const tc_anomaly MEMBERS = {"pftrace_members", "traces with top-level members that were left out", TC_CAVEAT};
static const tc_anomaly SHIFTED = {"pftrace_shifted", "traces whose times were moved later", TC_CAVEAT};

typedef struct {
  tc_trace *trace;
  const tc_selection *selection;
  tc_packet_writer packets;
  tc_descriptors descriptors;
  tc_event_writer *events;
  tc_kernel_writers *kernels;
  // The keys of the document's members that have been met.
  tc_buf member_keys;
} pftrace_file;

static void *create(const tc_consumer_setup *setup) {
  tc_trace *trace = setup->trace;
  pftrace_file *file = TC_NEW(trace->ctx, pftrace_file);
  if (!file) return NULL;
  *file = (pftrace_file){trace, setup->selection, {setup->out}, {trace, &file->packets}, .member_keys.ctx = trace->ctx};
  // The same for every cut, so that the cuts of one trace line up.
  if (trace->first_ns < 0) {
    file->packets.shift_ns = 0 - (uint64_t)trace->first_ns;
    tc_tell(trace->ctx, &SHIFTED, "protobuf has no times below 0, so all were moved later by %" PRIu64 " ns",
            file->packets.shift_ns);
    if (tc_packet_time(&file->packets, trace->last_ns) > INT64_MAX)
      tc_fail(trace->ctx, TC_OVER_LIMIT, "the trace lasts longer than protobuf's limit of 292 years");
  }
  tc_count_many(trace->ctx, &STYLED, trace->kept_text.styled_events);
  tc_packet_write_first(&file->packets);
  file->events = tc_event_writer_create(trace, &file->descriptors);
  file->kernels = tc_kernel_writers_create(trace, &file->packets);
  return file;
}

static bool lives_in_span(const pftrace_file *file, int64_t start_ns, int64_t end_ns) {
  return start_ns <= file->selection->to_ns && (end_ns == TC_NO_TIME || end_ns >= file->selection->from_ns);
}

// The process tree of its own machine describes what is on such a machine.
static bool has_other_kernel(const tc_trace *trace, uint32_t machine) {
  return machine != tc_main_machine(trace) && trace->origins.machines.items[machine].has_kernel_events;
}

// These two describe what has something to say. The rest is described when an event needs it.
static bool name_process(void *self, uint32_t index) {
  pftrace_file *file = self;
  if (index == file->trace->identities.processes.count) return false;
  const tc_process *process = &file->trace->identities.processes.items[index];
  if (has_other_kernel(file->trace, process->machine)) return true;
  if ((process->name || process->labels || process->has_sort_index) && tc_selects_process(file->selection, index) &&
      lives_in_span(file, process->start_ns, process->end_ns)) {
    tc_describe_process(&file->descriptors, index);
  }
  return true;
}

static bool name_thread(void *self, uint32_t index) {
  pftrace_file *file = self;
  if (index == file->trace->identities.threads.count) return false;
  const tc_thread *thread = &file->trace->identities.threads.items[index];
  bool is_idle = !index;
  if (is_idle || !tc_selects_thread(file->selection, index) || !lives_in_span(file, thread->start_ns, thread->end_ns))
    return true;
  if (has_other_kernel(file->trace, thread->machine)) return true;
  if (thread->process == TC_NONE) {
    // A descriptor needs a pid. A name of a higher rank is in the kernel's events.
    if (thread->name && !thread->name_rank) tc_count(file->trace->ctx, &NO_PROCESS);
  } else if (thread->name || thread->has_sort_index || file->trace->has_kernel_events) {
    tc_describe_thread(&file->descriptors, index);
  }
  return true;
}

static bool write_metadata(void *self, uint32_t index) {
  pftrace_file *file = self;
  const tc_trace *trace = file->trace;
  if (index == trace->metadata.count) return false;
  tc_buf *out = file->packets.out;
  // The UI counts this packet's time among those of the events.
  int64_t start_ns = trace->first_ns > trace->last_ns ? 0 : TC_MAX(trace->first_ns, file->selection->from_ns);
  tc_nested packet = tc_packet_open(&file->packets);
  tc_put_varint_field(out, PB_TracePacket_timestamp, tc_packet_time(&file->packets, start_ns));
  // Perfetto takes Chrome's packets to be on another clock, unless they say.
  tc_put_varint_field(out, PB_TracePacket_timestamp_clock_id, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME);
  tc_nested bundle = tc_put_open(out, PB_TracePacket_chrome_events),
            item = tc_put_open(out, PB_ChromeEventBundle_metadata);
  tc_put_bytes_field(out, PB_ChromeMetadata_name, tc_trace_string(trace, trace->metadata.items[index].key));
  tc_put_bytes_field(out, PB_ChromeMetadata_json_value, tc_buf_view(&trace->metadata.items[index].json));
  tc_put_close(out, item);
  tc_put_close(out, bundle);
  tc_put_close(out, packet);
  return true;
}

static bool has_key(tc_str keys, tc_str key) {
  while (keys.size) {
    if (tc_str_equals(tc_trim_start(tc_str_split(&keys, ',')), key)) return true;
  }
  return false;
}

static void note_member(pftrace_file *file, tc_str key) {
  // The one says nothing of the trace, and the descriptors have the names of the other.
  if (tc_str_equals(key, TC_STR("displayTimeUnit")) || tc_str_equals(key, TC_STR("androidProcessDump"))) return;
  // Several sources have the same keys.
  if (file->member_keys.size > TC_MAX_MESSAGE_BYTES || has_key(tc_buf_view(&file->member_keys), key)) return;
  if (file->member_keys.size) TC_BUF_PUT(&file->member_keys, ", ");
  tc_buf_put(&file->member_keys, key);
}

// Strict JSON has no newline of its own, so only the piece that precedes a key has one.
static bool report_members(void *self, uint32_t index) {
  pftrace_file *file = self;
  tc_store *store = file->trace->lanes[TC_LANE_DOCUMENT];
  if (!index) tc_store_rewind(store);
  tc_record piece;
  if (tc_store_next(store, &piece)) {
    if (tc_str_ends_with(piece.bytes, TC_STR("\n\"")) && tc_store_next(store, &piece)) note_member(file, piece.bytes);
    return true;
  }
  if (file->member_keys.size)
    tc_tell(file->trace->ctx, &MEMBERS, "protobuf has no place for these members of the JSON: %s",
            tc_buf_c_string(&file->member_keys));
  return false;
}

static bool plan_lane(tc_replay_plan *plan, tc_lane lane, tc_sink sink) {
  plan->lane = lane;
  plan->sink = sink;
  plan->wants.clipping = true;
  return true;
}

static bool plan_kernel_events(void *self, tc_replay_plan *plan) {
  pftrace_file *file = self;
  plan->wants.all_kernels = true;
  return plan_lane(plan, TC_LANE_SYSTEM, tc_kernel_writers_start(file->kernels));
}

static bool flush_cpu(void *self, uint32_t index) {
  return tc_kernel_writers_flush(((pftrace_file *)self)->kernels, index);
}

static bool plan_rehearsal(void *self, tc_replay_plan *plan) {
  pftrace_file *file = self;
  plan->is_rehearsal = plan->wants.only_shapes = true;
  return plan_lane(plan, TC_LANE_EVENTS, tc_event_writer_rehearse(file->events));
}

static bool plan_events(void *self, tc_replay_plan *plan) {
  pftrace_file *file = self;
  return plan_lane(plan, TC_LANE_EVENTS, tc_event_writer_start(file->events));
}

static bool finish_events(void *self, uint32_t index) {
  (void)index;
  tc_event_writer_finish(((pftrace_file *)self)->events);
  return false;
}

static const tc_part PARTS[] = {
    {name_process},
    {name_thread},
    {write_metadata},
    {report_members},
    {.plan = plan_kernel_events},
    {flush_cpu},
    {.plan = plan_rehearsal},
    {.plan = plan_events},
    {finish_events},
    {0},
};

// Of the packets of a protobuf source it holds the kinds that JSON holds.
const tc_consumer tc_pftrace_file = {.wants_events = true, .needs_identities = true, create, PARTS, TC_OUTPUT_JSON};
