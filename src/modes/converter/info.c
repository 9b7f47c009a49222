// What a trace holds, and what takes up its bytes. There is no output: the report gets "info" and "profiles".
#include "base/limits.h"
#include "input/text/reader.h"
#include "inspect/info/scan.h"
#include "modes/mode.h"
#include "profile/profiles.h"

typedef struct {
  tc_env *env;
  tc_summary *summary;
  // Once the format is known: the first, or the other two. The profiles read the packets, and the scan watches.
  tc_text_scan *text;
  tc_profiles *profiles;
  tc_packet_scan *packets;
} info_mode;

static void *create(tc_env *env) {
  info_mode *self = TC_NEW(env->ctx, info_mode);
  if (self) *self = (info_mode){env, tc_summary_create(env->ctx)};
  return self;
}

static void report(const info_mode *self) {
  const tc_input *input = self->env->input;
  const char *layers[TC_MAX_COMPRESSION_LAYERS + 2];
  size_t count = 0;
  for (; tc_input_wrapping(input, count); count++) layers[count] = tc_format_name(tc_input_wrapping(input, count));
  if (self->summary->has_zlib_packets) layers[count++] = "zlib packets";
  if (self->summary->has_zstd_packets) layers[count++] = "zstd packets";
  cJSON *info = cJSON_AddObjectToObject(self->env->report, "info");
  if (info) cJSON_AddItemToObject(info, "compression", cJSON_CreateStringArray(layers, (int)count));
  tc_summary_write(self->summary, info);
}

static void scan_packet(void *state, const tc_packet *packet, tc_sequence *sequence, tc_time time) {
  tc_packet_scan_add(((info_mode *)state)->packets, packet, sequence, time);
}

static tc_step step_packets(info_mode *self) {
  tc_step step = tc_profiles_step(self->profiles);
  if (step == TC_STEP_DONE) step = tc_packet_scan_finish(self->packets);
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

static tc_step choose_scan(info_mode *self) {
  if (tc_input_open(self->env->input) != TC_INPUT_READY) return TC_STEP_NEED_INPUT;
  if (tc_format_is_text(tc_input_format(self->env->input))) {
    self->text = tc_text_scan_create(self->env, self->summary);
  } else {
    self->profiles = tc_profiles_create(self->env, NULL, scan_packet, self);
    if (self->profiles) self->packets = tc_packet_scan_create(self->summary, self->profiles->sequences);
  }
  return TC_STEP_BUSY;
}

static tc_step step(void *state) {
  info_mode *self = state;
  if (!self->packets && !self->text) return choose_scan(self);
  tc_step step = self->packets ? step_packets(self) : tc_text_scan_step(self->text);
  if (step == TC_STEP_DONE && !tc_failed(self->env->ctx)) report(self);
  return step;
}

const tc_mode tc_mode_info = {"info", create, step};
