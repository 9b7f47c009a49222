// An item is one thing that happens at one time, taken out of its packet so that it can be sorted, moved and written on
// its own. Nothing in it is a delta from an earlier packet.
#pragma once

#include "timeline/identity.h"
#include "timeline/store/store.h"

typedef enum {
  // One payload of a packet.
  TC_ITEM_PAYLOAD,
  // A bundle's field that holds one event.
  TC_ITEM_KERNEL_EVENT,
  // A row of compact columns: its values as varints, and its name.
  TC_ITEM_SCHED_ROW,
  // InternedData that later items refer to, and the end of its use.
  TC_ITEM_TABLES,
  TC_ITEM_TABLES_END,
} tc_item_form;

// What an item means for those with the same key.
typedef enum {
  TC_ROLE_NONE,
  // It holds until the next one, like a counter's value.
  TC_ROLE_VALUE,
  TC_ROLE_BEGIN,
  // A begin that means nothing while another is open.
  TC_ROLE_SOLE_BEGIN,
  TC_ROLE_END,
  // It has a duration, and its key is its end.
  TC_ROLE_LASTING,
  // It receives a binder transaction, and so begins or ends a slice according to what was sent.
  TC_ROLE_RECEIPT,
} tc_item_role;

enum {
  // The selection leaves it out, but it still pairs with others.
  TC_ITEM_IS_UNSELECTED = 1 << 0,
  // It repeats a value that another item holds among more, and is written only at the start of a piece.
  TC_ITEM_IS_ONLY_STATE = 1 << 1,
  // It says how to read the trace, and is no event.
  TC_ITEM_IS_ASIDE = 1 << 2,
  TC_ITEM_NEEDS_STATE = 1 << 3,
  TC_ITEM_HAS_FLOWS = 1 << 4,
  // It sends a binder transaction, whose id is `name`.
  TC_ITEM_SENDS = 1 << 5,
  // Its key is a thread's stack of slices, where the order of events with one time matters across CPUs.
  TC_ITEM_IS_ON_THREAD = 1 << 6,
  TC_ITEM_HAS_NO_TIME = 1 << 7,
  // A held copy of a transaction that waits for its receipt.
  TC_ITEM_IS_IN_FLIGHT = 1 << 8,
  // It goes where an event would, but has only tables, which later packets of its sequence may use.
  TC_ITEM_HAS_ONLY_TABLES = 1 << 9,
};

typedef struct {
  int64_t ts_ns;
  tc_item_form form;
  tc_item_role role;
  uint32_t flags;
  // The payload's field in TracePacket or in FtraceEvent.
  uint32_t kind;
  // A payload's sequence, or a kernel event's CPU.
  uint32_t origin;
  // The tables that its ids refer to, and its sequence's defaults and thread. See divider.h. Either may be 0.
  uint32_t generation, context;
  // Whom it belongs to, as records of the outline, or TC_NONE.
  uint32_t thread, process;
  uint64_t key;
  // Hashes, or 0. An end fits a begin unless they differ in one that both have.
  uint32_t name, category;
  // The packet's small fields, such as its sequence id, and then the content.
  tc_str envelope, bytes;
} tc_item;

void tc_item_store(tc_store *store, const tc_item *item);
// The item's views last until the next call. False at the end.
bool tc_item_next(tc_store *store, tc_item *item);

// Folds one more number into a key.
TC_INLINE uint64_t tc_key_add(uint64_t key, uint64_t number) {
  key = (key ^ number) * 0x9e3779b97f4a7c15U;
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93U;
  return key ^ key >> 32;
}
