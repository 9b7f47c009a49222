// Slices on threads. The viewer pairs B and E in the order of the file, and sorts afterwards.
#include <math.h>

#include "base/limits.h"
#include "inspect/check/parts.h"

typedef struct {
  double start_ms;
  // NaN for a slice that lasts until the last time on its thread.
  double end_ms;
  uint32_t thread;
} slice_record;

static void store_slice(tc_check *check, uint32_t thread, double start_ms, double duration_ms) {
  slice_record record = {start_ms, start_ms + duration_ms, thread};
  tc_check_thread *owner = tc_check_thread_at(check, thread);
  if (record.end_ms > owner->latest_ms) owner->latest_ms = record.end_ms;
  tc_store_add(check->slices, tc_check_time_key(start_ms), 0, (tc_str){(const uint8_t *)&record, sizeof record});
}

static void count_slice(tc_check *check, uint32_t thread, const tc_check_entry *entry) {
  tc_check_thread *owner = tc_check_thread_at(check, thread);
  double start_ms = entry->facts.ts_ms;
  if (start_ms > owner->latest_ms) owner->latest_ms = start_ms;
  if (start_ms >= owner->last_start_ms) {
    owner->last_start_ms = start_ms;
    owner->last_start_serial = entry->facts.serial;
  }
  check->counts.slices++;
  tc_check_use_thread(check, thread);
  if (!entry->event.name.size && !tc_check_is_truthy(entry->event.cname))
    tc_check_refuse(check, entry, "a slice has no name");
  tc_check_use_frame(check, entry, entry->event.sf, entry->event.stack);
}

// 0 if the viewer skips the event, which it does only if it has a `dur` of 0.
static uint32_t thread_in_order(tc_check *check, const tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  uint32_t thread = tc_check_thread_of(check, event->pid, event->tid);
  if (!thread || tc_json_is_string(event->dur) || tc_check_ms(event->dur) != 0) return thread;
  const tc_check_thread *owner = tc_check_thread_at(check, thread);
  if (!owner->open.count || entry->facts.ts_ms >= TC_VEC_LAST(&owner->open).start_ms) return thread;
  tc_check_report(check, TC_PROBLEM_duration_parse_error, entry, "time moves backwards");
  return 0;
}

void tc_check_begin(tc_check *check, const tc_check_entry *entry) {
  uint32_t thread = thread_in_order(check, entry);
  if (!thread) return;
  count_slice(check, thread, entry);
  if (++check->open_slices > TC_MAX_OPEN_SLICES)
    tc_fail(check->ctx, TC_OVER_LIMIT, "more than %d slices are open at once", TC_MAX_OPEN_SLICES);
  tc_check_thread *owner = tc_check_thread_at(check, thread);
  tc_open_begin begin = {entry->facts.ts_ms, tc_check_key(check, entry->event.name, 0), owner->open_args.size};
  if (TC_VEC_PUSH(check->ctx, &owner->open, begin)) tc_buf_put(&owner->open_args, entry->event.args);
}

void tc_check_end(tc_check *check, const tc_check_entry *entry) {
  uint32_t thread = thread_in_order(check, entry);
  if (!thread) return;
  tc_check_thread *owner = tc_check_thread_at(check, thread);
  if (!owner->open.count) {
    tc_check_report(check, TC_PROBLEM_duration_parse_error, entry, "an E has no B");
    return;
  }
  tc_open_begin begin = owner->open.items[--owner->open.count];
  check->open_slices--;
  if (entry->facts.ts_ms < begin.start_ms) tc_check_refuse(check, entry, "a slice ends before it starts");
  if (tc_check_is_truthy(entry->event.name) && tc_check_key(check, entry->event.name, 0) != begin.name) {
    tc_check_report(check, TC_PROBLEM_title_match_error, entry, "an E has another name than its B");
  }
  tc_check_use_frame(check, entry, entry->event.sf, entry->event.stack);
  tc_check_merge_args(check, entry, tc_str_skip(tc_buf_view(&owner->open_args), begin.args_start));
  owner->open_args.size = begin.args_start;
  store_slice(check, thread, begin.start_ms, entry->facts.ts_ms - begin.start_ms);
}

void tc_check_thread_instant(tc_check *check, const tc_check_entry *entry) {
  uint32_t thread = thread_in_order(check, entry);
  if (!thread) return;
  count_slice(check, thread, entry);
  store_slice(check, thread, entry->facts.ts_ms, 0);
}

void tc_check_complete(tc_check *check, const tc_check_entry *entry) {
  uint32_t thread = tc_check_thread_of(check, entry->event.pid, entry->event.tid);
  if (!thread) return;
  count_slice(check, thread, entry);
  tc_check_use_frame(check, entry, entry->event.esf, entry->event.estack);
  store_slice(check, thread, entry->facts.ts_ms, tc_check_ms(entry->event.dur));
}

void tc_check_close_thread(tc_check *check, uint32_t thread) {
  // The earliest covers the others.
  tc_check_thread *owner = tc_check_thread_at(check, thread);
  double start_ms = INFINITY;
  for (uint32_t index = 0; index < owner->open.count; index++)
    start_ms = fmin(start_ms, owner->open.items[index].start_ms);
  if (owner->open.count) store_slice(check, thread, start_ms, NAN);
}

// A flow needs some slice at its time, so only the top level counts. The viewer rounds times to decide what nests.
void tc_check_reach_slice(tc_check *check, const tc_record *record) {
  slice_record slice;
  memcpy(&slice, record->bytes.data, sizeof slice);
  tc_check_thread *owner = tc_check_thread_at(check, slice.thread);
  double end_ms = isnan(slice.end_ms) ? slice.start_ms + (owner->latest_ms - slice.start_ms) : slice.end_ms;
  if (round(owner->covered_until_ms * check->steps_per_ms) < round(end_ms * check->steps_per_ms))
    owner->covered_until_ms = end_ms;
}

void tc_check_find_slices(tc_check *check, tc_check_facts *facts) {
  const tc_check_thread *owner = tc_check_thread_at(check, facts->thread);
  facts->is_in_slice = facts->ts_ms <= owner->covered_until_ms;
  facts->has_later_slice = owner->last_start_ms > facts->ts_ms ||
                           (owner->last_start_ms == facts->ts_ms && owner->last_start_serial > facts->serial);
}
