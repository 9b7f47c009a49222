// Walks the stored form of a track event's args (layout.h). The decoder needs only the first function; the rest is what
// the files of this folder share.
#pragma once

#include "timeline/args/messages.h"

// NULL when out of memory.
tc_args_reader *tc_track_event_args_reader(tc_trace *trace);

typedef struct {
  tc_args_reader reader;
  tc_trace *trace;
  tc_arg_visitor *visitor;
  const tc_schema_type *event_type, *annotation_type;
  // The references of the args being walked, and the place after the one last found.
  tc_str references;
  tc_cursor next_reference;
  uint32_t reference_detours;
  uint32_t depth;
  // Each message has a series of its own for its repeated fields.
  uint64_t last_series;
  // For a string that is put together from parts.
  tc_buf text;
} tc_walker;

// What an interned id stood for. False, which is counted, if it was unknown.
TC_MUST_CHECK bool tc_walker_find(tc_walker *walker, uint32_t table, uint64_t iid, tc_str *content);

// `text` lies in the args or in the trace.
TC_INLINE void tc_walker_string(tc_walker *walker, const tc_str *key, tc_str text) {
  tc_arg_visit(walker->visitor, key, (tc_arg_value){TC_ARG_STRING, .is_lasting = true, .text = text});
}

// Visits `text` as a string, and empties it.
void tc_walker_flush_text(tc_walker *walker, const tc_str *key);

// Opens an object or an array. Past the limit of nesting it visits null instead, and returns false.
TC_MUST_CHECK bool tc_walker_open(tc_walker *walker, const tc_str *key, tc_arg_type type);
void tc_walker_close(tc_walker *walker, tc_arg_type type);

// annotations.c: visits a DebugAnnotation as a member.
void tc_walk_annotation(tc_walker *walker, tc_str annotation);

// A message whose fields are being visited.
typedef struct {
  tc_str bytes;
  tc_field_run run;
  // Whether a rule has looked for another of its fields.
  bool has_been_searched;
} tc_open_message;

// special_fields.c: what some fields add to their own member, or have in its place.
typedef struct tc_rule tc_rule;
struct tc_rule {
  tc_str field;
  // Returns true if it stands in for the field's own member. NULL if the rule only leads to `inner` ones.
  bool (*apply)(tc_walker *walker, tc_open_message *message, const tc_rule *rule, const tc_field *field);
  const tc_rule *inner;
  uint32_t table;
};
// Those for the fields of TrackEvent. Like all lists of rules, it ends with one that has no field.
extern const tc_rule tc_event_rules[];
void tc_walk_frames(tc_walker *walker, tc_str stored_text);

// reflection.c: visits a field, or a message as an object, by the schema. `rule` and `rules` may be NULL.
void tc_walk_field(tc_walker *walker, tc_open_message *message, const tc_schema_field *known, const tc_field *field,
                   const tc_rule *rule);
void tc_walk_message(tc_walker *walker, const tc_str *key, const tc_schema_type *type, tc_str bytes,
                     const tc_rule *rules);
