// Sorts a few hundred records before they go to a store. Writers put a slice after those inside it, so Chrome's JSON
// has a new run every second event, and merging those took a quarter of the core's time. A zeroed batch is empty.
#pragma once

#include "input/text/records.h"
#include "timeline/store/store.h"

enum { TC_BATCH_RECORDS = 512 };

typedef struct {
  int64_t ts_ns;
  uint32_t start, size;
} tc_batch_entry;

typedef struct {
  tc_buf bytes;
  uint32_t count;
  tc_batch_entry entries[TC_BATCH_RECORDS];
} tc_json_batch;

// Adds a record that is `head` and then `text`. Equal times keep their order.
void tc_json_batch_add(tc_json_batch *batch, tc_store *store, int64_t ts_ns, const tc_json_record *head, tc_str text);
void tc_json_batch_flush(tc_json_batch *batch, tc_store *store);
