// Compiled for size.
#include "modes/to_protobuf.h"

#include "input/perfetto/packets.h"
#include "output/pftrace/file.h"
#include "pipeline/driver.h"

typedef struct {
  tc_env *env;
  tc_split split;
  tc_trace *trace;
  tc_packer packer;
  // A copy of the options, for the way that the input's format will choose.
  tc_options options;
  // The second: the options choose or move sources and machines.
  bool has_selection, needs_origins, has_chosen;

  // Each way has one of these three, but to split a text trace takes the last two.
  tc_packets *copied;
  tc_driver *driver;
  tc_cutter *cutter;
  // What the driver has written, and where the cutter reads that.
  tc_buf converted;
  tc_input *cutter_input;
  bool is_cutter_hungry, has_converted_all;
} to_protobuf;

void *tc_to_protobuf_create(tc_env *env, tc_split split) {
  tc_ctx *ctx = env->ctx;
  to_protobuf *self = TC_NEW(ctx, to_protobuf);
  uint64_t memory_bytes = (uint64_t)tc_option_size(&env->options, "memory", TC_DEFAULT_MEMORY_BYTES);
  // A second store fills while the first is replayed, and may take a quarter more than the spool's budget.
  tc_trace *trace = tc_trace_create(ctx, memory_bytes - memory_bytes / 5);
  bool compresses = tc_option_flag(&env->options, "compress", false);
  if (tc_option_take(&env->options, "truncate")) {
    tc_option_refuse(&env->options, "truncate", "left out for protobuf, which split can divide by size");
  }
  cJSON *copy = cJSON_Duplicate(env->options.left, true);
  if (!cJSON_AddItemToArray(env->options.taken, copy)) {
    cJSON_Delete(copy);
    tc_fail(ctx, TC_NO_MEMORY, "Cannot enlarge memory: no room for the options");
  }
  tc_selection selection;
  tc_selection_parse(&selection, &env->options);
  static const char *const ABOUT_ORIGINS[] = {"source", "machine", "align", "offset"};
  bool needs_origins = false;
  for (size_t index = 0; index < TC_COUNT_OF(ABOUT_ORIGINS); index++)
    needs_origins |= tc_option_take(&env->options, ABOUT_ORIGINS[index]) != NULL;
  if (tc_failed(ctx)) return NULL;
  tc_input_take_members(env->input);
  *self = (to_protobuf){env,
                        split,
                        trace,
                        tc_packer_make(&env->output, compresses),
                        {ctx, copy, env->options.taken},
                        tc_selection_is_given(&selection),
                        needs_origins,
                        .converted = tc_buf_make(ctx)};
  return self;
}

// The traces of an archive share their ids and not their clocks, so only the timeline can join them. A bundle is known
// to hold just one.
static bool can_copy_packets(const to_protobuf *self) {
  const char *member = tc_input_member_name(self->env->input);
  bool is_one_trace = !member || strcmp(member, "trace.perfetto") == 0;
  return tc_input_format(self->env->input) == TC_FORMAT_PERFETTO && is_one_trace && !self->needs_origins;
}

static void choose_way(to_protobuf *self) {
  tc_env *env = self->env;
  tc_options job_options = env->options;
  env->options = self->options;
  bool splits = self->split.every_ns || self->split.max_bytes;
  bool copies_packets = can_copy_packets(self);
  if (copies_packets) tc_input_join_members(env->input);
  if (!copies_packets) {
    self->driver = tc_driver_create(env, &(tc_driver_setup){&tc_pftrace_file, &self->converted, .trace = self->trace});
    if (splits) {
      // The driver has taken the selection, so the cutter finds none. They share the one scratch file.
      self->cutter_input = tc_input_create(env->ctx);
      self->cutter =
          tc_cutter_create(env, self->cutter_input, tc_trace_create_beside(self->trace), &self->packer, self->split);
    }
  } else if (splits || self->has_selection) {
    self->cutter = tc_cutter_create(env, env->input, self->trace, &self->packer, self->split);
  } else {
    self->copied = tc_packets_create(env->ctx, env->input);
  }
  env->options = job_options;
  self->has_chosen = true;
}

static tc_step copy_packets(to_protobuf *self) {
  for (tc_packet packet;;) {
    switch (tc_packets_next(self->copied, &packet)) {
      case TC_PACKETS_PACKET: tc_packer_add(&self->packer, packet.bytes); break;
      case TC_PACKETS_COMPRESSED: break;
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: return TC_STEP_DONE;
    }
  }
}

static tc_step convert(to_protobuf *self) {
  tc_step step = tc_driver_step(self->driver);
  TC_EACH_FIELD(packet, tc_buf_view(&self->converted)) tc_packer_add(&self->packer, packet.bytes);
  self->converted.size = 0;
  return step;
}

static tc_step convert_and_split(to_protobuf *self) {
  if (!self->is_cutter_hungry) {
    tc_step step = tc_cutter_step(self->cutter);
    self->is_cutter_hungry = step == TC_STEP_NEED_INPUT && !tc_input_is_pausing(self->cutter_input);
    return step == TC_STEP_NEED_INPUT ? TC_STEP_BUSY : step;
  }
  if (!self->has_converted_all) {
    tc_step step = tc_driver_step(self->driver);
    // The cutter's part of the progress is still to come.
    self->env->later_progress = 0;
    self->has_converted_all = step == TC_STEP_DONE;
    if (!self->has_converted_all && self->converted.size < TC_OUTPUT_CHUNK_BYTES) return step;
  }
  // Feeding nothing ends the cutter's input.
  uint8_t *room = tc_input_room(self->cutter_input, self->converted.size);
  if (!room) return TC_STEP_FAILED;
  tc_copy(room, self->converted.data, self->converted.size);
  tc_input_feed(self->cutter_input, self->converted.size);
  self->converted.size = 0;
  self->is_cutter_hungry = false;
  return TC_STEP_BUSY;
}

tc_step tc_to_protobuf_step(void *state) {
  to_protobuf *self = state;
  if (!self->has_chosen) {
    if (tc_input_open(self->env->input) != TC_INPUT_READY) return TC_STEP_NEED_INPUT;
    choose_way(self);
    return TC_STEP_BUSY;
  }
  if (self->cutter) return self->driver ? convert_and_split(self) : tc_cutter_step(self->cutter);
  tc_step step = self->copied ? copy_packets(self) : convert(self);
  if (step == TC_STEP_DONE) tc_packer_flush(&self->packer);
  if (step == TC_STEP_DONE && self->copied) cJSON_AddNumberToObject(self->env->report, "spilledBytes", 0);
  return step;
}
