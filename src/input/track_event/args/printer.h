// What the parts of the args printer share. Members are written straight to the output as they come on the wire. That
// is right unless a key comes twice; then the text is written again, with marks, for input/track_event/args/merge.h to
// fold.
#pragma once

#include "input/track_event/args/merge.h"
#include "output/json/args.h"

enum { TC_MAX_TRACKED_KEYS = 512 };

struct tc_args_printer {
  tc_trace *trace;
  tc_args_style style;
  const tc_schema_type *event_type, *annotation_type;
  tc_buf *out;
  // The references of the args being printed, and the place after the one last found.
  tc_str references;
  tc_cursor next_reference;
  uint32_t reference_detours;
  // Hashes of the keys of the objects that are open.
  uint32_t keys[TC_MAX_TRACKED_KEYS];
  uint32_t key_count;
  bool may_have_duplicate;
  // An array that appends to an earlier one of its key opens with "(".
  bool marks_arrays;
  uint32_t depth;
  tc_buf scratch;
  tc_merger merger;
};

// An object that is being written.
typedef struct {
  uint32_t first_key;
  uint64_t key_filter;
  bool has_members;
  // Whether a rule has searched the object's message.
  bool has_been_searched;
} tc_object;

tc_object tc_object_open(tc_args_printer *printer);
void tc_object_close(tc_args_printer *printer, const tc_object *object);
// Writes a key and its colon. Returns whether the object may have had it already.
bool tc_object_key(tc_args_printer *printer, tc_object *object, tc_str key);
void tc_object_put_string(tc_args_printer *printer, tc_object *object, tc_str key, tc_str value);

// Counts one more level. Past the limit it writes null in place of the value, and returns false.
TC_MUST_CHECK bool tc_args_descend(tc_args_printer *printer);
// What an interned id stood for. False, which is counted, if it was unknown.
TC_MUST_CHECK bool tc_args_find(tc_args_printer *printer, uint32_t table, uint64_t iid, tc_str *content);
void tc_args_count(const tc_args_printer *printer, const tc_anomaly *anomaly);

void tc_args_put_unsigned(tc_args_printer *printer, uint64_t value);
void tc_args_put_real(tc_args_printer *printer, double value);

// annotations.c: adds a DebugAnnotation as a member.
void tc_args_put_annotation(tc_args_printer *printer, tc_object *object, tc_str annotation);

// reflection.c
typedef struct tc_rule tc_rule;
// Consecutive values of a repeated field share an array, which this remembers until the next field.
typedef struct {
  const tc_schema_field *open_array;
} tc_reflection;
void tc_args_reflect_field(tc_args_printer *printer, tc_object *object, tc_reflection *state,
                           const tc_schema_field *known, const tc_field *field, const tc_rule *inner_rules);
void tc_args_end_array(tc_args_printer *printer, tc_reflection *state);
// Writes a message as an object. `rules` may be NULL.
void tc_args_put_message(tc_args_printer *printer, const tc_schema_type *type, tc_str message, const tc_rule *rules);

// special_fields.c: what some fields add to their reflection, or have in its place.
struct tc_rule {
  tc_str field;
  // Returns true if it stands in for the field's own member. NULL if the rule only leads to `inner` ones.
  bool (*apply)(tc_args_printer *printer, tc_object *object, const tc_rule *rule, const tc_field *field,
                tc_str message);
  const tc_rule *inner;
  uint32_t table;
};
// Those for the fields of TrackEvent. Like all lists of rules, it ends with one that has no field.
extern const tc_rule tc_event_rules[];
void tc_args_put_frames(tc_args_printer *printer, tc_object *object, tc_str stored_text);
