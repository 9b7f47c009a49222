// What the legacy viewer's importer would build from a JSON trace, reduced to what its counts and warnings depend on.
// Events are seen in up to three orders: that of the file; that of time; and, for those that share an id, group by
// group. The last two come from stores, so only threads, counters, frames and open slices grow with the trace.
#pragma once

#include "base/json_value.h"
#include "base/map.h"
#include "input/text/item.h"
#include "timeline/store/store.h"

// clang-format off
#define TC_CHECK_COUNTS(X) \
  X(processes) X(threads) X(slices) X(asyncSlices) X(flows) X(counters) X(counterSamples) X(samples) X(instants) \
  X(objectSnapshots) X(globalMemoryDumps) X(processMemoryDumps) X(systemTraceLines)
// clang-format on

// The importer's own names, but for the first, which stands for an exception that ends the import.
// clang-format off
#define TC_CHECK_PROBLEMS(X) \
  X(refusal) X(parse_error) X(duration_parse_error) X(title_match_error) X(arg_merge_error) X(instant_parse_error) \
  X(counter_parse_error) X(metadata_parse_error) X(async_slice_parse_error) X(flow_slice_parse_error) \
  X(flow_slice_start_error) X(flow_slice_end_error) X(flow_slice_ordering_error) X(flow_slice_bind_point_error) \
  X(object_parse_error) X(object_snapshot_parse_error) X(memory_dump_parse_error) X(clock_sync_parse_error) \
  X(sample_import_error) X(stack_frame_and_stack_error) X(annotation_warning)
// clang-format on

#define TC_PROBLEM_NAME(name) TC_PROBLEM_##name,
typedef enum { TC_CHECK_PROBLEMS(TC_PROBLEM_NAME) TC_PROBLEM_COUNT } tc_problem;

enum { TC_MAX_EXAMPLE_BYTES = 200 };

typedef struct {
  uint64_t count;
  // Of the example that comes first in the file.
  tc_location place;
  const char *cause;
  tc_buf example;
} tc_problem_tally;

typedef struct {
  double start_ms;
  uint64_t name;
  // Where its args start in the thread's `open_args`.
  size_t args_start;
} tc_open_begin;

// Times are milliseconds in doubles, as in the viewer, whose rounding decides whether a flow meets a slice.
typedef struct {
  uint32_t process;
  // The viewer drops a thread with nothing on it.
  bool is_used;
  bool has_context;
  TC_VEC(tc_open_begin) open;
  tc_buf open_args;
  double latest_ms;
  double last_start_ms;
  uint64_t last_start_serial;
  // In time order: the end of the latest top-level slice.
  double covered_until_ms;
} tc_check_thread;

// An event, with what is known of it.
typedef struct {
  tc_location place;
  // Its number in the file.
  uint64_t serial;
  // A hash of what it shares with its group.
  uint64_t group;
  double ts_ms;
  uint32_t thread;
  // For a flow event, once it has been seen in time order.
  bool is_in_slice, has_later_slice;
} tc_check_facts;

typedef struct {
  tc_check_facts facts;
  tc_json_event event;
} tc_check_entry;

typedef enum {
  TC_GROUP_ASYNC,
  TC_GROUP_LEGACY_ASYNC,
  TC_GROUP_FLOW,
  TC_GROUP_OBJECT,
  TC_GROUP_PROFILE,
  TC_GROUP_MEMORY_DUMP,
  // A child of "samples", which waits until all threads are known.
  TC_GROUP_SAMPLE,
  TC_GROUP_COUNT,
} tc_group_kind;

typedef struct tc_check_frames tc_check_frames;
typedef struct tc_check_clocks tc_check_clocks;

typedef struct {
  tc_ctx *ctx;
  struct {
#define TC_COUNT_MEMBER(name) uint64_t name;
    TC_CHECK_COUNTS(TC_COUNT_MEMBER)
  } counts;
  tc_problem_tally problems[TC_PROBLEM_COUNT];
  uint64_t event_count, open_slices;
  // The event that is being judged.
  const tc_check_entry *current;
  bool has_timed_events;
  tc_location system_trace_place;
  // How many steps a millisecond has when the viewer compares the ends of slices.
  double steps_per_ms;
  // Indexes count from 1. The last thread with a tid stands for it in "samples".
  tc_map process_by_pid, thread_by_ids, thread_by_tid;
  TC_VEC(tc_check_thread) threads;
  // Each counter's number of series, plus 1.
  tc_map counters;
  tc_store *slices, *by_time, *by_group;
  tc_check_frames *frames;
  tc_check_clocks *clocks;
  tc_map merged_keys;
  tc_buf scratch;
} tc_check;

// Judges the groups of one kind. `state` starts zeroed, and lasts from one group to the next.
typedef struct {
  size_t state_bytes;
  void (*add)(tc_check *check, void *state, const tc_check_entry *entry);
  // May be NULL.
  void (*finish)(tc_check *check, void *state);
} tc_group_judge;

void tc_check_report_many(tc_check *check, tc_problem problem, tc_location place, const char *cause, tc_str example,
                          uint64_t count);

static inline void tc_check_report(tc_check *check, tc_problem problem, const tc_check_entry *entry,
                                   const char *cause) {
  tc_check_report_many(check, problem, entry->facts.place, cause, entry->event.text, 1);
}

static inline void tc_check_refuse_at(tc_check *check, tc_location place, const char *cause, tc_str example) {
  tc_check_report_many(check, TC_PROBLEM_refusal, place, cause, example, 1);
}

static inline void tc_check_refuse(tc_check *check, const tc_check_entry *entry, const char *cause) {
  tc_check_report(check, TC_PROBLEM_refusal, entry, cause);
}

// A hash of `value` as JavaScript turns it into a key, so that 7, 7.0 and "7" are one; chained to `seed`.
uint64_t tc_check_key(tc_check *check, tc_str value, uint64_t seed);
// The same, but a string differs from a number.
uint64_t tc_check_typed_key(tc_check *check, tc_str value, uint64_t seed);
bool tc_check_is_truthy(tc_str value);
// NaN if it is no number.
double tc_check_ms(tc_str microseconds);
// A key for a store that sorts as the time does.
int64_t tc_check_time_key(double ms);

#define TC_IS_STRING(value, literal) tc_str_equals(value, TC_STR("\"" literal "\""))

// These make what is new. They return 0 when the job has failed.
uint32_t tc_check_process(tc_check *check, tc_str pid);
uint32_t tc_check_thread_of(tc_check *check, tc_str pid, tc_str tid);
static inline tc_check_thread *tc_check_thread_at(tc_check *check, uint32_t thread) {
  return &check->threads.items[thread - 1];
}
void tc_check_use_thread(tc_check *check, uint32_t thread);

// The group of the event's id or id2, with its scope. False if it has none.
TC_MUST_CHECK bool tc_check_scoped_id(tc_check *check, const tc_check_entry *entry, uint64_t *key);
// Reports each key of `later` that `earlier` has too.
void tc_check_merge_args(tc_check *check, const tc_check_entry *entry, tc_str earlier);

// Keeps an entry for its group's judge. It goes by way of time order unless `store` is `by_group`.
void tc_check_keep(tc_check *check, tc_store *store, tc_group_kind kind, const tc_check_facts *facts, tc_str text);
// Makes `buf`, which may be zeroed, a copy of `text`.
void tc_check_copy(tc_check *check, tc_buf *buf, tc_str text);
