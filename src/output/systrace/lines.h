// Writes kernel events as lines of systrace text. Idle helpers print them in blocks.
#pragma once

#include "job/tasks.h"
#include "timeline/trace.h"

typedef struct tc_systrace_writer tc_systrace_writer;

// With `is_json`, all is escaped for the inside of a JSON string. The trace must have its identities.
tc_systrace_writer *tc_systrace_writer_create(tc_trace *trace, tc_buf *out, bool is_json);
// `tasks` may be NULL.
tc_sink tc_systrace_sink(tc_systrace_writer *writer, tc_tasks *tasks);

void tc_systrace_write_header(tc_systrace_writer *writer);
// The line which tells the legacy viewer that the text and the JSON events share a clock.
void tc_systrace_write_clock_sync(tc_systrace_writer *writer);
