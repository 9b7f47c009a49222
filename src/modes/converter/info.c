// What a trace holds, and what takes up its bytes. There is no output: the report gets "info" and "profiles".
#include "base/json_text.h"
#include "input/text/reader.h"
#include "inspect/info/scan.h"
#include "modes/mode.h"

typedef struct {
  tc_env *env;
  tc_summary *summary;
  // One of these, once the format is known.
  tc_packet_scan *packets;
  tc_text_scan *text;
} info_mode;

static void *create(tc_env *env) {
  info_mode *self = TC_NEW(env->ctx, info_mode);
  if (self) *self = (info_mode){env, tc_summary_create(env->ctx)};
  return self;
}

static void put_item(tc_buf *json, const char *text) {
  if (json->size && json->data[json->size - 1] != '[') tc_buf_put_byte(json, ',');
  tc_json_put_string(json, tc_str_of(text));
}

static void report(const info_mode *self) {
  const tc_input *input = self->env->input;
  tc_buf json = tc_buf_make(self->env->ctx);
  TC_BUF_PUT(&json, "{\"compression\":[");
  for (size_t index = 0; tc_input_wrapping(input, index); index++)
    put_item(&json, tc_format_name(tc_input_wrapping(input, index)));
  if (self->summary->has_zlib_packets) put_item(&json, "zlib packets");
  if (self->summary->has_zstd_packets) put_item(&json, "zstd packets");
  tc_buf_put_byte(&json, ']');
  tc_summary_write(self->summary, &json);
  tc_buf_put_byte(&json, '}');
  if (!cJSON_AddRawToObject(self->env->report, "info", tc_buf_c_string(&json))) {
    tc_fail(self->env->ctx, TC_NO_MEMORY, "Cannot enlarge memory: no room for the report");
  }
}

static tc_step choose_scan(info_mode *self) {
  if (tc_input_open(self->env->input) != TC_INPUT_READY) return TC_STEP_NEED_INPUT;
  if (tc_format_is_text(tc_input_format(self->env->input))) {
    self->text = tc_text_scan_create(self->env, self->summary);
  } else {
    self->packets = tc_packet_scan_create(self->env, self->summary);
  }
  return TC_STEP_BUSY;
}

static tc_step step(void *state) {
  info_mode *self = state;
  if (!self->packets && !self->text) return choose_scan(self);
  tc_step step = self->packets ? tc_packet_scan_step(self->packets) : tc_text_scan_step(self->text);
  if (step == TC_STEP_DONE && !tc_failed(self->env->ctx)) report(self);
  return step;
}

const tc_mode tc_mode_info = {"info", create, step};
