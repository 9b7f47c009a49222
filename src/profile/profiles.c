#include "profile/profiles.h"

#include "fields.h"

// Of the time that a heap graph takes to read and to search.
static const double SHARE_OF_SEARCHING = 0.4;

tc_profiles *tc_profiles_create(tc_env *env, const tc_profile_filter *filter, tc_profiles_watcher *watcher,
                                void *self) {
  tc_ctx *ctx = env->ctx;
  tc_profiles *profiles = TC_NEW(ctx, tc_profiles);
  tc_sequences *sequences = tc_sequences_create(ctx, TC_PROFILE_TABLES);
  if (!profiles || !sequences) return NULL;
  *profiles = (tc_profiles){env, watcher, self, tc_packets_create(ctx, env->input), .catalog = {ctx, filter}};
  profiles->stacks.catalog = &profiles->catalog;
  profiles->changes = tc_change_log_make(ctx);
  profiles->sequences = sequences;
  profiles->unconverted.output = filter && filter->kind != TC_PROFILE_NONE ? TC_OUTPUT_PPROF : TC_OUTPUT_ANY;
  profiles->heap_dumps = tc_heap_dumps_create(&profiles->stacks, sequences->clocks, &profiles->changes);
  profiles->cpu_samples = tc_cpu_samples_create(&profiles->stacks);
  profiles->java_heaps = tc_java_heaps_create(&profiles->catalog, &profiles->class_frames);
  return tc_failed(ctx) ? NULL : profiles;
}

static void read_payloads(tc_profiles *profiles, const tc_packet *packet, tc_sequence *sequence, tc_time time) {
  for (uint32_t index = 0; sequence && index < packet->payload_count; index++) {
    const tc_payload *payload = &packet->payloads[index];
    profiles->payload_bytes += payload->bytes.size;
    tc_unconverted_add(&profiles->unconverted, payload->number);
    switch (payload->number) {
      case PB_TracePacket_profile_packet: tc_heap_dumps_add(profiles->heap_dumps, sequence, payload->bytes); break;
      case PB_TracePacket_perf_sample: tc_cpu_samples_add(profiles->cpu_samples, sequence, payload->bytes, time); break;
      case PB_TracePacket_heap_graph: tc_java_heaps_add(profiles->java_heaps, sequence, payload->bytes, time); break;
      default: tc_catalog_read_processes(&profiles->catalog, payload);
    }
  }
  if (profiles->watcher) profiles->watcher(profiles->watcher_self, packet, sequence, time);
}

static void read_packet(tc_profiles *profiles, const tc_packet *packet, bool is_compressed) {
  tc_time time = {0};
  tc_sequence *sequence = is_compressed ? NULL : tc_sequences_enter(profiles->sequences, packet, &time);
  read_payloads(profiles, packet, sequence, time);
}

static void end_input(tc_profiles *profiles) {
  profiles->has_input_ended = true;
  tc_unconverted_report(&profiles->unconverted, profiles->env->ctx);
  tc_heap_dumps_end(profiles->heap_dumps);
  tc_cpu_samples_end(profiles->cpu_samples);
  tc_java_heaps_end(profiles->java_heaps);
}

static tc_step read_some(tc_profiles *profiles) {
  for (tc_packet packet; !tc_failed(profiles->env->ctx);) {
    // A dump must be resolved before the next packet, which may clear the tables that it refers to.
    tc_step step = tc_java_heaps_work(profiles->java_heaps) ? TC_STEP_BUSY : tc_heap_dumps_work(profiles->heap_dumps);
    if (step != TC_STEP_DONE || profiles->has_input_ended) return step;
    switch (tc_packets_next(profiles->packets, &packet)) {
      case TC_PACKETS_PACKET: read_packet(profiles, &packet, false); break;
      case TC_PACKETS_COMPRESSED: read_packet(profiles, &packet, true); break;
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: end_input(profiles); break;
    }
  }
  return TC_STEP_FAILED;
}

tc_step tc_profiles_step(tc_profiles *profiles) {
  if (profiles->is_finished) return TC_STEP_DONE;
  tc_step step = read_some(profiles);
  double unsearched = tc_java_heaps_unsearched_bytes(profiles->java_heaps);
  profiles->env->reading_backlog =
      unsearched > 0 ? SHARE_OF_SEARCHING * unsearched / (double)profiles->payload_bytes : 0;
  profiles->is_finished = step == TC_STEP_DONE;
  if (profiles->is_finished) tc_catalog_finish(&profiles->catalog, profiles->sequences->clocks);
  return step;
}

static void resolve_dumps(tc_profiles *profiles) {
  while (!tc_failed(profiles->env->ctx) && tc_heap_dumps_work(profiles->heap_dumps) != TC_STEP_DONE) continue;
}

const tc_sequence *tc_profiles_add_packet(tc_profiles *profiles, const tc_packet *packet) {
  tc_time time = {0};
  profiles->env->ctx->is_muted = true;
  tc_sequence *sequence = tc_sequences_enter(profiles->sequences, packet, &time);
  profiles->env->ctx->is_muted = false;
  read_payloads(profiles, packet, sequence, time);
  resolve_dumps(profiles);
  return sequence;
}

bool tc_profiles_catch_up(tc_profiles *profiles, bool has_input_ended) {
  if (has_input_ended && !profiles->has_input_ended) {
    end_input(profiles);
    resolve_dumps(profiles);
  }
  return tc_java_heaps_work(profiles->java_heaps);
}

void tc_profiles_report(const tc_profiles *profiles) {
  const tc_catalog *catalog = &profiles->catalog;
  cJSON *list = cJSON_GetObjectItemCaseSensitive(profiles->env->report, "profiles");
  if (!list) list = cJSON_AddArrayToObject(profiles->env->report, "profiles");
  for (uint32_t index = 0; list && index < catalog->profiles.count; index++) {
    cJSON_AddItemToArray(list, tc_catalog_describe(catalog, catalog->profiles.items[index]));
  }
}
