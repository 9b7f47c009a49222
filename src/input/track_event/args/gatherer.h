// Gathers the args of one track event in their stored form (input/track_event/args/layout.h), with what their interned
// ids stand for.
#pragma once

#include "input/perfetto/sequences.h"
#include "timeline/args/args.h"

typedef struct {
  int64_t ts_ns;
  uint32_t order, module;
} tc_module_use;

typedef struct {
  tc_trace *trace;
  const tc_sequence *sequence;
  const tc_schema_type *event_type;
  tc_buf references, fields, scratch;
  // The modules that the current event uses, and when each module is first used.
  TC_VEC(uint32_t) used_modules;
  TC_VEC(tc_module_use) first_uses;
  tc_map use_by_module;
} tc_args_gatherer;

tc_args_gatherer tc_args_gatherer_make(tc_trace *trace);

static inline void tc_args_start(tc_args_gatherer *args, const tc_sequence *sequence) {
  args->sequence = sequence;
  args->references.size = args->fields.size = args->used_modules.count = 0;
}

// Takes a field of TrackEvent if it holds args. `whole` is the field with its tag.
void tc_args_gather(tc_args_gatherer *args, const tc_field *field, tc_str whole);
// Adds a sampled callstack. False if some of it was never interned.
TC_MUST_CHECK bool tc_args_gather_callstack(tc_args_gatherer *args, uint64_t callstack_iid);

// Args give a module as a number that counts up in order of first use. These note the event's time, if it uses any,
// and at the end of the input give out the numbers.
void tc_args_note_modules(tc_args_gatherer *args, int64_t ts_ns);
void tc_args_number_modules(tc_args_gatherer *args);

static inline size_t tc_args_room(const tc_args_gatherer *args) {
  return 1 + TC_MAX_VARINT_BYTES + args->references.size + args->fields.size;
}

TC_INLINE uint8_t *tc_args_encode(const tc_args_gatherer *args, uint8_t *at) {
  if (!args->fields.size) return at;
  *at++ = TC_ARGS_TRACK_EVENT;
  at = tc_copy(tc_encode_varint(at, args->references.size), args->references.data, args->references.size);
  return tc_copy(at, args->fields.data, args->fields.size);
}

// The text of an entry of a string table. It is pooled once, and remembered in the entry.
TC_INLINE tc_text tc_interned_text(tc_trace *trace, tc_interned *entry) {
  if (TC_LIKELY(entry->memo)) return tc_trace_pooled(trace, entry->memo);
  tc_text text = tc_trace_text(trace, entry->text);
  entry->memo = text.id;
  return text;
}
