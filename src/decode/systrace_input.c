#include "decode/decoder.h"

static void *create(const tc_decoder_setup *setup) {
  tc_input_refuse(setup->input);
  return NULL;
}

const tc_decoder tc_decoder_systrace = {create, NULL};
