#include "profile/v8.h"

#include "base/json_value.h"
#include "profile/text.h"

// V8 itself stops at 255.
enum { MAX_DEPTH = 1024 };

typedef struct {
  int64_t tid;
  // Of its last sample.
  int64_t ts_ns;
} v8_profile;

typedef struct {
  // A node's number, from 1; 0 for the root.
  uint32_t parent;
  uint32_t frame;
  uint32_t depth;
  // 0 until it has a sample.
  uint32_t stack;
} node;

struct tc_v8 {
  tc_ctx *ctx;
  tc_stacks *stacks;
  tc_cpu_sample_taker *take;
  void *taker;
  // Both give numbers from 1. The second has a profile's number as its subkey.
  tc_map profile_by_id, node_by_id;
  TC_VEC(v8_profile) profiles;
  TC_VEC(node) nodes;
  tc_buf name, url;
};

tc_v8 *tc_v8_create(tc_stacks *stacks, tc_cpu_sample_taker *take, void *taker) {
  tc_ctx *ctx = stacks->catalog->ctx;
  tc_v8 *self = TC_NEW(ctx, tc_v8);
  if (self) *self = (tc_v8){ctx, stacks, take, taker, .name = tc_buf_make(ctx), .url = tc_buf_make(ctx)};
  return self;
}

static uint32_t add_frame(tc_v8 *self, tc_str call_frame) {
  tc_str name = tc_json_text(tc_json_get(call_frame, "functionName"), &self->name);
  tc_str url = tc_json_text(tc_json_get(call_frame, "url"), &self->url);
  // V8 counts lines from 0.
  int64_t index;
  bool has_line = tc_str_to_int(tc_json_get(call_frame, "lineNumber"), &index) && index >= 0 && index < INT32_MAX;
  uint32_t line = has_line ? (uint32_t)index + 1 : 0;
  if (!name.size) {
    // Tools merge the functions that have one name.
    tc_text_join(&self->name, TC_STR("(anonymous"), url.size ? " " : "", tc_text_after_last(url, '/'));
    if (line) tc_text_put(&self->name, ":%" PRIu32, line);
    tc_buf_put_byte(&self->name, ')');
    name = tc_buf_view(&self->name);
  }
  return tc_stacks_add_source_frame(self->stacks, name, url, line);
}

static uint32_t find_node(const tc_v8 *self, uint32_t profile, tc_str id_text) {
  int64_t id;
  return tc_str_to_int(id_text, &id) ? tc_map_get(&self->node_by_id, (uint64_t)id, profile) : 0;
}

// A node whose parent is unknown stays unknown too, and its samples are counted as dropped.
static void add_node(tc_v8 *self, uint32_t profile, tc_str text) {
  tc_str parent_id = tc_json_get(text, "parent");
  node added = {find_node(self, profile, parent_id)};
  int64_t id;
  if ((parent_id.size && !added.parent) || !tc_str_to_int(tc_json_get(text, "id"), &id)) return;
  added.depth = added.parent ? self->nodes.items[added.parent - 1].depth + 1 : 0;
  if (added.depth > MAX_DEPTH) return;
  added.frame = add_frame(self, tc_json_get(text, "callFrame"));
  if (TC_VEC_PUSH(self->ctx, &self->nodes, added)) {
    tc_map_set(self->ctx, &self->node_by_id, (uint64_t)id, profile, self->nodes.count);
  }
}

// The root is no function, so only its own stack has it.
static uint32_t stack_of(tc_v8 *self, node *leaf) {
  if (leaf->stack) return leaf->stack;
  uint32_t frames[MAX_DEPTH] = {leaf->frame};
  for (const node *at = leaf; at->depth; at = &self->nodes.items[at->parent - 1]) frames[at->depth - 1] = at->frame;
  leaf->stack = tc_stacks_add(self->stacks, frames, TC_MAX(leaf->depth, 1));
  return leaf->stack;
}

static void add_samples(tc_v8 *self, uint32_t number, uint32_t pid, tc_str node_ids, tc_str deltas) {
  v8_profile *profile = &self->profiles.items[number - 1];
  tc_json_children delta = tc_json_children_of(deltas);
  for (tc_json_children id = tc_json_children_of(node_ids); tc_json_next(&id);) {
    int64_t delta_ns;
    if (tc_json_next(&delta) && tc_json_time_ns(delta.value, &delta_ns)) {
      profile->ts_ns = tc_wrapping_add(profile->ts_ns, delta_ns);
    }
    uint32_t leaf = find_node(self, number, id.value);
    uint32_t stack = leaf ? stack_of(self, &self->nodes.items[leaf - 1]) : 0;
    if (stack) {
      self->take(self->taker, &(tc_cpu_sample){TC_PROFILE_V8, stack, pid, profile->tid, tc_known_time(profile->ts_ns)});
    } else if (tc_catalog_concerns(self->stacks->catalog, TC_PROFILE_V8, pid)) {
      tc_count(self->ctx, &TC_UNRESOLVED_SAMPLE);
    }
  }
}

void tc_v8_add(tc_v8 *self, const tc_v8_event *event) {
  uint32_t number = event->is_start ? 0 : tc_map_get(&self->profile_by_id, event->id, event->pid);
  if (!number) {
    // Its `startTime` is within microseconds of the event's own time, but may be on another clock than the trace.
    if (!TC_VEC_PUSH(self->ctx, &self->profiles, (v8_profile){event->tid, event->ts_ns})) return;
    number = self->profiles.count;
    tc_map_set(self->ctx, &self->profile_by_id, event->id, event->pid, number);
  }
  tc_str data = tc_json_get(event->args, "data"), tree = tc_json_get(data, "cpuProfile");
  for (tc_json_children each = tc_json_children_of(tc_json_get(tree, "nodes")); tc_json_next(&each);) {
    add_node(self, number, each.value);
  }
  add_samples(self, number, event->pid, tc_json_get(tree, "samples"), tc_json_get(data, "timeDeltas"));
}
