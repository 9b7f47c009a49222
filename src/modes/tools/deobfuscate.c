// A trace of deobfuscation_mapping packets, one for each map file, to be appended to another. It reads no input.
#include <stdlib.h>

#include "base/arena.h"
#include "base/vector.h"
#include "fields.h"
#include "modes/mode.h"
#include "profile/symbols/proguard.h"
#include "profile/text.h"
#include "wire/encode.h"

// A bigger map goes on in another packet, which keeps each well within what readers accept.
enum { AMPLE_PACKET_BYTES = 32 << 20 };

typedef struct {
  tc_str obfuscated_name;
  tc_str message;
} java_class;

typedef struct {
  tc_env *env;
  tc_proguard *maps;
  // Of the packet being gathered.
  tc_arena arena;
  TC_VEC(java_class) classes;
} mapping_writer;

static void *create(tc_env *env) {
  mapping_writer *self = TC_NEW(env->ctx, mapping_writer);
  if (self) *self = (mapping_writer){env, tc_proguard_create(env)};
  return self;
}

static int compare_classes(const void *a, const void *b) {
  return tc_text_compare(((const java_class *)a)->obfuscated_name, ((const java_class *)b)->obfuscated_name);
}

static void write_packet(mapping_writer *self, tc_str package) {
  tc_buf *out = &self->env->output;
  tc_nested packet = tc_put_open(out, PB_Trace_packet);
  tc_nested mapping = tc_put_open(out, PB_TracePacket_deobfuscation_mapping);
  if (package.size) tc_put_bytes_field(out, PB_DeobfuscationMapping_package_name, package);
  if (self->classes.count) qsort(self->classes.items, self->classes.count, sizeof(java_class), compare_classes);
  for (uint32_t index = 0; index < self->classes.count; index++) {
    tc_put_bytes_field(out, PB_DeobfuscationMapping_obfuscated_classes, self->classes.items[index].message);
  }
  tc_put_close(out, mapping);
  tc_put_close(out, packet);
  self->classes.count = 0;
  tc_arena_free(self->env->ctx, &self->arena);
}

static tc_step step(void *state) {
  mapping_writer *self = state;
  tc_ctx *ctx = self->env->ctx;
  for (;;) {
    tc_proguard_event event = tc_proguard_next(self->maps);
    if (event.kind == TC_PROGUARD_STEP) return event.step;
    if (event.kind == TC_PROGUARD_CLASS) {
      java_class class = {tc_arena_copy(ctx, &self->arena, event.obfuscated_name),
                          tc_arena_copy(ctx, &self->arena, event.message)};
      TC_VEC_PUSH(ctx, &self->classes, class);
      if (self->arena.total_bytes < AMPLE_PACKET_BYTES) continue;
    }
    write_packet(self, event.package);
    return TC_STEP_BUSY;
  }
}

const tc_mode tc_mode_deobfuscate = {"deobfuscate", create, step};
