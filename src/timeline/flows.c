#include "timeline/flows.h"

// A point in the store is this, a text for the name and a text for the category. Its kind is its action.
typedef struct {
  tc_arrow_end slice;
  bool is_named, is_in_verbatim;
} stored_point;

// The points that wait on one stack form a list, and so do the spare ones. They are numbered from 1.
typedef struct {
  tc_flow_point point;
  uint32_t next;
  // Only in the first of a stack's list.
  uint32_t last;
} deferred_point;

// The slice that a flow's id stands for.
typedef struct {
  bool is_set, is_linked;
  stored_point point;
  tc_buf texts;
} remembered;

struct tc_flows {
  tc_trace *trace;
  tc_sink sink;
  tc_map deferred_by_stack;
  TC_VEC(deferred_point) deferred;
  uint32_t spare_deferred;
  bool is_linking;
  int64_t current_key;
  // Named flows are apart from the others, even if their keys should be equal.
  remembered slices[2];
};

tc_flows *tc_flows_create(tc_trace *trace, const tc_sink *sink) {
  tc_flows *flows = TC_NEW(trace->ctx, tc_flows);
  if (!flows) return NULL;
  *flows = (tc_flows){.trace = trace, .sink = *sink};
  flows->slices[0].texts = flows->slices[1].texts = tc_buf_make(trace->ctx);
  return flows;
}

void tc_flows_destroy(tc_flows *flows) {
  if (!flows) return;
  tc_ctx *ctx = flows->trace->ctx;
  tc_store_clear(flows->trace->flow_points);
  tc_map_free(ctx, &flows->deferred_by_stack);
  TC_VEC_FREE(ctx, &flows->deferred);
  tc_buf_free(&flows->slices[0].texts);
  tc_buf_free(&flows->slices[1].texts);
  tc_free(ctx, flows);
}

void tc_flows_add(tc_flows *flows, const tc_flow_point *point, const tc_slice *slice) {
  if (!slice || !flows->sink.arrow) return;
  stored_point stored = {{slice->start.ts_ns, slice->place, slice->row, slice->handle, slice->is_left_out},
                         point->is_named,
                         point->is_in_verbatim};
  tc_text name = point->is_named ? point->name : slice->name,
          category = point->is_named ? point->category : slice->category;
  // The seed is fixed, since the keys decide the order of the arrows.
  uint64_t key = point->is_named ? tc_str_hash(name.str, tc_str_hash(category.str, point->id)) : point->id;
  // Verbatim text has had its ids made unique.
  if (!point->is_in_verbatim) key ^= flows->trace->source_salt;
  tc_store *store = flows->trace->flow_points;
  uint8_t *at = tc_store_reserve(store, sizeof stored + tc_text_room(name) + tc_text_room(category));
  if (!at) return;
  at = (uint8_t *)memcpy(at, &stored, sizeof stored) + sizeof stored;
  tc_store_commit(store, (int64_t)key, point->action, tc_text_encode(tc_text_encode(at, name), category));
}

static deferred_point *deferred_at(const tc_flows *flows, uint32_t number) {
  return &flows->deferred.items[number - 1];
}

// The number of a spare or new entry, or 0 when out of memory.
static uint32_t take_spare(tc_flows *flows) {
  uint32_t number = flows->spare_deferred;
  if (!number) return TC_VEC_PUSH(flows->trace->ctx, &flows->deferred, (deferred_point){0}) ? flows->deferred.count : 0;
  flows->spare_deferred = deferred_at(flows, number)->next;
  return number;
}

void tc_flows_defer(tc_flows *flows, const tc_flow_point *point, const tc_stack *stack) {
  tc_trace *trace = flows->trace;
  uint32_t *first = tc_map_entry(trace->ctx, &flows->deferred_by_stack, stack->key, stack->subkey);
  uint32_t number = first ? take_spare(flows) : 0;
  if (!number) return;
  deferred_point *added = deferred_at(flows, number);
  *added = (deferred_point){*point};
  // The point outlives its record, so its texts move to the pool.
  added->point.name = tc_trace_pooled(trace, tc_trace_intern(trace, point->name.str));
  added->point.category = tc_trace_pooled(trace, tc_trace_intern(trace, point->category.str));
  if (*first) {
    deferred_at(flows, deferred_at(flows, *first)->last)->next = number;
  } else {
    *first = number;
  }
  deferred_at(flows, *first)->last = number;
}

void tc_flows_meet(tc_flows *flows, uint64_t stack_key, uint64_t stack_subkey, const tc_slice *slice) {
  stack_subkey ^= flows->trace->origin_salt;
  uint32_t number = slice ? tc_map_get(&flows->deferred_by_stack, stack_key, stack_subkey) : 0;
  if (number) tc_map_remove(&flows->deferred_by_stack, stack_key, stack_subkey);
  while (number) {
    deferred_point *waiting = deferred_at(flows, number);
    tc_flows_add(flows, &waiting->point, slice);
    uint32_t next = waiting->next;
    waiting->next = flows->spare_deferred;
    flows->spare_deferred = number;
    number = next;
  }
}

static void draw(tc_flows *flows, const remembered *known, const stored_point *point, tc_str texts) {
  bool is_backwards = point->slice.ts_ns < known->point.slice.ts_ns;
  tc_cursor cursor = tc_cursor_over(is_backwards ? texts : tc_buf_view(&known->texts));
  tc_arrow arrow = {.from = is_backwards ? point->slice : known->point.slice,
                    .to = is_backwards ? known->point.slice : point->slice,
                    .is_in_verbatim = point->is_in_verbatim || known->point.is_in_verbatim,
                    .number = ++flows->trace->arrow_count};
  if (point->is_named && point->is_in_verbatim) arrow.flow_events = known->is_linked ? 1 : 2;
  arrow.name = tc_text_decode(flows->trace, &cursor).str;
  arrow.category = tc_text_decode(flows->trace, &cursor).str;
  flows->sink.arrow(flows->sink.self, &arrow);
}

bool tc_flows_link_one(tc_flows *flows) {
  if (!flows->is_linking) tc_store_rewind(flows->trace->flow_points);
  flows->is_linking = true;
  tc_record record;
  if (!tc_store_next(flows->trace->flow_points, &record)) return false;
  if (record.ts_ns != flows->current_key) flows->slices[0].is_set = flows->slices[1].is_set = false;
  flows->current_key = record.ts_ns;
  stored_point point;
  memcpy(&point, record.bytes.data, sizeof point);
  tc_str texts = tc_str_skip(record.bytes, sizeof point);
  remembered *known = &flows->slices[point.is_named];
  tc_flow_action action = (tc_flow_action)record.kind;
  bool links = known->is_set && action != TC_FLOW_OUT;
  if (links) draw(flows, known, &point, texts);
  if (links || !known->is_set) known->is_linked = links;
  if (action == TC_FLOW_STEP || action == (known->is_set ? TC_FLOW_IN_OUT : TC_FLOW_OUT)) {
    known->is_set = true;
    known->point = point;
    known->texts.size = 0;
    tc_buf_put(&known->texts, texts);
  }
  if (action == TC_FLOW_TERMINATE) known->is_set = false;
  return true;
}
