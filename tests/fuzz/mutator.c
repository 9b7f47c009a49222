#include "mutator.h"

#include <stdlib.h>

#include "wire/encode.h"
#include "wire/schema.h"

enum { MAX_DEPTH = 12, GROWTH_BYTES = 32 };

static tc_schema *schema;
static uint64_t random_state;

static uint64_t below(uint64_t count) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (random_state >> 33) % count;
}

// Small numbers make ids meet, and the edges of each integer type make sums overflow.
static uint64_t pick_number(uint64_t old) {
  static const unsigned EDGE_BITS[] = {8, 16, 31, 32, 53, 62, 63, 63};
  switch (below(5)) {
    case 0: return old + below(7) - 3;
    case 1: return ((uint64_t)1 << EDGE_BITS[below(TC_COUNT_OF(EDGE_BITS))]) + below(3) - 1;
    case 2: return below(2) ? 0 - below(3) : below(128);
    default: return below(5);
  }
}

static void put_scalar(tc_buf *out, uint32_t number, tc_wire_type type, uint64_t value) {
  tc_put_tag(out, number, type);
  if (type == TC_WIRE_VARINT) {
    tc_put_varint(out, value);
  } else {
    tc_buf_put(out, (tc_str){(const uint8_t *)&value, type == TC_WIRE_FIXED64 ? 8 : 4});
  }
}

static void put_mutated_bytes(tc_buf *out, tc_str bytes) {
  uint8_t *room = tc_buf_reserve(out, bytes.size + GROWTH_BYTES);
  tc_copy(room, bytes.data, bytes.size);
  out->size += LLVMFuzzerMutate(room, bytes.size, bytes.size + GROWTH_BYTES);
}

static void put_new_field(tc_buf *out, const tc_schema_type *type, int depth) {
  if (!type->fields.count) return;
  const tc_schema_field *field = type->fields.items[below(type->fields.count)];
  if (field->wire_type != TC_WIRE_BYTES && !field->is_packed) {
    put_scalar(out, field->number, field->wire_type, pick_number(0));
    return;
  }
  tc_buf inner = tc_buf_make(out->ctx);
  for (uint64_t count = depth < MAX_DEPTH ? below(depth < 4 ? 6 : 3) : 0; count; count--) {
    if (field->is_packed) {
      tc_put_varint(&inner, pick_number(0));
    } else if (field->target) {
      put_new_field(&inner, field->target, depth + 1);
    } else {
      put_mutated_bytes(&inner, TC_STR("a"));
    }
  }
  tc_put_bytes_field(out, field->number, tc_buf_view(&inner));
  tc_buf_free(&inner);
}

static void put_mutated_message(tc_buf *out, const tc_schema_type *type, tc_str message, int depth);

static void put_mutated_field(tc_buf *out, const tc_schema_type *type, const tc_field *field, int depth) {
  if (field->type != TC_WIRE_BYTES) {
    put_scalar(out, field->number, field->type, pick_number(field->value));
    return;
  }
  const tc_schema_field *known = tc_schema_find_field(schema, type, field->number);
  tc_buf inner = tc_buf_make(out->ctx);
  if (known && known->type == TC_TYPE_MESSAGE && known->target && depth < MAX_DEPTH) {
    put_mutated_message(&inner, known->target, field->bytes, depth + 1);
  } else {
    put_mutated_bytes(&inner, field->bytes);
  }
  tc_put_bytes_field(out, field->number, tc_buf_view(&inner));
  tc_buf_free(&inner);
}

static void put_mutated_message(tc_buf *out, const tc_schema_type *type, tc_str message, int depth) {
  // Messages are chosen more often than scalars, so that deep fields get their turn.
  tc_field chosen = {0}, field;
  tc_str whole = {message.data, 0};
  uint64_t total_weight = 0;
  tc_cursor cursor = tc_cursor_over(message);
  for (const uint8_t *start = cursor.at; tc_cursor_next_cold(&cursor, &field); start = cursor.at) {
    uint64_t weight = field.type == TC_WIRE_BYTES ? 4 : 1;
    total_weight += weight;
    if (below(total_weight) >= weight) continue;
    chosen = field;
    whole = (tc_str){start, (size_t)(cursor.at - start)};
  }
  size_t before = (size_t)(whole.data - message.data);
  enum { ADD, ADD_TOO, DROP, REPEAT, ACTIONS = 14 };
  uint64_t action = chosen.number ? below(ACTIONS) : ADD;
  tc_buf_put(out, tc_str_first(message, before));
  if (action == ADD || action == ADD_TOO) {
    tc_buf_put(out, whole);
    put_new_field(out, type, depth);
  } else if (action != DROP) {
    put_mutated_field(out, type, &chosen, depth);
  }
  tc_buf_put(out, tc_str_skip(message, before + whole.size));
  if (action == REPEAT) tc_buf_put(out, whole);
}

static void *resize(void *user, void *block, size_t size) {
  (void)user;
  if (size) return realloc(block, size);
  free(block);
  return NULL;
}

const tc_host fuzz_host = {.resize = resize};

size_t fuzz_mutate_trace(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  if (!schema) schema = tc_schema_create(tc_ctx_create(&fuzz_host), &tc_schema_full);
  random_state = seed;
  if (below(8) == 0) return LLVMFuzzerMutate(data, size, max_size);
  tc_buf out = tc_buf_make(schema->ctx);
  put_mutated_message(&out, tc_schema_find_type(schema, TC_STR("perfetto.protos.Trace")), (tc_str){data, size}, 0);
  size = TC_MIN(out.size, max_size);
  tc_copy(data, out.data, size);
  tc_buf_free(&out);
  return size;
}
