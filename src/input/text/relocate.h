// The records of text input keep their text, which has times and ids in it. These rewrite it for a trace that has been
// joined from several origins. The record has its time on the timeline already, and its new bytes lie in `room`.
#pragma once

#include "input/text/records.h"

// Takes a TC_RECORD_TEXT_LINE.
void tc_relocate_line(tc_record *record, tc_buf *room);
// Takes a TC_RECORD_JSON_EVENT of the trace's current origin, once the trace has its identities. False for an event
// that only names a thread or a process: the identities say that, and add the machine.
bool tc_relocate_json_event(const tc_trace *trace, tc_record *record, tc_buf *room);
