// Interprets the events of JSON input. Each reaches the sink once, with its text: as a slice, an instant or a sample
// where it makes sense as one, and else as a tc_json_only_event.
#pragma once

#include "timeline/trackers.h"

typedef struct tc_json_interpreter tc_json_interpreter;

tc_json_interpreter *tc_json_interpreter_create(tc_trackers *trackers);
void tc_json_interpreter_destroy(tc_json_interpreter *self);
// Takes the TC_RECORD_JSON_EVENT just read from the events lane. Events of the latest time may be held back until the
// next flush.
void tc_interpret_json_event(tc_json_interpreter *self, const tc_record *record);
void tc_json_interpreter_flush(tc_json_interpreter *self);
