#include "engine/tables/arg_sets.h"

#include "timeline/args/messages.h"
#include "timeline/args/tree.h"

// A set is a byte with its form, and then varints and lengths with bytes.
typedef enum {
  // The args of the beginning, and those of the end.
  FORM_EVENT,
  // A varint for each of SWITCH_KEYS or WAKING_KEYS.
  FORM_SWITCH,
  FORM_WAKING,
  // The event's number, the number of its symbolised field or 0, any symbol's id in the pool, and the payload.
  FORM_KERNEL,
} set_form;

static const char *const SWITCH_KEYS[] = {"prev_comm", "prev_pid", "prev_prio", "prev_state",
                                          "next_comm", "next_pid", "next_prio", NULL};
static const char *const WAKING_KEYS[] = {"comm", "pid", "prio", "target_cpu", NULL};

enum { BLOCK_BYTES = 256 << 10, MAX_NUMBERS = 7 };

struct tc_arg_sets {
  tc_trace *trace;
  TC_VEC(tc_str) blocks;
  // The room in the newest block.
  uint8_t *at, *limit;
  // Of each set: its block in the high half, and its offset in the low.
  tc_column places;
  uint32_t count;
  tc_arg_tree *tree;
};

tc_arg_sets *tc_arg_sets_create(tc_trace *trace) {
  tc_arg_sets *sets = TC_NEW(trace->ctx, tc_arg_sets);
  if (sets) *sets = (tc_arg_sets){.trace = trace, .places = {TC_COLUMN_INT64}, .tree = tc_arg_tree_create(trace)};
  return sets;
}

tc_ctx *tc_arg_sets_ctx(const tc_arg_sets *sets) { return sets->trace->ctx; }
uint32_t tc_arg_sets_count(const tc_arg_sets *sets) { return sets->count; }

TC_NOINLINE static bool add_block(tc_arg_sets *sets, size_t needed) {
  size_t size = TC_MAX(needed, (size_t)BLOCK_BYTES);
  uint8_t *block = tc_resize(sets->trace->ctx, NULL, size, 1);
  if (!block || !TC_VEC_PUSH(sets->trace->ctx, &sets->blocks, (tc_str){block, size})) return false;
  sets->at = block;
  sets->limit = block + size;
  return true;
}

// Makes room at `at` for a set with so many bytes besides its numbers. False when out of memory.
TC_INLINE bool start_set(tc_arg_sets *sets, uint32_t id, set_form form, size_t text_bytes) {
  size_t needed = 1 + (size_t)MAX_NUMBERS * TC_MAX_VARINT_BYTES + text_bytes;
  if (TC_UNLIKELY(needed > (size_t)(sets->limit - sets->at)) && !add_block(sets, needed)) return false;
  int64_t offset = sets->at - TC_VEC_LAST(&sets->blocks).data;
  tc_column_set(sets->trace->ctx, &sets->places, id, (int64_t)(sets->blocks.count - 1) << 32 | offset);
  *sets->at++ = (uint8_t)form;
  return true;
}

TC_INLINE void put_number(tc_arg_sets *sets, uint32_t number) { sets->at = tc_encode_varint(sets->at, number); }

TC_INLINE void put_bytes(tc_arg_sets *sets, tc_str bytes) {
  sets->at = tc_copy(tc_encode_varint(sets->at, bytes.size), bytes.data, bytes.size);
}

static tc_cursor open_set(const tc_arg_sets *sets, uint32_t id) {
  int64_t place = tc_column_get(&sets->places, id);
  return tc_cursor_over(tc_str_skip(sets->blocks.items[place >> 32], (uint32_t)place));
}

static tc_str take_bytes(tc_cursor *cursor) {
  tc_str bytes;
  return tc_cursor_bytes(cursor, &bytes) ? bytes : TC_STR("");
}

static bool put_event(tc_arg_sets *sets, uint32_t id, tc_str args, tc_str end_args) {
  if (!start_set(sets, id, FORM_EVENT, args.size + end_args.size)) return false;
  put_bytes(sets, args);
  put_bytes(sets, end_args);
  return true;
}

int64_t tc_arg_sets_add_event(tc_arg_sets *sets, tc_str args) {
  return args.size && put_event(sets, sets->count, args, TC_STR("")) ? (int64_t)sets->count++ : TC_NULL;
}

int64_t tc_arg_sets_add_end(tc_arg_sets *sets, int64_t begin_set, tc_str end_args) {
  if (begin_set == TC_NULL) return tc_arg_sets_add_event(sets, end_args);
  if (!end_args.size || tc_failed(sets->trace->ctx)) return begin_set;
  tc_cursor begun = open_set(sets, (uint32_t)begin_set);
  begun.at++;
  put_event(sets, (uint32_t)begin_set, take_bytes(&begun), end_args);
  return begin_set;
}

int64_t tc_arg_sets_add_kernel_event(tc_arg_sets *sets, const tc_kernel_event *event) {
  if (event->kind == TC_KERNEL_OTHER) {
    if (!event->number || !event->payload.size) return TC_NULL;
    if (!start_set(sets, sets->count, FORM_KERNEL, event->payload.size)) return TC_NULL;
    put_number(sets, event->number);
    put_number(sets, event->symbol_field);
    if (event->symbol_field) put_number(sets, tc_trace_intern(sets->trace, event->symbol));
    put_bytes(sets, event->payload);
    return sets->count++;
  }
  bool is_switch = event->kind == TC_KERNEL_SWITCH;
  if (!start_set(sets, sets->count, is_switch ? FORM_SWITCH : FORM_WAKING, 0)) return TC_NULL;
  if (is_switch) {
    put_number(sets, event->prev_comm);
    put_number(sets, (uint32_t)event->prev_pid);
    put_number(sets, (uint32_t)event->prev_prio);
    put_number(sets, event->prev_state);
  }
  put_number(sets, event->next_comm);
  put_number(sets, (uint32_t)event->next_pid);
  put_number(sets, (uint32_t)event->next_prio);
  if (!is_switch) put_number(sets, (uint32_t)event->target_cpu);
  return sets->count++;
}

static void expand_event(tc_arg_sets *sets, tc_cursor *set, tc_arg_list *list) {
  static const struct {
    unsigned group;
    const char *prefix;
  } GROUPS[] = {{TC_ARGS_FIELDS, ""}, {TC_ARGS_ANNOTATIONS, "debug"}, {TC_ARGS_OF_JSON_EVENT, "args"}};
  tc_str args = take_bytes(set);
  tc_str end_args = take_bytes(set);
  for (size_t index = 0; index < TC_COUNT_OF(GROUPS); index++) {
    tc_arg_tree_clear(sets->tree);
    tc_arg_tree_add(sets->tree, args, end_args, GROUPS[index].group);
    tc_arg_list_set_prefix(list, tc_str_of(GROUPS[index].prefix));
    tc_arg_tree_walk(sets->tree, false, &list->visitor);
  }
}

static void expand_numbers(const tc_arg_sets *sets, tc_cursor *set, const char *const *keys, tc_arg_list *list) {
  for (; *keys; keys++) {
    tc_str key = tc_str_of(*keys);
    uint32_t number = (uint32_t)tc_record_varint(set);
    bool is_name = tc_str_ends_with(key, TC_STR("comm"));
    tc_arg_value value = is_name ? tc_arg_string(tc_trace_string(sets->trace, number)) : tc_arg_int((int32_t)number);
    tc_arg_visit(&list->visitor, &key, value);
  }
}

static void expand_kernel_event(const tc_arg_sets *sets, tc_cursor *set, tc_arg_list *list) {
  tc_kernel_event event = {.kind = TC_KERNEL_OTHER};
  event.number = (uint32_t)tc_record_varint(set);
  event.symbol_field = (uint32_t)tc_record_varint(set);
  if (event.symbol_field) event.symbol = tc_trace_string(sets->trace, (uint32_t)tc_record_varint(set));
  event.payload = take_bytes(set);
  tc_kernel_event_walk(sets->trace, &event, &list->visitor);
}

void tc_arg_sets_expand(tc_arg_sets *sets, uint32_t id, tc_arg_list *list) {
  tc_arg_list_clear(list);
  tc_cursor set = open_set(sets, id);
  switch ((set_form)*set.at++) {
    case FORM_EVENT: expand_event(sets, &set, list); break;
    case FORM_SWITCH: expand_numbers(sets, &set, SWITCH_KEYS, list); break;
    case FORM_WAKING: expand_numbers(sets, &set, WAKING_KEYS, list); break;
    case FORM_KERNEL: expand_kernel_event(sets, &set, list); break;
  }
}
