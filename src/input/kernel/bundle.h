// The one reader of bundles of kernel events. A bundle holds one CPU's events in two forms: a message for each event,
// and columns for the scheduler's switches and wakings. All that is read here is a view into the bundle.
#pragma once

#include "base/limits.h"
#include "base/vector.h"
#include "fields.h"
#include "input/perfetto/clocks.h"
#include "wire/cursor.h"

extern const tc_anomaly tc_ftrace_lost_events, tc_ftrace_overrun;

typedef struct {
  // `has_cpu` is false for one past the limit too.
  bool is_well_formed, has_lost_events, has_cpu;
  uint16_t cpu;
  // It tells of a loss or an error, or has a field that we do not know.
  bool has_remarks;
  // An FtraceClock. With a link, the two readings are of one instant.
  uint64_t clock;
  bool has_clock_link;
  uint64_t own_reading, boot_reading;
  // The CPU has been recorded without a gap since `start`.
  bool has_start;
  uint64_t start;
  // For tc_bundle_next_event and tc_bundle_next_description.
  tc_cursor events, descriptions;
  // The last of its compact parts. A sound bundle has one at most.
  tc_str compact;
  uint32_t compact_parts;
} tc_bundle;

tc_bundle tc_bundle_read(tc_str bytes);
// The clock of its times, which it links to BOOTTIME if the bundle says how. 0 if it is none that we know.
uint32_t tc_bundle_clock(const tc_bundle *bundle, tc_clocks *clocks, uint32_t sequence_id);
// A kind of event that the trace describes itself: its field number in FtraceEvent, and its DescriptorProto.
bool tc_bundle_next_description(tc_bundle *bundle, uint64_t *number, tc_str *descriptor);

typedef struct {
  // The bundle's field that holds the event, with its tag, and the content of that.
  tc_str whole_field, fields;
  bool has_timestamp, has_pid, has_flags;
  uint64_t timestamp, pid, flags;
  // Its number is the kind of event, or 0.
  tc_field payload;
  // It has one payload, and nothing that the members above leave out.
  bool is_plain;
} tc_bundle_event;

TC_INLINE bool tc_takes_tag(tc_cursor *cursor, uint32_t number, tc_wire_type type) {
  return cursor->at != cursor->end && *cursor->at++ == (number << 3 | type);
}

// Recorders write an event as its time, its pid and one payload. Expecting that spares the mispredictions of a loop
// over the fields. False, and the cursor stays, for any other form.
TC_INLINE bool tc_bundle_next_usual_event(tc_cursor *events, tc_bundle_event *event) {
  tc_cursor at = *events;
  uint64_t size, timestamp, pid, tag, payload_size;
  if (!tc_takes_tag(&at, PB_FtraceEventBundle_event, TC_WIRE_BYTES) || !tc_cursor_any_varint(&at, &size) ||
      size > tc_cursor_left(&at))
    return false;
  const uint8_t *start = at.at, *end = start + size;
  bool is_usual = tc_takes_tag(&at, PB_FtraceEvent_timestamp, TC_WIRE_VARINT) &&
                  tc_cursor_any_varint(&at, &timestamp) && tc_takes_tag(&at, PB_FtraceEvent_pid, TC_WIRE_VARINT) &&
                  tc_cursor_any_varint(&at, &pid) && tc_cursor_any_varint(&at, &tag) &&
                  tc_cursor_any_varint(&at, &payload_size);
  if (!is_usual || at.at > end || payload_size != (size_t)(end - at.at)) return false;
  if ((tag & 7) != TC_WIRE_BYTES || tag >> 3 <= PB_FtraceEvent_pid || tag > UINT32_MAX) return false;
  tc_field payload = {(uint32_t)tag >> 3, TC_WIRE_BYTES, .bytes = tc_str_between(at.at, end)};
  *event = (tc_bundle_event){tc_str_between(events->at, end),
                             tc_str_between(start, end),
                             .has_timestamp = true,
                             .has_pid = true,
                             .timestamp = timestamp,
                             .pid = pid,
                             .payload = payload,
                             .is_plain = true};
  events->at = end;
  return true;
}

// `events` is a copy of the bundle's.
TC_INLINE bool tc_bundle_next_event(tc_cursor *events, tc_bundle_event *event) {
  if (TC_LIKELY(tc_bundle_next_usual_event(events, event))) return true;
  const uint8_t *start;
  tc_field field;
  do {
    start = events->at;
    if (!tc_cursor_next(events, &field)) return false;
  } while (field.number != PB_FtraceEventBundle_event);
  *event = (tc_bundle_event){tc_str_between(start, events->at), field.bytes};
  uint32_t other_fields = 0;
  tc_cursor cursor = tc_cursor_over(field.bytes);
  while (tc_cursor_next(&cursor, &field)) {
    if (field.number == PB_FtraceEvent_timestamp) {
      event->has_timestamp = true;
      event->timestamp = field.value;
    } else if (field.number == PB_FtraceEvent_pid) {
      event->has_pid = true;
      event->pid = field.value;
    } else if (field.type == TC_WIRE_BYTES) {
      event->payload = field;
      other_fields++;
    } else if (field.number == PB_FtraceEvent_common_flags) {
      event->has_flags = true;
      event->flags = field.value;
    } else {
      other_fields++;
    }
  }
  event->is_plain = other_fields == 1 && tc_cursor_is_done(&cursor);
  return true;
}

// The field of that kind of event that is an id of a kernel symbol, or 0.
uint16_t tc_symbol_field_of(uint32_t number);

typedef enum { TC_SCHED_SWITCH, TC_SCHED_WAKING, TC_SCHED_KINDS } tc_sched_kind;

// The pid, priority and name are of the next thread, or of the woken one. The detail is a switch's prev_state, or a
// waking's target_cpu. Only wakings may have flags.
enum { TC_SCHED_TIME, TC_SCHED_PID, TC_SCHED_PRIO, TC_SCHED_COMM, TC_SCHED_DETAIL, TC_SCHED_FLAGS, TC_SCHED_COLUMNS };
extern const uint32_t tc_sched_fields[TC_SCHED_KINDS][TC_SCHED_COLUMNS];

typedef struct {
  tc_cursor columns[TC_SCHED_KINDS][TC_SCHED_COLUMNS];
  // What the column TC_SCHED_COMM indexes.
  TC_VEC(tc_str) comms;
  size_t bytes[TC_SCHED_KINDS];
  // Columns that are not packed or that come again, which are left out; and fields that we do not know.
  uint32_t odd_columns, unknown_fields;
} tc_compact_sched;

// `compact` starts zeroed, and may be used again.
void tc_compact_sched_read(tc_ctx *ctx, tc_str message, tc_compact_sched *compact);

// Reads all of a row but its flags. `row` starts zeroed, since its time is a sum. False if a column has run out, or if
// the name is not among `comm_count`.
TC_INLINE bool tc_sched_next_row(tc_cursor columns[TC_SCHED_COLUMNS], uint32_t comm_count,
                                 uint64_t row[TC_SCHED_COLUMNS]) {
  uint64_t delta;
  if (!tc_cursor_any_varint(&columns[TC_SCHED_TIME], &delta)) return false;
  row[TC_SCHED_TIME] += delta;
  return tc_cursor_any_varint(&columns[TC_SCHED_PID], &row[TC_SCHED_PID]) &&
         tc_cursor_varint(&columns[TC_SCHED_PRIO], &row[TC_SCHED_PRIO]) &&
         tc_cursor_varint(&columns[TC_SCHED_DETAIL], &row[TC_SCHED_DETAIL]) &&
         tc_cursor_varint(&columns[TC_SCHED_COMM], &row[TC_SCHED_COMM]) && row[TC_SCHED_COMM] < comm_count;
}

// What a trace's ftrace_stats say. It starts zeroed.
typedef struct {
  // Events from before tracing started were kept on purpose.
  bool preserves_buffer;
  uint64_t lost_at_start[TC_MAX_CPUS], lost_at_end[TC_MAX_CPUS];
} tc_ftrace_stats;

void tc_ftrace_stats_read(tc_ftrace_stats *stats, tc_str message);
void tc_ftrace_stats_count_losses(const tc_ftrace_stats *stats, tc_ctx *ctx);
