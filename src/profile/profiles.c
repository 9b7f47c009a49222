#include "profile/profiles.h"

tc_profiles *tc_profiles_create(tc_ctx *ctx, tc_sequences *sequences, const tc_profile_filter *filter) {
  tc_profiles *profiles = sequences ? TC_NEW(ctx, tc_profiles) : NULL;
  if (!profiles) return NULL;
  profiles->catalog.ctx = ctx;
  profiles->catalog.filter = filter;
  profiles->stacks.catalog = &profiles->catalog;
  profiles->changes = tc_change_log_make(ctx);
  profiles->sequences = sequences;
  profiles->heap_dumps = tc_heap_dumps_create(&profiles->stacks, sequences->clocks, &profiles->changes);
  profiles->cpu_samples = tc_cpu_samples_create(&profiles->stacks);
  profiles->java_heaps = tc_java_heaps_create(&profiles->catalog, &profiles->class_frames);
  return tc_failed(ctx) ? NULL : profiles;
}

void tc_profiles_add(tc_profiles *profiles, const tc_sequence *sequence, const tc_packet *packet, tc_time time) {
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    const tc_payload *payload = &packet->payloads[index];
    switch (payload->number) {
      case PB_TracePacket_profile_packet: tc_heap_dumps_add(profiles->heap_dumps, sequence, payload->bytes); break;
      case PB_TracePacket_perf_sample: tc_cpu_samples_add(profiles->cpu_samples, sequence, payload->bytes, time); break;
      case PB_TracePacket_heap_graph: tc_java_heaps_add(profiles->java_heaps, sequence, payload->bytes, time); break;
      default: tc_catalog_read_processes(&profiles->catalog, payload);
    }
  }
}

tc_step tc_profiles_work(tc_profiles *profiles) {
  if (tc_failed(profiles->catalog.ctx)) return TC_STEP_FAILED;
  return tc_java_heaps_work(profiles->java_heaps) ? TC_STEP_BUSY : tc_heap_dumps_work(profiles->heap_dumps);
}

tc_step tc_profiles_finish(tc_profiles *profiles) {
  if (!profiles->has_ended) {
    profiles->has_ended = true;
    tc_heap_dumps_end(profiles->heap_dumps);
    tc_cpu_samples_end(profiles->cpu_samples);
    tc_java_heaps_end(profiles->java_heaps);
  }
  tc_step step = tc_profiles_work(profiles);
  if (step == TC_STEP_DONE && !profiles->is_finished) {
    profiles->is_finished = true;
    tc_catalog_finish(&profiles->catalog, profiles->sequences->clocks);
  }
  return step;
}

cJSON *tc_profiles_describe_all(const tc_profiles *profiles) {
  const tc_catalog *catalog = &profiles->catalog;
  cJSON *list = cJSON_CreateArray();
  for (uint32_t index = 0; list && index < catalog->profiles.count; index++) {
    cJSON_AddItemToArray(list, tc_catalog_describe(catalog, catalog->profiles.items[index]));
  }
  return list;
}
