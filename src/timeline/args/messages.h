// The fields of protobuf messages as args, by their schema: those of a kernel event, and parts for other walkers.
#pragma once

#include "timeline/args/args.h"

// The name of an event that has a payload. A generic event carries its own.
tc_str tc_kernel_event_name(const tc_trace *trace, const tc_kernel_event *event);
// Whether this is the event of the trace's `ftrace_schema` whose payload names the event and its fields.
bool tc_is_generic_event(const tc_schema_field *event);
// Visits the fields in the event's payload, with the symbol in place of the field that it stands for.
void tc_kernel_event_walk(const tc_trace *trace, const tc_kernel_event *event, tc_arg_visitor *visitor);

// A number field's value, from its bits on the wire.
tc_arg_value tc_arg_of_number(tc_field_type type, uint64_t bits);

// Gathers consecutive values of a repeated field into one array.
typedef struct {
  tc_arg_visitor *visitor;
  uint64_t series;
  const tc_schema_field *open_array;
} tc_field_run;

TC_INLINE void tc_field_run_end(tc_field_run *run) {
  if (run->open_array) run->visitor->close(run->visitor, TC_ARG_ARRAY);
  run->open_array = NULL;
}

// Prepares for one value of a field, and returns the key to visit it with.
TC_INLINE const tc_str *tc_field_run_key(tc_field_run *run, const tc_schema_field *field) {
  if (run->open_array == field) return NULL;
  tc_field_run_end(run);
  if (!field->is_repeated) return &field->name;
  run->visitor->visit(run->visitor, &field->name, &(tc_arg_value){TC_ARG_ARRAY, .series = run->series});
  run->open_array = field;
  return NULL;
}
