#include "packets/cut/piece.h"

#include "packets/cut/moving.h"

// An end takes no more than its begin, and these bytes.
enum { END_BYTES = 48 };
// Binder numbers its transactions in turn. One that is never received is forgotten when its slot comes round again.
enum { BINDER_SLOTS = 1 << 16, IN_FLIGHT_KEYS = TC_MAX_FIELD_NUMBER + 32, LASTING_KEYS };
enum { IDLE_PRIO = 120 };

static bool is_begin(const tc_item *item) { return item->role == TC_ROLE_BEGIN || item->role == TC_ROLE_SOLE_BEGIN; }
static uint32_t flow_owner(const tc_held_item *entry) { return (uint32_t)entry->serial | 1U << 31; }
static size_t end_bytes_of(const tc_item *begin) {
  return END_BYTES + begin->envelope.size +
         (begin->form == TC_ITEM_PAYLOAD ? TC_MIN(begin->bytes.size, 256) : begin->bytes.size);
}

static uint32_t thread_at(const tc_piece *piece, uint64_t tid, int64_t ts_ns) {
  return tc_id_index_find(&piece->divider->outline->threads, (int32_t)tid, ts_ns);
}

static bool has_ended(const tc_piece *piece, uint32_t index, int64_t ts_ns) {
  if (index == TC_NONE) return false;
  const tc_outline *outline = piece->divider->outline;
  const tc_thread *thread = tc_outline_thread(outline, index);
  if (thread->end_ns != TC_NO_TIME && thread->end_ns < ts_ns) return true;
  if (thread->process != TC_NONE && tc_process_end_ns(tc_outline_process(outline, thread->process)) < ts_ns)
    return true;
  return thread_at(piece, (uint64_t)thread->tid, ts_ns) != index;
}

// ---- Writing one item

// A kernel event at another time than its own, or the end of one. `fields` is what it says.
static void write_moved_kernel_event(tc_piece *piece, const tc_item *item, int64_t ts_ns, int64_t tid, tc_str fields) {
  const tc_outline *outline = piece->divider->outline;
  uint32_t thread = item->thread;
  if (has_ended(piece, thread, ts_ns)) {
    if (item->flags & TC_ITEM_IS_ON_THREAD) return;
    tid = item->process == TC_NONE ? 0 : tc_outline_process(outline, item->process)->pid;
    thread = thread_at(piece, (uint64_t)tid, ts_ns);
  }
  tc_name_thread(piece->writer, thread);
  // Only on one CPU do events with one time keep their order.
  uint32_t cpu = item->flags & TC_ITEM_IS_ON_THREAD ? piece->divider->lowest_cpu : item->origin;
  tc_write_kernel_event(piece->writer, cpu, item->generation, ts_ns, tid, fields);
}

static tc_bundle_event event_of(const tc_item *item) {
  tc_cursor cursor = tc_cursor_over(item->bytes);
  tc_bundle_event event = {0};
  tc_bundle_next_event(&cursor, &event);
  return event;
}

static void write_kernel_event(tc_piece *piece, const tc_item *item) {
  tc_bundle_event event = event_of(item);
  int64_t tid = event.has_pid ? (int64_t)(uint32_t)event.pid : -1;
  if (item->ts_ns < piece->start_ns) {
    write_moved_kernel_event(piece, item, piece->start_ns, tid, event.fields);
    return;
  }
  tc_name_thread(piece->writer, item->thread);
  tc_write_kernel_event(piece->writer, item->origin, item->generation, item->ts_ns, tid, event.fields);
  int32_t named = tc_named_tid(item->kind, event.payload.bytes);
  if (named) tc_name_thread_again(piece->writer, thread_at(piece, (uint64_t)named, item->ts_ns), item->ts_ns);
}

static void write_payload(tc_piece *piece, const tc_item *item, uint32_t owner) {
  int64_t ts_ns = TC_MAX(item->ts_ns, piece->start_ns);
  bool is_track_event = item->kind == PB_TracePacket_track_event, is_moved = ts_ns != item->ts_ns;
  tc_item written = *item;
  tc_buf clipped = tc_buf_make(piece->divider->ctx);
  if (item->role == TC_ROLE_LASTING && (is_moved || (int64_t)item->key > piece->end_ns)) {
    int64_t end_ns = TC_MIN((int64_t)item->key, piece->end_ns);
    (is_track_event ? tc_put_clipped_track_event : tc_put_clipped_payload)(&clipped, item, ts_ns, end_ns);
    written.bytes = tc_buf_view(&clipped);
  }
  if (is_track_event && is_moved) {
    piece->content.size = 0;
    tc_put_moved_track_event(&piece->content, written.bytes, &piece->flow_owners, owner);
    written.bytes = tc_buf_view(&piece->content);
  }
  tc_write_payload(piece->writer, item, ts_ns, written.bytes);
  if (clipped.data) tc_buf_free(&clipped);
}

// An item from before the piece goes to its start.
static void write_item(tc_piece *piece, const tc_item *item, uint32_t owner) {
  if (!piece->is_open || (item->flags & TC_ITEM_IS_UNSELECTED)) return;
  bool is_state = item->role == TC_ROLE_VALUE && item->ts_ns < piece->start_ns;
  piece->event_count += !is_state && !(item->flags & (TC_ITEM_IS_ASIDE | TC_ITEM_HAS_ONLY_TABLES));
  if (item->form == TC_ITEM_PAYLOAD) {
    write_payload(piece, item, owner);
  } else {
    write_kernel_event(piece, item);
  }
}

// ---- Slices

static bool is_written(const tc_piece *piece, const tc_held_item *entry) {
  return piece->is_open && entry->piece == piece->number;
}

static void write_begin(tc_piece *piece, tc_held_item *entry) {
  if (!piece->is_open || is_written(piece, entry) || (entry->item.flags & TC_ITEM_IS_UNSELECTED)) return;
  entry->piece = piece->number;
  piece->end_bytes += end_bytes_of(&entry->item);
  write_item(piece, &entry->item, flow_owner(entry));
}

// With a least duration, a begin waits until its slice is known to last that long, as all around it then do.
static void write_begin_and_outer_ones(tc_piece *piece, tc_held_item *entry) {
  if (!entry || !piece->is_open || is_written(piece, entry)) return;
  write_begin_and_outer_ones(piece, tc_held_items_below(&piece->divider->held, entry));
  write_begin(piece, entry);
}

static void write_end(tc_piece *piece, const tc_item *begin, int64_t ts_ns) {
  piece->content.size = 0;
  if (begin->form == TC_ITEM_PAYLOAD) {
    (begin->kind == PB_TracePacket_track_event ? tc_put_track_event_end : tc_put_frame_end)(&piece->content, begin);
    tc_write_payload(piece->writer, begin, ts_ns, tc_buf_view(&piece->content));
    return;
  }
  tc_bundle_event event = event_of(begin);
  tc_put_kernel_end(&piece->content, begin->kind, event.payload.bytes);
  write_moved_kernel_event(piece, begin, ts_ns, (uint32_t)event.pid, tc_buf_view(&piece->content));
}

static void begin_slice(tc_piece *piece, const tc_item *item) {
  tc_held_items *held = &piece->divider->held;
  const tc_held_item *outer = tc_held_items_top(held, item->key);
  // Readers ignore such a begin too.
  bool is_ignored = outer && (item->role == TC_ROLE_SOLE_BEGIN || outer->depth + 1 == TC_MAX_SLICE_DEPTH);
  tc_held_item *entry = is_ignored ? NULL : tc_held_items_push(held, item->key, item);
  if (item->flags & TC_ITEM_HAS_FLOWS)
    tc_flows_follow(held->ctx, &piece->flow_owners, item->bytes, entry ? flow_owner(entry) : 0);
  if (!entry) {
    write_item(piece, item, 0);
  } else if (!piece->divider->selection->min_duration_ns) {
    write_begin(piece, entry);
  }
}

static bool is_long_enough(const tc_piece *piece, const tc_item *begin, int64_t end_ns) {
  return tc_selects_duration(piece->divider->selection, begin->ts_ns, end_ns);
}

static bool fits(const tc_item *end, const tc_item *begin) {
  if (end->category && end->category != begin->category) return false;
  return end->form != TC_ITEM_PAYLOAD || !end->name || !begin->name || end->name == begin->name;
}

static void forget_slice(tc_piece *piece, const tc_held_item *entry) {
  if (is_written(piece, entry)) piece->end_bytes -= end_bytes_of(&entry->item);
  if (entry->item.flags & TC_ITEM_HAS_FLOWS) tc_flows_forget(&piece->flow_owners, entry->item.bytes, flow_owner(entry));
  tc_held_items_pop(&piece->divider->held, entry->item.key);
}

// Ends the innermost slice that fits, and those inside it. `is_understood` is false if readers of the piece will not
// take the item for an end. Returns whether the item was written.
static bool end_slice(tc_piece *piece, tc_item *item, bool is_understood) {
  tc_held_items *held = &piece->divider->held;
  tc_held_item *begin = tc_held_items_top(held, item->key);
  while (begin && !fits(item, &begin->item)) begin = tc_held_items_below(held, begin);
  if (begin) {
    if (is_long_enough(piece, &begin->item, item->ts_ns)) write_begin_and_outer_ones(piece, begin);
    bool is_shown = is_written(piece, begin);
    for (const tc_held_item *inner; (inner = tc_held_items_top(held, item->key)) != begin;) {
      if (!is_shown && is_written(piece, inner)) write_end(piece, &inner->item, item->ts_ns);
      forget_slice(piece, inner);
    }
    if (is_shown && !is_understood) write_end(piece, &begin->item, item->ts_ns);
    forget_slice(piece, begin);
    if (!is_shown) return false;
    item->flags &= ~(uint32_t)TC_ITEM_IS_UNSELECTED;
  }
  write_item(piece, item, 0);
  return piece->is_open && !(item->flags & TC_ITEM_IS_UNSELECTED);
}

// One that reaches past the end of this piece waits for the next.
static void take_lasting(tc_piece *piece, const tc_item *item) {
  tc_held_items *held = &piece->divider->held;
  if (!is_long_enough(piece, item, (int64_t)item->key)) return;
  write_item(piece, item, 0);
  if (piece->is_open && ((int64_t)item->key <= piece->end_ns || !piece->divider->has_many_pieces)) return;
  tc_held_items_push(held, tc_divider_key(piece->divider, LASTING_KEYS, held->serial + 1), item);
}

// ---- Binder

static uint64_t in_flight_key(const tc_piece *piece, const tc_item *item) {
  return tc_divider_key(piece->divider, IN_FLIGHT_KEYS, item->name % BINDER_SLOTS);
}

static void note_sending(tc_piece *piece, tc_item sent, bool was_written) {
  sent.key = in_flight_key(piece, &sent);
  sent.flags |= TC_ITEM_IS_IN_FLIGHT;
  tc_held_items_set(&piece->divider->held, &sent);
  tc_held_item *entry = tc_held_items_top(&piece->divider->held, sent.key);
  if (entry && was_written) entry->piece = piece->number;
}

// Readers understand a receipt only after its transaction.
static void take_receipt(tc_piece *piece, tc_item *item) {
  const tc_held_item *sent = tc_held_items_top(&piece->divider->held, in_flight_key(piece, item));
  if (!sent || sent->item.name != item->name) {
    write_item(piece, item, 0);
    return;
  }
  bool is_in_piece = is_written(piece, sent);
  item->role = sent->item.role;
  item->flags = (item->flags & ~(uint32_t)TC_ITEM_IS_UNSELECTED) | (sent->item.flags & TC_ITEM_IS_UNSELECTED);
  if (item->role == TC_ROLE_NONE && !is_in_piece) write_item(piece, &sent->item, 0);
  tc_held_items_pop(&piece->divider->held, sent->item.key);
  if (item->role == TC_ROLE_BEGIN) begin_slice(piece, item);
  if (item->role == TC_ROLE_END) end_slice(piece, item, is_in_piece);
  if (item->role == TC_ROLE_NONE) write_item(piece, item, 0);
}

// ---- Scheduling

static bool selects_tid(const tc_piece *piece, uint64_t tid, int64_t ts_ns) {
  uint32_t process = tc_outline_process_of(piece->divider->outline, thread_at(piece, tid, ts_ns));
  return tid && tc_selects_process(piece->divider->selection, process);
}

// A thread that the selection leaves out shows as the idle one.
static void write_switch(tc_piece *piece, uint32_t cpu, int64_t ts_ns, uint64_t prev_state, int32_t tid, int32_t prio) {
  const tc_outline *outline = piece->divider->outline;
  if (!selects_tid(piece, (uint32_t)tid, ts_ns)) tid = 0;
  // A CPU's first compact switch only says who runs before the second.
  if (tc_written_running_tid(piece->writer, cpu) < 0) {
    tc_write_sched_row(piece->writer, cpu, ts_ns,
                       &(tc_sched_event){TC_SCHED_SWITCH, .row.of[TC_SCHED_PRIO] = IDLE_PRIO});
  }
  uint32_t thread = thread_at(piece, (uint32_t)tid, ts_ns);
  tc_str comm =
      thread == TC_NONE ? TC_STR("") : tc_trace_string(outline->trace, tc_outline_thread(outline, thread)->name);
  tc_sched_event event = {TC_SCHED_SWITCH, .row.comm = comm};
  event.row.of[TC_SCHED_PID] = (uint64_t)(int64_t)tid;
  event.row.of[TC_SCHED_PRIO] = (uint64_t)(int64_t)(tid ? prio : IDLE_PRIO);
  event.row.of[TC_SCHED_DETAIL] = prev_state;
  tc_name_thread(piece->writer, thread);
  tc_write_sched_row(piece->writer, cpu, ts_ns, &event);
}

static bool selects_name(const tc_piece *piece, tc_str name) {
  return tc_selects_kernel_name(piece->divider->selection, name, false);
}

// Only a switch can say what state a thread is in. So each waiting thread runs for no time, and then the real one does.
static void write_scheduling_state(tc_piece *piece) {
  const tc_scheduler *scheduler = &piece->divider->scheduler;
  uint64_t *last_states = tc_alloc(scheduler->ctx, TC_MAX_CPUS, sizeof *last_states);
  if (!last_states) return;
  TC_VEC_EACH(const tc_task, task, &scheduler->all) {
    uint64_t state;
    const tc_task *running = tc_scheduler_running(scheduler, task->cpu);
    if (!running || running == task || !tc_task_is_waiting(task, &state)) continue;
    uint32_t thread = thread_at(piece, (uint32_t)task->tid, TC_MAX(task->out_ns, task->woken_ns));
    if (has_ended(piece, thread, piece->start_ns) || !selects_tid(piece, (uint32_t)task->tid, piece->start_ns))
      continue;
    write_switch(piece, task->cpu, piece->start_ns, last_states[task->cpu], task->tid, task->prio);
    last_states[task->cpu] = state;
  }
  for (uint32_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
    const tc_task *running = tc_scheduler_running(scheduler, cpu);
    if (!running) continue;
    write_switch(piece, cpu, piece->start_ns, last_states[cpu], running->tid, scheduler->cpus[cpu].prio);
  }
  tc_free(scheduler->ctx, last_states);
}

static void write_chosen_switch(tc_piece *piece, const tc_item *item, const tc_sched_event *event) {
  const uint64_t *row = event->row.of;
  int32_t running = tc_written_running_tid(piece->writer, item->origin);
  bool is_about_selected = running > 0 || selects_tid(piece, row[TC_SCHED_PID], item->ts_ns);
  if (!is_about_selected || !selects_name(piece, TC_STR("sched_switch"))) return;
  write_switch(piece, item->origin, item->ts_ns, running > 0 ? row[TC_SCHED_DETAIL] : 0, (int32_t)row[TC_SCHED_PID],
               (int32_t)row[TC_SCHED_PRIO]);
  piece->event_count++;
}

// A compact waking takes its waker from the switches before it, which may not be there.
static void write_chosen_waking(tc_piece *piece, const tc_item *item, const tc_sched_event *event) {
  const uint64_t *row = event->row.of;
  const tc_task *running = tc_scheduler_running(&piece->divider->scheduler, item->origin);
  bool is_compact = item->form == TC_ITEM_SCHED_ROW;
  if ((is_compact && !running) || !selects_name(piece, TC_STR("sched_waking"))) return;
  uint32_t waker = is_compact ? (uint32_t)running->tid : (uint32_t)event_of(item).pid;
  if (!selects_tid(piece, waker, item->ts_ns) && !selects_tid(piece, row[TC_SCHED_PID], item->ts_ns)) return;
  tc_buf *out = &piece->content;
  out->size = 0;
  if (event->row.has_flags) tc_put_varint_field(out, PB_FtraceEvent_common_flags, row[TC_SCHED_FLAGS]);
  tc_nested waking = tc_put_open(out, PB_FtraceEvent_sched_waking);
  tc_put_bytes_field(out, PB_SchedWakingFtraceEvent_comm, event->row.comm);
  tc_put_varint_field(out, PB_SchedWakingFtraceEvent_pid, row[TC_SCHED_PID]);
  tc_put_varint_field(out, PB_SchedWakingFtraceEvent_prio, row[TC_SCHED_PRIO]);
  tc_put_varint_field(out, PB_SchedWakingFtraceEvent_target_cpu, row[TC_SCHED_DETAIL]);
  tc_put_close(out, waking);
  tc_name_thread(piece->writer, thread_at(piece, waker, item->ts_ns));
  tc_name_thread(piece->writer, thread_at(piece, row[TC_SCHED_PID], item->ts_ns));
  tc_write_kernel_event(piece->writer, item->origin, 0, item->ts_ns, waker,
                        is_compact ? tc_buf_view(out) : event_of(item).fields);
  piece->event_count++;
}

static void take_scheduling(tc_piece *piece, const tc_item *item, const tc_sched_event *event) {
  bool is_compact = item->form == TC_ITEM_SCHED_ROW;
  if (piece->chooses_scheduling) {
    (event->kind == TC_SCHED_SWITCH ? write_chosen_switch : write_chosen_waking)(piece, item, event);
  } else {
    tc_name_thread(piece->writer, thread_at(piece, event->row.of[TC_SCHED_PID], item->ts_ns));
    if (is_compact) tc_write_sched_row(piece->writer, item->origin, item->ts_ns, event);
    if (!is_compact) write_kernel_event(piece, item);
    piece->event_count++;
  }
  if (is_compact || item->ts_ns >= piece->divider->outline->trace->ftrace_settled_ns) {
    tc_scheduler_follow(&piece->divider->scheduler, item->origin, item->ts_ns, event);
  }
}

// ---- Pieces

void tc_piece_take(tc_piece *piece, tc_item *item) {
  tc_sched_event sched;
  if (item->form != TC_ITEM_PAYLOAD && tc_item_sched_event(item, &sched)) {
    take_scheduling(piece, item, &sched);
    return;
  }
  if ((item->flags & TC_ITEM_HAS_FLOWS) && !is_begin(item))
    tc_flows_follow(piece->divider->ctx, &piece->flow_owners, item->bytes, 0);
  bool was_written = piece->is_open;
  switch (item->role) {
    case TC_ROLE_NONE: write_item(piece, item, 0); break;
    case TC_ROLE_VALUE:
      if (!(item->flags & TC_ITEM_IS_ONLY_STATE)) write_item(piece, item, 0);
      if (piece->divider->has_many_pieces || !piece->is_open) tc_held_items_set(&piece->divider->held, item);
      break;
    case TC_ROLE_BEGIN:
    case TC_ROLE_SOLE_BEGIN: begin_slice(piece, item); break;
    case TC_ROLE_END: was_written = end_slice(piece, item, true); break;
    case TC_ROLE_LASTING: take_lasting(piece, item); break;
    case TC_ROLE_RECEIPT: take_receipt(piece, item); break;
  }
  if (item->flags & TC_ITEM_SENDS) note_sending(piece, *item, was_written);
}

void tc_piece_open(tc_piece *piece, int64_t start_ns, int64_t end_ns) {
  piece->is_open = true;
  piece->number++;
  piece->start_ns = start_ns;
  piece->end_ns = end_ns;
  piece->event_count = piece->end_bytes = 0;
  piece->content.ctx = piece->divider->ctx;
  tc_item_writer_start(piece->writer, piece->number, start_ns);
}

static void write_held(tc_piece *piece, tc_held_item *entry) {
  const tc_item *item = &entry->item;
  const tc_outline *outline = piece->divider->outline;
  bool is_of_ended_process =
      item->process != TC_NONE && tc_process_end_ns(tc_outline_process(outline, item->process)) < piece->start_ns;
  if (is_of_ended_process || (item->flags & TC_ITEM_IS_IN_FLIGHT)) return;
  if (is_begin(item)) {
    if (is_long_enough(piece, item, piece->start_ns)) write_begin(piece, entry);
  } else if (item->role != TC_ROLE_LASTING || (int64_t)item->key >= piece->start_ns) {
    write_item(piece, item, 0);
  }
}

void tc_piece_write_state(tc_piece *piece) {
  tc_held_items *held = &piece->divider->held;
  if (selects_name(piece, TC_STR("sched_switch"))) write_scheduling_state(piece);
  tc_held_item **list = tc_held_items_list(held);
  for (tc_held_item **next = list; next && *next; next++) {
    write_held(piece, *next);
    bool is_over = (*next)->item.role == TC_ROLE_LASTING && (int64_t)(*next)->item.key <= piece->end_ns;
    if (is_over) tc_held_items_pop(held, tc_divider_key(piece->divider, LASTING_KEYS, (*next)->serial));
  }
  tc_free(held->ctx, list);
  tc_item_writer_flush(piece->writer);
}

void tc_piece_close(tc_piece *piece, int64_t end_ns) {
  const tc_held_items *held = &piece->divider->held;
  tc_held_item **list = tc_held_items_list(held);
  size_t count = 0;
  // These have waited for a least duration, and the piece cannot tell whether they reach it.
  for (; list && list[count]; count++) {
    const tc_item *item = &list[count]->item;
    bool is_recent = item->ts_ns > piece->start_ns || !is_long_enough(piece, item, piece->start_ns);
    bool has_waited = is_begin(item) && !(item->flags & TC_ITEM_IS_IN_FLIGHT) && is_recent;
    if (has_waited) write_begin(piece, list[count]);
  }
  tc_item_writer_flush(piece->writer);
  while (count-- && end_ns < piece->divider->outline->trace->last_ns) {
    const tc_item *item = &list[count]->item;
    if (is_written(piece, list[count]) && !(item->flags & TC_ITEM_IS_IN_FLIGHT)) write_end(piece, item, end_ns);
  }
  tc_free(held->ctx, list);
  tc_item_writer_finish(piece->writer);
  piece->is_open = false;
}
