#include "inspect/info/origin_spans.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"
#include "fields.h"

typedef struct tc_origin_activity {
  // Freed when the origin ends, except for the first with events, which may turn out to be the only one.
  tc_activity full;
  uint64_t counts[TC_ACTIVITY_BUCKETS], bucket_ns;
} origin_activity;

bool tc_origin_spans_enter(tc_origin_spans *self, uint32_t origin, uint32_t machine_id) {
  tc_ctx *ctx = self->summary->ctx;
  if (origin == self->all.count) {
    origin_activity *added = TC_NEW(ctx, origin_activity);
    if (!added || !tc_origins_add(self->origins, machine_id) || !TC_VEC_PUSH(ctx, &self->all, added)) return false;
  }
  self->all.items[self->current]->full = self->summary->activity;
  self->summary->activity = self->all.items[origin]->full;
  self->current = origin;
  return true;
}

void tc_origin_spans_see(tc_origin_spans *self, const tc_packet *packet) {
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number != PB_TracePacket_system_info) continue;
    tc_origin_name_machine(self->origins, self->current,
                           tc_find_field(payload->bytes, PB_SystemInfo_machine_name).bytes);
  }
}

void tc_origin_spans_end(tc_origin_spans *self) {
  tc_activity *activity = &self->summary->activity;
  tc_origin *origin = &self->origins->all.items[self->current];
  origin_activity *kept = self->all.items[self->current];
  if (!activity->counts) return;
  origin->has_events = true;
  origin->first_ns = tc_activity_first_ns(activity);
  origin->last_ns = (int64_t)((uint64_t)origin->first_ns + (activity->last - activity->first));
  tc_activity_sum(activity, kept->counts, &kept->bucket_ns);
  if (self->has_full) {
    tc_free(self->summary->ctx, activity->counts);
    *activity = (tc_activity){0};
  }
  self->has_full = true;
}

static void add_activity(tc_summary *summary, const tc_origin *origin, const origin_activity *kept) {
  tc_activity *sum = &summary->activity;
  int64_t first_ns = tc_wrapping_add(origin->first_ns, origin->shift_ns);
  int64_t last_ns = tc_wrapping_add(origin->last_ns, origin->shift_ns);
  if (!tc_activity_reach(summary->ctx, sum, first_ns) || !tc_activity_reach(summary->ctx, sum, last_ns)) return;
  for (uint64_t bucket = 0; bucket < TC_ACTIVITY_BUCKETS; bucket++) {
    uint64_t time = tc_activity_time(first_ns) + bucket * kept->bucket_ns;
    sum->counts[(time >> sum->shift) % TC_FINE_BUCKETS] += kept->counts[bucket];
  }
}

static cJSON *add_item(tc_ctx *ctx, cJSON *list, const char *name, int64_t first_ns, int64_t last_ns) {
  cJSON *item = list ? cJSON_CreateObject() : NULL;
  char start[TC_NUMBER_ROOM];
  snprintf(start, sizeof start, "%" PRId64, first_ns);
  cJSON_AddItemToArray(list, item);
  tc_summary_add_text(ctx, item, "name", tc_str_of(name));
  cJSON_AddStringToObject(item, "startNs", start);
  cJSON_AddNumberToObject(item, "durationNs", (double)((uint64_t)last_ns - (uint64_t)first_ns));
  return item;
}

static void list_origins(const tc_origins *origins, cJSON *info) {
  cJSON *sources = cJSON_AddArrayToObject(info, "sources"), *machines = cJSON_AddArrayToObject(info, "machines");
  for (uint32_t machine = 0; machine < origins->machines.count; machine++) {
    const char *label = tc_machine_label(&origins->machines.items[machine]);
    int64_t earliest_ns = INT64_MAX, latest_ns = INT64_MIN;
    TC_VEC_EACH(const tc_origin, origin, &origins->all) {
      if (!origin->has_events || origin->machine != machine) continue;
      int64_t first_ns = tc_wrapping_add(origin->first_ns, origin->shift_ns);
      int64_t last_ns = tc_wrapping_add(origin->last_ns, origin->shift_ns);
      cJSON *item = add_item(origins->ctx, sources, tc_source_of(origins, origin)->name, first_ns, last_ns);
      tc_summary_add_text(origins->ctx, item, "machine", tc_str_of(label));
      cJSON_AddStringToObject(item, "placedBy", tc_placing_text(origin->placement));
      earliest_ns = TC_MIN(earliest_ns, first_ns);
      latest_ns = TC_MAX(latest_ns, last_ns);
    }
    cJSON *item = add_item(origins->ctx, machines, label, earliest_ns, latest_ns);
    cJSON_AddNumberToObject(item, "id", (double)origins->machines.items[machine].raw_id);
  }
}

void tc_origin_spans_finish(tc_origin_spans *self, cJSON *info) {
  tc_origins *origins = self->origins;
  tc_origins_place(origins);
  if (tc_failed(origins->ctx)) return;
  uint32_t with_events = 0, last = 0;
  for (uint32_t index = 0; index < origins->all.count; index++) {
    with_events += origins->all.items[index].has_events;
    if (origins->all.items[index].has_events) last = index;
  }
  tc_origin_spans_enter(self, last, 0);
  if (with_events < 2 && !origins->all.items[last].shift_ns) return;
  self->summary->activity = (tc_activity){0};
  for (uint32_t index = 0; index < origins->all.count; index++) {
    if (origins->all.items[index].has_events)
      add_activity(self->summary, &origins->all.items[index], self->all.items[index]);
  }
  if (with_events > 1) list_origins(origins, info);
}
