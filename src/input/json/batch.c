#include "input/json/batch.h"

// Small enough to stay in the cache.
enum { BATCH_BYTES = 128 << 10 };
// A record that belongs further back is left for the store's merge, so that no order of the input makes this slow.
enum { MAX_PASSED_RECORDS = 64 };

void tc_json_batch_flush(tc_json_batch *batch, tc_store *store) {
  for (const tc_batch_entry *entry = batch->entries; entry < batch->entries + batch->count; entry++) {
    tc_store_add(store, entry->ts_ns, TC_RECORD_JSON_EVENT, (tc_str){batch->bytes.data + entry->start, entry->size});
  }
  batch->count = 0;
  batch->bytes.size = 0;
}

void tc_json_batch_add(tc_json_batch *batch, tc_store *store, int64_t ts_ns, const tc_json_record *head, tc_str text) {
  tc_batch_entry added = {ts_ns, (uint32_t)batch->bytes.size, (uint32_t)(sizeof *head + text.size)};
  batch->bytes.ctx = store->ctx;
  uint8_t *at = tc_buf_reserve(&batch->bytes, added.size);
  if (!at) return;
  memcpy(at, head, sizeof *head);
  tc_buf_commit(&batch->bytes, tc_copy(at + sizeof *head, text.data, text.size));
  uint32_t place = batch->count++;
  if (place <= MAX_PASSED_RECORDS || batch->entries[place - MAX_PASSED_RECORDS].ts_ns <= ts_ns) {
    for (; place && batch->entries[place - 1].ts_ns > ts_ns; place--) batch->entries[place] = batch->entries[place - 1];
  }
  batch->entries[place] = added;
  if (batch->count == TC_BATCH_RECORDS || batch->bytes.size >= BATCH_BYTES) tc_json_batch_flush(batch, store);
}
