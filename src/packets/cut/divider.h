// The second reading of a trace, which divides its packets into items. What lies in the span, and the begins and ends
// before it, go to a store that sorts them. Values before the span need no sorting, and go straight to what is held.
// payloads.c, track_events.c and kernel_events.c each divide their kinds of packet, and know how to move such an item.
#pragma once

#include "packets/cut/held.h"
#include "packets/cut/outline.h"
#include "packets/cut/scheduler.h"

// What a sequence's `extra` points to.
typedef struct {
  // The entries since its last clear, and their generation once an item refers to them.
  tc_buf interned_data;
  uint32_t generation, seen_generation;
  // A context is the fields of a packet that give a sequence its defaults and its thread. Both are strings of
  // `contexts`.
  uint32_t context, thread_descriptor, seen_revision;
  uint64_t default_uuid;
  tc_str event_defaults;
  int64_t pid, tid;
  // The sums of old track events' deltas hold while the sequence's count of breaks is this one.
  bool has_sums;
  uint32_t sum_breaks;
  int64_t time_us, thread_time_us, instructions;
  // A heap dump or graph spans packets, which all get one time. Those before that is known wait.
  bool has_whole_time;
  int64_t whole_ns;
  tc_buf waiting;
} tc_divided_sequence;

typedef struct {
  uint32_t breaks;
  int64_t integer;
  double real;
} tc_counter_sum;

typedef struct {
  tc_ctx *ctx;
  tc_outline *outline;
  const tc_selection *selection;
  // The selection leaves out some processes or categories.
  bool is_filtered;
  bool has_many_pieces;

  // The results. Constants are the packets that every piece gets, in order.
  tc_store *items, *constants;
  tc_generations generations;
  tc_held_items held;
  tc_scheduler scheduler;
  tc_pool contexts;
  uint32_t lowest_cpu;
  uint64_t original_uuid;

  tc_sequences *sequences;
  const tc_packet *packet;
  tc_sequence *sequence;
  tc_divided_sequence *state;
  uint64_t divided_packets;
  uint32_t ended_sequences;
  tc_map seen_constants, sum_by_track;
  TC_VEC(tc_counter_sum) sums;
  struct tc_kernel_rules *kernel_rules;
  tc_compact_sched compact;
  tc_buf envelope, payload, part;
} tc_divider;

// Once the outline is done.
tc_divider *tc_divider_create(tc_outline *outline, bool has_many_pieces);
// Returns whether there is more to do. Call tc_spool_relieve between steps.
bool tc_divider_step(tc_divider *divider);

// ---- For the files of each kind

// A key that is apart from those of any other `kind`.
TC_INLINE uint64_t tc_divider_key(const tc_divider *divider, uint64_t kind, uint64_t id) {
  return tc_key_add(tc_key_add(divider->ctx->host.hash_seed, kind), id);
}

// An item of the current packet that belongs to nobody.
static inline tc_item tc_payload_item(uint32_t kind, int64_t ts_ns, tc_str bytes) {
  return (tc_item){ts_ns, TC_ITEM_PAYLOAD, .kind = kind, .thread = TC_NONE, .process = TC_NONE, .bytes = bytes};
}

// Whether an item with this time, role and flags matters. It spares making the content of one that does not.
bool tc_divider_wants(const tc_divider *divider, const tc_item *item);
// These give a payload the envelope, generation and context of the current packet.
void tc_divider_add(tc_divider *divider, tc_item *item);
// The same content is added only once. `rank` puts it ahead of those with a higher one.
void tc_divider_add_constant(tc_divider *divider, tc_item *item, int64_t rank);
// Makes the item refer to the current generation of the packet's sequence.
void tc_divider_use_tables(tc_divider *divider, tc_item *item);
// Call it when the sequence's thread has changed.
void tc_divider_renew_context(tc_divider *divider);
// Converts nanoseconds of a built-in clock. Negative if that cannot be done.
int64_t tc_divider_time(tc_divider *divider, uint32_t clock_id, int64_t ns);

// `ts_ns` is the packet's time, which is negative if unusable.
void tc_divide_payload(tc_divider *divider, const tc_payload *payload, int64_t ts_ns);
void tc_divide_track_event(tc_divider *divider, tc_str event, int64_t ts_ns);
void tc_divide_thread_descriptor(tc_divider *divider, const tc_payload *payload);
void tc_divide_stack_samples(tc_divider *divider, tc_str samples);
void tc_divide_bundle(tc_divider *divider, tc_str bundle);
