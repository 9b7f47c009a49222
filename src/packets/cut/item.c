#include "packets/cut/item.h"

#include "timeline/trace.h"

enum { MAX_HEADER_BYTES = 80 };

TC_NOINLINE void tc_item_store(tc_store *store, const tc_item *item) {
  uint8_t *at = tc_store_reserve(store, MAX_HEADER_BYTES + item->envelope.size + item->bytes.size);
  if (!at) return;
  *at++ = (uint8_t)item->role;
  // TC_NONE becomes 0, which is short.
  const uint32_t numbers[] = {
      item->flags,      item->kind,        item->origin, item->generation, item->context,
      item->thread + 1, item->process + 1, item->name,   item->category,   (uint32_t)item->envelope.size};
  for (size_t index = 0; index < TC_COUNT_OF(numbers); index++) at = tc_encode_varint(at, numbers[index]);
  if (item->role != TC_ROLE_NONE) at = (uint8_t *)memcpy(at, &item->key, sizeof item->key) + sizeof item->key;
  at = tc_copy(at, item->envelope.data, item->envelope.size);
  tc_store_commit(store, item->ts_ns, item->form, tc_copy(at, item->bytes.data, item->bytes.size));
}

TC_NOINLINE bool tc_item_next(tc_store *store, tc_item *item) {
  tc_record record;
  if (!tc_store_next(store, &record)) return false;
  tc_cursor cursor = tc_cursor_over(record.bytes);
  item->ts_ns = record.ts_ns;
  item->form = (tc_item_form)record.kind;
  item->role = (tc_item_role)*cursor.at++;
  item->flags = (uint32_t)tc_record_varint(&cursor);
  item->kind = (uint32_t)tc_record_varint(&cursor);
  item->origin = (uint32_t)tc_record_varint(&cursor);
  item->generation = (uint32_t)tc_record_varint(&cursor);
  item->context = (uint32_t)tc_record_varint(&cursor);
  item->thread = (uint32_t)tc_record_varint(&cursor) - 1;
  item->process = (uint32_t)tc_record_varint(&cursor) - 1;
  item->name = (uint32_t)tc_record_varint(&cursor);
  item->category = (uint32_t)tc_record_varint(&cursor);
  size_t envelope_size = (size_t)tc_record_varint(&cursor);
  item->key = 0;
  if (item->role != TC_ROLE_NONE && !tc_cursor_scalar(&cursor, TC_WIRE_FIXED64, &item->key)) return false;
  item->envelope = (tc_str){cursor.at, envelope_size};
  item->bytes = tc_str_between(cursor.at + envelope_size, cursor.end);
  return true;
}
