// Reads a job's input into a trace: decodes each source, places the origins, and joins them.
#pragma once

#include "input/decoder.h"

typedef struct tc_loader tc_loader;

// It takes the options that are about sources and machines.
tc_loader *tc_loader_create(tc_env *env, const tc_decoder_setup *setup);
tc_step tc_loader_step(tc_loader *self);
