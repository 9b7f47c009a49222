// A trace in protobuf's text format, as a binary one.
#include "modes/mode.h"
#include "packets/text_parser.h"

enum { TOKENS_PER_STEP = 1 << 16 };

typedef struct {
  tc_env *env;
  tc_text_lexer lexer;
  tc_text_parser *parser;
  bool has_read_token;
  bool is_compressing;
} binary_mode;

static void *create(tc_env *env) {
  binary_mode *self = TC_NEW(env->ctx, binary_mode);
  tc_schema *schema = tc_schema_create(env->ctx, &tc_schema_full);
  if (tc_failed(env->ctx)) return NULL;
  *self = (binary_mode){env, tc_text_lexer_make(env->ctx, env->input)};
  self->parser = tc_text_parser_create(schema, &self->lexer, &env->output);
  return self;
}

// Other text can look like systrace, so only a first token that fits no trace in text form shows the file to be that.
static void check_format(tc_env *env, tc_token first) {
  if (first.kind == TC_TOKEN_WORD && tc_str_ends_with(first.text, TC_STR("packet"))) return;
  if (first.kind == TC_TOKEN_WORD && tc_str_ends_with(first.text, TC_STR("compressed_packets"))) return;
  tc_format format = tc_input_format(env->input);
  if (format != TC_FORMAT_UNKNOWN) {
    const char *what = format == TC_FORMAT_JSON ? "a JSON trace" : "systrace text";
    tc_fail(env->ctx, TC_BAD_FORMAT, "this reads protobuf's text format, and the file is %s (ERR:fmt)",
            format == TC_FORMAT_PERFETTO ? "a binary trace already" : what);
  } else if (first.kind == TC_TOKEN_END) {
    tc_fail(env->ctx, TC_BAD_FORMAT, "the text holds no packet (ERR:fmt)");
  } else if (tc_input_has_obstacle(env->input)) {
    tc_input_refuse(env->input);
  }
}

static tc_step step(void *state) {
  binary_mode *self = state;
  tc_env *env = self->env;
  if (tc_input_open(env->input) != TC_INPUT_READY) return TC_STEP_NEED_INPUT;
  if (self->is_compressing) {
    self->is_compressing = !tc_text_parser_compress(self->parser);
    return TC_STEP_BUSY;
  }
  for (int count = 0; count < TOKENS_PER_STEP && !self->is_compressing && !tc_failed(env->ctx); count++) {
    tc_token token = tc_text_lexer_next(&self->lexer);
    if (token.kind == TC_TOKEN_PAUSE) break;
    if (token.kind == TC_TOKEN_STARVED) return TC_STEP_NEED_INPUT;
    if (!self->has_read_token) check_format(env, token);
    self->has_read_token = true;
    self->is_compressing = tc_text_parser_take(self->parser, token);
    if (token.kind == TC_TOKEN_END) return TC_STEP_DONE;
  }
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_binary = {"binary", create, step};
