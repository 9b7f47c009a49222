#include "modes/helper.h"

#include "input/perfetto/read_ahead.h"
#include "output/systrace/blocks.h"

static const tc_task_kind *const KINDS[] = {&tc_task_print_lines, &tc_task_inflate};

struct tc_helper {
  tc_buf input, output;
  void *memories[TC_COUNT_OF(KINDS)];
};

tc_helper *tc_helper_create(const tc_host *host) {
  tc_ctx *ctx = tc_ctx_create(host);
  tc_helper *helper = ctx ? TC_NEW(ctx, tc_helper) : NULL;
  if (helper) helper->input = helper->output = tc_buf_make(ctx);
  if (ctx && !helper) tc_ctx_destroy(ctx);
  return helper;
}

void tc_helper_destroy(tc_helper *helper) { tc_ctx_destroy(helper->input.ctx); }

uint8_t *tc_helper_room(tc_helper *helper, size_t size) { return tc_buf_reserve(&helper->input, size); }

bool tc_helper_run(tc_helper *helper, uint32_t kind, size_t size) {
  helper->output.size = 0;
  KINDS[kind]->run(&helper->memories[kind], (tc_str){helper->input.data, size}, &helper->output);
  return !tc_failed(helper->output.ctx);
}

tc_str tc_helper_result(const tc_helper *helper) { return tc_buf_view(&helper->output); }

uint32_t tc_helper_number_of(const tc_task_kind *kind) {
  uint32_t number = 0;
  while (number < TC_COUNT_OF(KINDS) && KINDS[number] != kind) number++;
  return number;
}
