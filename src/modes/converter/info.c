// What a trace holds, and what takes up its bytes. There is no output: the report gets "info" and "profiles".
#include "base/limits.h"
#include "input/text/reader.h"
#include "inspect/info/origin_spans.h"
#include "inspect/info/scan.h"
#include "modes/mode.h"
#include "pipeline/sources.h"
#include "profile/profiles.h"

typedef struct {
  tc_env *env;
  tc_summary *summary;
  tc_origins origins;
  tc_origin_spans spans;
  tc_sources *sources;
  // For the current source: the first, or the others. The profiles read the packets, and a scan for each machine
  // watches.
  tc_text_scan *text;
  tc_profiles *profiles;
  TC_VEC(tc_packet_scan *) scans;
  uint32_t first_origin, finished_scans;
} info_mode;

static void report(info_mode *self) {
  const tc_input *input = self->env->input;
  const char *layers[TC_MAX_COMPRESSION_LAYERS + 2];
  size_t count = 0;
  for (; tc_input_wrapping(input, count); count++) layers[count] = tc_format_name(tc_input_wrapping(input, count));
  if (self->summary->has_zlib_packets) layers[count++] = "zlib packets";
  if (self->summary->has_zstd_packets) layers[count++] = "zstd packets";
  cJSON *info = cJSON_AddObjectToObject(self->env->report, "info");
  if (info) cJSON_AddItemToObject(info, "compression", cJSON_CreateStringArray(layers, (int)count));
  tc_origin_spans_finish(&self->spans, info);
  tc_summary_write(self->summary, info);
}

static bool add_scan(info_mode *self) {
  tc_packet_scan *scan = tc_packet_scan_create(self->summary, self->profiles->sequences);
  return scan && TC_VEC_PUSH(self->env->ctx, &self->scans, scan);
}

static void scan_packet(void *state, const tc_packet *packet, tc_sequence *sequence, tc_time time) {
  info_mode *self = state;
  uint32_t machine = self->profiles->sequences->machine, origin = self->first_origin + machine;
  if (tc_failed(self->env->ctx) || (machine == self->scans.count && !add_scan(self))) return;
  if (origin != self->spans.current && !tc_origin_spans_enter(&self->spans, origin, packet->machine_id)) return;
  tc_origin_spans_see(&self->spans, packet);
  tc_packet_scan_add(self->scans.items[machine], packet, sequence, time);
}

static tc_step finish_scans(info_mode *self) {
  for (; self->finished_scans < self->scans.count; self->finished_scans++) {
    uint32_t origin = self->first_origin + self->finished_scans;
    tc_origin_spans_enter(&self->spans, origin, 0);
    if (tc_packet_scan_finish(self->scans.items[self->finished_scans]) != TC_STEP_DONE) return TC_STEP_BUSY;
    tc_clocks_describe(self->profiles->sequences->clocks, &self->origins.all.items[origin]);
    tc_origin_spans_end(&self->spans);
  }
  return TC_STEP_DONE;
}

static tc_step step_packets(info_mode *self) {
  tc_step step = tc_profiles_step(self->profiles);
  if (step == TC_STEP_DONE && !tc_failed(self->env->ctx)) step = finish_scans(self);
  if (step != TC_STEP_DONE) return step;
  const tc_catalog *catalog = &self->profiles->catalog;
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    uint32_t pid = catalog->profiles.items[index]->pid;
    tc_str name = tc_catalog_string(catalog, tc_catalog_process_name(catalog, pid));
    if (pid) tc_summary_process_seen(self->summary, pid, tc_str_split(&name, 0), TC_NAME_FROM_TYPE);
  }
  tc_profiles_report(self->profiles);
  return TC_STEP_DONE;
}

static void start_source(void *state) {
  info_mode *self = state;
  self->text = NULL;
  self->scans.count = self->finished_scans = 0;
  self->first_origin = self->origins.all.count;
  if (!tc_origin_spans_enter(&self->spans, self->first_origin, 0)) return;
  if (tc_format_is_text(tc_input_format(self->env->input))) {
    self->text = tc_text_scan_create(self->env, self->summary, &self->origins);
  } else {
    self->profiles = tc_profiles_create(self->env, NULL, scan_packet, self);
    if (self->profiles) add_scan(self);
  }
}

static tc_step step_source(void *state) {
  info_mode *self = state;
  if (!self->text) return step_packets(self);
  tc_step step = tc_text_scan_step(self->text);
  if (step == TC_STEP_DONE && !tc_failed(self->env->ctx)) tc_origin_spans_end(&self->spans);
  return step;
}

static void *create(tc_env *env) {
  info_mode *self = TC_NEW(env->ctx, info_mode);
  if (!self) return NULL;
  *self = (info_mode){env, tc_summary_create(env->ctx), {env->ctx}};
  self->spans = (tc_origin_spans){self->summary, &self->origins};
  self->sources = tc_sources_create(env, &self->origins, (tc_source_reader){self, start_source, step_source});
  return self;
}

static tc_step step(void *state) {
  info_mode *self = state;
  tc_step step = tc_sources_step(self->sources);
  if (step == TC_STEP_DONE && !tc_failed(self->env->ctx)) report(self);
  return step;
}

const tc_mode tc_mode_info = {"info", create, step};
