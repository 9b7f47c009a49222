// The state that packets of one sequence share: validity, defaults and interned data; and each packet's time.
// Every reader of packet content passes each packet through tc_sequences_enter first, in file order.
// It keeps each sequence's interned entries until that sequence clears them.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"
#include "input/perfetto/clocks.h"
#include "input/perfetto/packets.h"

typedef struct {
  // The entry's message without its iid, so that equal entries of different sequences have equal content.
  tc_str content;
  // Field 2, which is the text in all tables of strings.
  tc_str text;
  // Starts as 0, and is the reader's own: a place to cache what it made of the entry.
  uint32_t memo;
} tc_interned;

typedef struct {
  uint32_t id, machine_id;
  // Counts sequences from 0, in order of arrival.
  uint32_t index;
  // Changes at each clear.
  uint32_t generation;
  // Changes at each clear, and with new defaults.
  uint32_t revision;
  // Changes at each clear or packet loss.
  uint32_t breaks;
  bool is_valid;
  // A TracePacketDefaults.
  tc_str defaults;
  uint32_t default_clock;
  tc_arena arena;
  tc_map entry_by_iid;
  TC_VEC(tc_interned) entries;
  // Starts as NULL, and is the reader's own.
  void *extra;
} tc_sequence;

typedef struct {
  tc_ctx *ctx;
  tc_clocks *clocks;
  uint64_t wanted_tables;
  TC_VEC(tc_sequence *) all;
  tc_map index_by_id;
  tc_sequence *latest;
  // The index of the latest packet's machine; and by machine, the greatest time so far.
  uint32_t machine;
  TC_VEC(int64_t) greatest_ns;
} tc_sequences;

#define TC_TABLE(name) ((uint64_t)1 << PB_InternedData_##name)

// `wanted_tables` is TC_TABLE(a) | TC_TABLE(b)...; other interned data is not kept.
tc_sequences *tc_sequences_create(tc_ctx *ctx, uint64_t wanted_tables);

// Applies the packet's flags, defaults, interned data and clock snapshot, and finds its time. Returns its sequence,
// which never moves, or NULL if the packet must be ignored, which is counted.
tc_sequence *tc_sequences_enter(tc_sequences *sequences, const tc_packet *packet, tc_time *time);

// When tracing started, on the trace's clock, if that is what this service event says.
bool tc_tracing_started(tc_clocks *clocks, const tc_sequence *sequence, const tc_packet *packet, tc_str service_event,
                        tc_time *time);

// Keeps one entry, unless its table has that iid.
void tc_sequence_intern(tc_ctx *ctx, tc_sequence *sequence, uint32_t table, tc_str message);

// `table` is a field number of InternedData. NULL if unknown. The pointer lasts until the sequence's next packet, and
// the bytes until its next clear.
TC_INLINE tc_interned *tc_sequence_find(const tc_sequence *sequence, uint32_t table, uint64_t iid) {
  uint32_t index = tc_map_get(&sequence->entry_by_iid, iid, table);
  return index ? &sequence->entries.items[index - 1] : NULL;
}
