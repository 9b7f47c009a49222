// The events of a bundle as items.
#include "input/kernel/marker_parser.h"
#include "packets/cut/divider.h"
#include "packets/cut/moving.h"

#define EVENT(name) PB_FtraceEvent_##name
#define FIELD(message, name) PB_##message##FtraceEvent_##name

// What the events of one key share, besides their ids.
typedef enum { OF_SYSTEM, OF_CPU, OF_THREAD, OF_PROCESS } reach;

// What viewers draw as a counter or as a slice. Field numbers are 0 for what a kind lacks.
typedef struct {
  uint16_t kind;
  // For a slice, the kind of event that ends it. If that is the same kind, the field `starts` tells which it is.
  uint16_t end;
  uint8_t reach;
  uint8_t ids[3];
  uint8_t pid, starts;
  // What a begin and its end both have, under one number.
  uint8_t subject;
} rule;

static const rule RULES[] = {
    {EVENT(cpu_frequency), .ids = {FIELD(CpuFrequency, cpu_id)}},
    {EVENT(cpu_frequency_limits), .ids = {FIELD(CpuFrequencyLimits, cpu_id)}},
    {EVENT(cpu_idle), .ids = {FIELD(CpuIdle, cpu_id)}},
    {EVENT(sched_cpu_hotplug), .ids = {FIELD(SchedCpuHotplug, affected_cpu)}},
    {EVENT(gpu_frequency), .ids = {FIELD(GpuFrequency, gpu_id)}},
    {EVENT(devfreq_frequency), .ids = {FIELD(DevfreqFrequency, dev_name)}},
    {EVENT(clock_set_rate), .ids = {FIELD(ClockSetRate, name)}},
    {EVENT(clock_enable), .ids = {FIELD(ClockEnable, name)}},
    {EVENT(clock_disable), .ids = {FIELD(ClockDisable, name)}},
    {EVENT(clk_set_rate), .ids = {FIELD(ClkSetRate, name)}},
    {EVENT(thermal_temperature), .ids = {FIELD(ThermalTemperature, thermal_zone)}},
    {EVENT(cdev_update), .ids = {FIELD(CdevUpdate, type)}},
    {EVENT(ion_heap_grow), .ids = {FIELD(IonHeapGrow, heap_name)}},
    {EVENT(ion_heap_shrink), .ids = {FIELD(IonHeapShrink, heap_name)}},
    {EVENT(ion_stat)},
    {EVENT(dma_heap_stat)},
    {EVENT(gpu_mem_total), .ids = {FIELD(GpuMemTotal, gpu_id), FIELD(GpuMemTotal, pid)},
     .pid = FIELD(GpuMemTotal, pid)},
    {EVENT(oom_score_adj_update), .ids = {FIELD(OomScoreAdjUpdate, pid)}, .pid = FIELD(OomScoreAdjUpdate, pid)},
    {EVENT(rss_stat), .reach = OF_PROCESS,
     .ids = {FIELD(RssStat, member), FIELD(RssStat, mm_id), FIELD(RssStat, curr)}},
    {EVENT(rss_stat_throttled), .reach = OF_PROCESS,
     .ids = {FIELD(RssStatThrottled, member), FIELD(RssStatThrottled, mm_id), FIELD(RssStatThrottled, curr)}},
    {EVENT(mm_event_record), .reach = OF_PROCESS, .ids = {FIELD(MmEventRecord, type)}},
    {EVENT(irq_handler_entry), EVENT(irq_handler_exit), OF_CPU, .subject = FIELD(IrqHandlerEntry, irq)},
    {EVENT(softirq_entry), EVENT(softirq_exit), OF_CPU, .subject = FIELD(SoftirqEntry, vec)},
    {EVENT(workqueue_execute_start), EVENT(workqueue_execute_end), OF_THREAD,
     .subject = FIELD(WorkqueueExecuteStart, work)},
    {EVENT(funcgraph_entry), EVENT(funcgraph_exit), OF_THREAD},
    {EVENT(sys_enter), EVENT(sys_exit), OF_THREAD, .subject = FIELD(SysEnter, id)},
    {EVENT(dma_fence_wait_start), EVENT(dma_fence_wait_end), OF_THREAD},
    {EVENT(dma_fence_init), EVENT(dma_fence_signaled),
     .ids = {FIELD(DmaFenceInit, context), FIELD(DmaFenceInit, seqno)}},
    {EVENT(scm_call_start), EVENT(scm_call_end), OF_THREAD},
    {EVENT(mm_vmscan_direct_reclaim_begin), EVENT(mm_vmscan_direct_reclaim_end), OF_THREAD},
    {EVENT(mm_shrink_slab_start), EVENT(mm_shrink_slab_end), OF_THREAD},
    {EVENT(suspend_resume), EVENT(suspend_resume), .ids = {FIELD(SuspendResume, action), FIELD(SuspendResume, val)},
     .starts = FIELD(SuspendResume, start)},
    {EVENT(suspend_resume_minimal), EVENT(suspend_resume_minimal), .starts = FIELD(SuspendResumeMinimal, start)},
};

enum { RULED_KINDS = 1024, BINDER_IS_ONE_WAY = 1 };
// Kinds of key, apart from those of payloads.
enum { THREAD_STACK = TC_MAX_FIELD_NUMBER + 16, MARKER, RULED };

typedef struct tc_kernel_rules {
  // An index into RULES, plus 1.
  uint8_t by_kind[RULED_KINDS];
  tc_kernel_event marker_source;
} kernel_rules;

static kernel_rules *index_rules(tc_ctx *ctx) {
  kernel_rules *rules = TC_NEW(ctx, kernel_rules);
  for (size_t index = 0; rules && index < TC_COUNT_OF(RULES); index++) {
    rules->by_kind[RULES[index].kind] = (uint8_t)(index + 1);
    if (RULES[index].end) rules->by_kind[RULES[index].end] = (uint8_t)(index + 1);
  }
  return rules;
}

typedef struct {
  tc_divider *divider;
  uint32_t cpu, clock;
  // Events before the first are dropped, and those before the second have no effects.
  int64_t start_ns, settled_ns;
} bundle_state;

// Negative if readers drop the event, and INT64_MAX if it lies past the span.
TC_INLINE int64_t time_of(const bundle_state *bundle, uint64_t timestamp) {
  tc_time time = tc_clocks_convert(bundle->divider->outline->clocks, bundle->clock, (int64_t)timestamp);
  if (time.state != TC_TIME_KNOWN || time.ns < bundle->start_ns) return -1;
  return time.ns > bundle->divider->selection->to_ns ? INT64_MAX : time.ns;
}

// ---- Switches and wakings

static void add_row(const bundle_state *bundle, int64_t ts_ns, const tc_sched_event *event) {
  uint8_t values[TC_SCHED_COLUMNS * TC_MAX_VARINT_BYTES], *at = values;
  at = tc_encode_varint(at, event->row.of[TC_SCHED_PID]);
  at = tc_encode_varint(at, event->row.of[TC_SCHED_PRIO]);
  at = tc_encode_varint(at, event->row.of[TC_SCHED_DETAIL]);
  if (event->row.has_flags) at = tc_encode_varint(at, event->row.of[TC_SCHED_FLAGS]);
  tc_item item = {ts_ns,
                  TC_ITEM_SCHED_ROW,
                  .kind = event->kind == TC_SCHED_SWITCH ? EVENT(sched_switch) : EVENT(sched_waking),
                  .origin = bundle->cpu,
                  .thread = TC_NONE,
                  .process = TC_NONE,
                  .envelope = tc_str_between(values, at),
                  .bytes = event->row.comm};
  tc_item_store(bundle->divider->items, &item);
}

bool tc_item_sched_event(const tc_item *item, tc_sched_event *event) {
  if (item->form != TC_ITEM_SCHED_ROW) {
    tc_cursor cursor = tc_cursor_over(item->bytes);
    tc_bundle_event normal;
    bool is_sched =
        item->form == TC_ITEM_KERNEL_EVENT && (item->kind == EVENT(sched_switch) || item->kind == EVENT(sched_waking));
    return is_sched && tc_bundle_next_event(&cursor, &normal) &&
           tc_sched_event_read(item->kind, normal.payload.bytes, event);
  }
  tc_cursor values = tc_cursor_over(item->envelope);
  *event =
      (tc_sched_event){item->kind == EVENT(sched_switch) ? TC_SCHED_SWITCH : TC_SCHED_WAKING, .row.comm = item->bytes};
  event->row.of[TC_SCHED_PID] = tc_record_varint(&values);
  event->row.of[TC_SCHED_PRIO] = tc_record_varint(&values);
  event->row.of[TC_SCHED_DETAIL] = tc_record_varint(&values);
  event->row.has_flags = tc_cursor_varint(&values, &event->row.of[TC_SCHED_FLAGS]);
  return true;
}

// The rows of one kind, with the next one read ahead.
typedef struct {
  tc_cursor *columns;
  tc_sched_event next;
  bool has_next;
} row_reader;

TC_INLINE void read_row(const tc_compact_sched *compact, row_reader *rows) {
  tc_sched_row *row = &rows->next.row;
  rows->has_next = tc_sched_next_row(rows->columns, compact->comms.count, row->of);
  if (!rows->has_next) return;
  row->has_flags = tc_cursor_varint(&rows->columns[TC_SCHED_FLAGS], &row->of[TC_SCHED_FLAGS]);
  row->comm = compact->comms.items[row->of[TC_SCHED_COMM]];
}

TC_NOINLINE static void divide_rows(const bundle_state *bundle, row_reader *rows, uint64_t until) {
  tc_divider *self = bundle->divider;
  for (; rows->has_next && rows->next.row.of[TC_SCHED_TIME] <= until; read_row(&self->compact, rows)) {
    int64_t ts_ns = time_of(bundle, rows->next.row.of[TC_SCHED_TIME]);
    if (ts_ns < 0 || ts_ns == INT64_MAX) continue;
    if (ts_ns < self->selection->from_ns) {
      tc_scheduler_follow(&self->scheduler, bundle->cpu, ts_ns, &rows->next);
    } else {
      add_row(bundle, ts_ns, &rows->next);
    }
  }
}

// ---- Other events

static uint32_t process_with_pid(const tc_divider *self, const tc_item *item, int64_t pid) {
  return tc_id_index_find(&self->outline->processes, pid, item->ts_ns);
}

// Slices of different kinds nest on one thread, but each ends only those of its own.
static void put_on_thread(const tc_divider *self, tc_item *item, uint64_t tid, tc_item_role role, uint32_t family) {
  item->role = role;
  // Each CPU has an idle thread of its own.
  item->key = tc_key_add(tc_divider_key(self, THREAD_STACK, tid), tid ? item->thread : item->origin);
  item->category = family;
  if (tid) item->flags |= TC_ITEM_IS_ON_THREAD;
}

static void apply_marker(const tc_divider *self, tc_item *item, uint64_t tid, const tc_marker *marker) {
  if (marker->kind == 'B' || marker->kind == 'E') {
    put_on_thread(self, item, tid, marker->kind == 'B' ? TC_ROLE_BEGIN : TC_ROLE_END, EVENT(print));
    return;
  }
  if (marker->kind == 'I' || marker->kind == 'N') return;
  bool has_track = marker->kind == 'G' || marker->kind == 'H', is_counter = marker->kind == 'C';
  bool is_global = tc_marker_is_global(marker);
  if (!is_global) item->process = process_with_pid(self, item, marker->pid);
  uint64_t key = tc_divider_key(self, MARKER, is_global ? 0 : (uint64_t)item->process << 32 | (uint32_t)marker->pid);
  key = tc_key_add(key, is_counter ? 'C' : has_track ? 'G' : 'S');
  item->key =
      tc_key_add(tc_str_hash(has_track ? marker->track : marker->name, key), is_counter ? 0 : (uint64_t)marker->value);
  item->role = is_counter            ? TC_ROLE_VALUE
               : marker->kind == 'S' ? TC_ROLE_SOLE_BEGIN
               : marker->kind == 'G' ? TC_ROLE_BEGIN
                                     : TC_ROLE_END;
}

static void apply_rule(const tc_divider *self, tc_item *item, const tc_bundle_event *event, const rule *how) {
  bool starts = item->kind == how->kind && !how->starts;
  if (how->reach == OF_PROCESS) item->process = tc_outline_process_of(self->outline, item->thread);
  uint64_t within = how->reach == OF_CPU ? item->origin : 0;
  if (how->reach == OF_PROCESS) within = item->process == TC_NONE ? ~event->pid : item->process;
  item->key = tc_key_add(tc_divider_key(self, RULED, how->kind), within);
  tc_cursor cursor = tc_cursor_over(event->payload.bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == how->starts) starts = field.value;
    if (field.number == how->pid && field.value) item->process = process_with_pid(self, item, (int32_t)field.value);
    if (field.number != how->ids[0] && field.number != how->ids[1] && field.number != how->ids[2]) continue;
    // An id of 0 is the same as one that is absent.
    if (field.value) item->key += tc_divider_key(self, field.number, field.value);
    if (field.bytes.size) item->key += tc_str_hash(field.bytes, self->ctx->host.hash_seed);
  }
  item->role = !how->end ? TC_ROLE_VALUE : starts ? TC_ROLE_BEGIN : TC_ROLE_END;
  if (how->reach == OF_THREAD) put_on_thread(self, item, event->pid, item->role, how->kind);
}

// A call begins a slice on its sender, and another on its receiver. The reply ends the second, and its receipt the
// first.
static void apply_binder(const tc_divider *self, tc_item *item, const tc_bundle_event *event) {
  tc_str payload = event->payload.bytes;
  tc_item_role role = TC_ROLE_RECEIPT;
  if (item->kind == EVENT(binder_transaction)) {
    bool is_one_way = tc_find_field(payload, FIELD(BinderTransaction, flags)).value & BINDER_IS_ONE_WAY;
    role = is_one_way ? TC_ROLE_NONE : TC_ROLE_BEGIN;
    if (tc_find_field(payload, FIELD(BinderTransaction, reply)).value) role = TC_ROLE_END;
    item->flags |= TC_ITEM_SENDS;
  }
  put_on_thread(self, item, event->pid, role, EVENT(binder_transaction));
  item->name = (uint32_t)tc_find_field(payload, FIELD(BinderTransaction, debug_id)).value;
}

static bool selects(const tc_divider *self, const tc_item *item, tc_str payload, bool is_marker) {
  const tc_selection *selection = self->selection;
  bool has_process = tc_selects_thread(selection, item->thread);
  if (item->thread == TC_NONE) has_process = tc_selects_process(selection, TC_NONE);
  if (item->kind == EVENT(binder_transaction) && !has_process) {
    int32_t receiver = (int32_t)tc_find_field(payload, FIELD(BinderTransaction, to_proc)).value;
    has_process = tc_selects_process(selection, process_with_pid(self, item, receiver));
  }
  const tc_trace *trace = self->outline->trace;
  const tc_schema_field *known = tc_schema_find_field(trace->ftrace_schema, trace->ftrace_event_type, item->kind);
  return has_process && tc_selects_kernel_name(selection, known ? known->name : TC_STR(""), is_marker);
}

TC_INLINE void divide_event(const bundle_state *bundle, const tc_bundle_event *event, int64_t ts_ns) {
  tc_divider *self = bundle->divider;
  kernel_rules *rules = self->kernel_rules;
  uint32_t kind = event->payload.number, ruled = kind < RULED_KINDS ? rules->by_kind[kind] : 0;
  bool has_effects = ts_ns >= bundle->settled_ns, is_early = ts_ns < self->selection->from_ns;
  bool is_binder = kind == EVENT(binder_transaction) || kind == EVENT(binder_transaction_received);
  tc_marker marker;
  rules->marker_source.number = kind;
  rules->marker_source.payload = event->payload.bytes;
  bool is_marker = !ruled && tc_marker_parse(&rules->marker_source, &marker);
  if (is_early && !(has_effects && (is_marker || ruled || is_binder))) return;

  tc_item item;
  tc_zero(&item, sizeof item);
  item.ts_ns = ts_ns;
  item.form = TC_ITEM_KERNEL_EVENT;
  item.kind = kind;
  item.origin = bundle->cpu;
  item.thread = tc_id_index_find(&self->outline->threads, (int32_t)event->pid, ts_ns);
  item.process = TC_NONE;
  item.bytes = event->whole_field;
  if (has_effects && is_marker) apply_marker(self, &item, event->pid, &marker);
  if (has_effects && ruled) apply_rule(self, &item, event, &RULES[ruled - 1]);
  if (has_effects && is_binder) apply_binder(self, &item, event);
  // Switches and wakings are chosen when they are written, by what is running.
  bool is_sched = kind == EVENT(sched_switch) || kind == EVENT(sched_waking);
  if (self->is_filtered && !is_sched && !selects(self, &item, event->payload.bytes, is_marker))
    item.flags |= TC_ITEM_IS_UNSELECTED;
  if (tc_symbol_field_of(kind) && tc_divider_wants(self, &item)) tc_divider_use_tables(self, &item);
  tc_divider_add(self, &item);
}

TC_NOINLINE static void divide_events(const bundle_state *bundle, tc_cursor events, row_reader *switches) {
  tc_divider *self = bundle->divider;
  for (tc_bundle_event event; tc_bundle_next_event(&events, &event);) {
    int64_t ts_ns = event.has_timestamp && event.payload.number ? time_of(bundle, event.timestamp) : -1;
    if (ts_ns == INT64_MAX && self->outline->are_bundles_in_order) return;
    if (ts_ns < 0 || ts_ns == INT64_MAX) continue;
    // A compact switch stops the thread of the switch before it, which may be a normal one.
    if (event.payload.number == EVENT(sched_switch)) divide_rows(bundle, switches, event.timestamp);
    tc_sched_event sched;
    if (ts_ns >= self->selection->from_ns || !tc_sched_event_read(event.payload.number, event.payload.bytes, &sched)) {
      divide_event(bundle, &event, ts_ns);
    } else if (ts_ns >= bundle->settled_ns) {
      tc_scheduler_follow(&self->scheduler, bundle->cpu, ts_ns, &sched);
    }
  }
}

// Descriptions of events go to every piece. Losses, errors and what we do not know go by the bundle's first time.
static void divide_rest(const bundle_state *state, const tc_bundle *bundle, tc_str bytes) {
#define BUNDLE_BIT(name) TC_FIELD_BIT(PB_FtraceEventBundle_##name)
  const uint64_t times = BUNDLE_BIT(ftrace_clock) | BUNDLE_BIT(ftrace_timestamp) | BUNDLE_BIT(boot_timestamp) |
                         BUNDLE_BIT(last_read_event_timestamp) | BUNDLE_BIT(previous_bundle_end_timestamp);
  tc_divider *self = state->divider;
  tc_buf *rest = &self->payload;
  if (!tc_cursor_is_done(&bundle->descriptions)) {
    rest->size = 0;
    tc_put_fields_among(rest, bytes, BUNDLE_BIT(cpu) | BUNDLE_BIT(generic_event_descriptors));
    tc_item item = tc_payload_item(PB_TracePacket_ftrace_events, 0, tc_buf_view(rest));
    item.flags = TC_ITEM_IS_ASIDE;
    tc_divider_add_constant(self, &item, 0);
  }
  if (!bundle->has_remarks) return;
  rest->size = 0;
  tc_put_fields_except(rest, bytes, TC_BUNDLE_EVENT_FIELDS | times | BUNDLE_BIT(generic_event_descriptors));
  tc_cursor events = bundle->events, deltas = self->compact.columns[TC_SCHED_SWITCH][TC_SCHED_TIME];
  tc_bundle_event first = {.timestamp = bundle->start};
  if (!tc_bundle_next_event(&events, &first)) tc_cursor_varint(&deltas, &first.timestamp);
  tc_item item = tc_payload_item(PB_TracePacket_ftrace_events, time_of(state, first.timestamp), tc_buf_view(rest));
  item.flags = TC_ITEM_IS_ASIDE;
  if (item.ts_ns != INT64_MAX) tc_divider_add(self, &item);
}

void tc_divide_bundle(tc_divider *self, tc_str bytes) {
  const tc_trace *trace = self->outline->trace;
  tc_bundle bundle = tc_bundle_read(bytes);
  uint32_t clock = bundle.has_cpu ? tc_bundle_clock(&bundle, self->outline->clocks, self->sequence->id) : 0;
  if (!self->kernel_rules) self->kernel_rules = index_rules(self->ctx);
  if (!clock || !self->kernel_rules) return;
  self->lowest_cpu = TC_MIN(self->lowest_cpu, bundle.cpu);
  bundle_state state = {self, bundle.cpu, clock, TC_MAX(trace->ftrace_start_ns, 0), trace->ftrace_settled_ns};
  tc_compact_sched_read(self->ctx, bundle.compact, &self->compact);
  divide_rest(&state, &bundle, bytes);
  row_reader rows[TC_SCHED_KINDS];
  for (tc_sched_kind kind = 0; kind < TC_SCHED_KINDS; kind++) {
    rows[kind] = (row_reader){self->compact.columns[kind], {kind}};
    read_row(&self->compact, &rows[kind]);
    if (rows[kind].has_next && time_of(&state, rows[kind].next.row.of[TC_SCHED_TIME]) == INT64_MAX)
      rows[kind].has_next = false;
  }
  divide_events(&state, bundle.events, &rows[TC_SCHED_SWITCH]);
  for (tc_sched_kind kind = 0; kind < TC_SCHED_KINDS; kind++) divide_rows(&state, &rows[kind], UINT64_MAX);
}

// ---- At the edges of a piece

int32_t tc_named_tid(uint32_t kind, tc_str payload) {
  if (kind == EVENT(task_newtask)) return (int32_t)tc_find_field(payload, FIELD(TaskNewtask, pid)).value;
  return kind == EVENT(task_rename) ? (int32_t)tc_find_field(payload, FIELD(TaskRename, pid)).value : 0;
}

static void put_end_marker(tc_buf *out, const tc_marker *begin) {
  bool has_cookie = begin->kind == 'S' || begin->kind == 'G';
  tc_nested print = tc_put_open(out, EVENT(print));
  tc_nested text = tc_put_open(out, FIELD(Print, buf));
  tc_buf_put_byte(out, begin->kind == 'S' ? 'F' : begin->kind == 'G' ? 'H' : 'E');
  if (has_cookie) {
    tc_buf_put_byte(out, '|');
    tc_buf_put_uint(out, (uint32_t)begin->pid);
    tc_buf_put_byte(out, '|');
    tc_buf_put(out, begin->kind == 'G' ? begin->track : begin->name);
    tc_buf_put_byte(out, '|');
    tc_buf_put_int(out, begin->value);
  }
  tc_buf_put_byte(out, '\n');
  tc_put_close(out, text);
  tc_put_close(out, print);
}

void tc_put_kernel_end(tc_buf *out, uint32_t kind, tc_str payload) {
  for (const rule *how = RULES; how < RULES + TC_COUNT_OF(RULES); how++) {
    if (how->kind != kind) continue;
    tc_nested end = tc_put_open(out, how->end);
    if (how->starts || how->ids[0]) {
      tc_put_fields_except(out, payload, TC_FIELD_BIT(how->starts));
      if (how->starts) tc_put_varint_field(out, how->starts, 0);
    } else {
      tc_put_fields_among(out, payload, TC_FIELD_BIT(how->subject));
    }
    tc_put_close(out, end);
    return;
  }
  // A marker also ends a slice of binder.
  tc_marker marker;
  if (!tc_marker_parse(&(tc_kernel_event){.number = kind, .payload = payload}, &marker)) marker.kind = 'B';
  put_end_marker(out, &marker);
}
