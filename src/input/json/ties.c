#include "input/json/ties.h"

#include <stdlib.h>

static void apply_note(tc_json_ties *ties, const tc_json_record *note) {
  for (uint32_t low = 0, high = ties->begins.count; low < high;) {
    uint32_t middle = (low + high) / 2;
    tc_json_record *begin = &ties->events.items[ties->begins.items[middle]].record;
    if (begin->pair == note->pair) begin->duration_ns = note->duration_ns;
    if (begin->pair < note->pair) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
}

void tc_json_ties_add(tc_json_ties *ties, tc_ctx *ctx, tc_str bytes) {
  tc_str text = tc_str_skip(bytes, sizeof(tc_json_record));
  tc_tied_event event = {.text_start = (uint32_t)ties->texts.size, .text_size = (uint32_t)text.size};
  memcpy(&event.record, bytes.data, sizeof event.record);
  if (!text.size) {
    apply_note(ties, &event.record);
    return;
  }
  ties->has_pairs |= event.record.pair != 0;
  if (event.record.pair && tc_json_phase_begins(event.record.phase)) {
    // Unless a note follows, it never ends.
    event.record.duration_ns = INT64_MAX;
    TC_VEC_PUSH(ctx, &ties->begins, ties->events.count);
  }
  ties->texts.ctx = ctx;
  tc_buf_put(&ties->texts, text);
  TC_VEC_PUSH(ctx, &ties->events, event);
}

static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int by_position(const void *first, const void *second) {
  const tc_tied_slice *a = first, *b = second;
  int result = compare(a->event.record.stack, b->event.record.stack);
  return result ? result : compare(a->position, b->position);
}

static int by_rank(const void *first, const void *second) {
  const tc_tied_slice *a = first, *b = second;
  int result = compare(a->event.record.stack, b->event.record.stack);
  if (!result) result = compare(a->rank, b->rank);
  return result ? result : compare(a->order, b->order);
}

// Ends come first, the innermost first. Then come the slices that start, the longest first.
static tc_tied_slice rank(const tc_tied_event *event, uint32_t position) {
  const tc_json_record *record = &event->record;
  bool is_end = record->pair && !tc_json_phase_begins(record->phase);
  if (is_end) return (tc_tied_slice){(uint64_t)record->duration_ns, UINT32_MAX - record->pair, position, *event};
  return (tc_tied_slice){UINT64_MAX - (uint64_t)record->duration_ns, position, position, *event};
}

// One with a flow stays where it is, since viewers link flows in the order of the file.
static bool is_complete(const tc_json_record *record) {
  return record->phase == 'X' && record->has_duration && !record->has_flow;
}

// What takes no time may lie inside a slice that ends now, so only its place in the file says where it belongs.
static bool has_length(const tc_json_record *record) {
  return (record->pair || is_complete(record)) && record->duration_ns > 0;
}

// The chosen events of each stack trade places among themselves, so nothing else changes its order.
static void trade_places(tc_json_ties *ties, tc_ctx *ctx, bool (*is_chosen)(const tc_json_record *record)) {
  bool is_sorted = true;
  ties->movable.count = 0;
  uint32_t open_empty_pairs = 0;
  for (uint32_t position = 0; position < ties->events.count; position++) {
    const tc_json_record *record = &ties->events.items[position].record;
    if (record->pair && !record->duration_ns && is_chosen == has_length) {
      bool begins = tc_json_phase_begins(record->phase);
      open_empty_pairs = begins ? open_empty_pairs + 1 : open_empty_pairs - (open_empty_pairs > 0);
    }
    // A begin or an end that took a place inside a pair of no length would pair with one of that.
    if (!is_chosen(record) || (open_empty_pairs && !record->pair)) continue;
    tc_tied_slice slice = rank(&ties->events.items[position], position);
    is_sorted &= !ties->movable.count || by_rank(&TC_VEC_LAST(&ties->movable), &slice) < 0;
    if (!TC_VEC_PUSH(ctx, &ties->movable, slice)) return;
  }
  uint32_t count = ties->movable.count;
  if (is_sorted || !TC_VEC_RESERVE(ctx, &ties->positions, count)) return;
  tc_tied_slice *slices = ties->movable.items;
  qsort(slices, count, sizeof *slices, by_position);
  for (uint32_t index = 0; index < count; index++) ties->positions.items[index] = slices[index].position;
  qsort(slices, count, sizeof *slices, by_rank);
  for (uint32_t index = 0; index < count; index++)
    ties->events.items[ties->positions.items[index]] = slices[index].event;
}

void tc_json_ties_order(tc_json_ties *ties, tc_ctx *ctx) {
  if (ties->events.count < 2) return;
  trade_places(ties, ctx, is_complete);
  if (ties->has_pairs) trade_places(ties, ctx, has_length);
}

void tc_json_ties_clear(tc_json_ties *ties) {
  ties->events.count = ties->begins.count = 0;
  ties->texts.size = 0;
  ties->has_pairs = false;
}

void tc_json_ties_free(tc_json_ties *ties, tc_ctx *ctx) {
  tc_free(ctx, ties->texts.data);
  TC_VEC_FREE(ctx, &ties->events);
  TC_VEC_FREE(ctx, &ties->begins);
  TC_VEC_FREE(ctx, &ties->movable);
  TC_VEC_FREE(ctx, &ties->positions);
}
