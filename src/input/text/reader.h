// Reads a text trace as a series of items: Trace Event JSON, systrace text, or a page, which may hold both.
// It keeps one event, line or part. JSON that is broken or cut short is warned of.
#pragma once

#include "input/text/item.h"
#include "input/unwrap/input.h"

typedef struct tc_text_reader tc_text_reader;

static inline bool tc_format_is_text(tc_format format) {
  return format == TC_FORMAT_JSON || format == TC_FORMAT_SYSTRACE;
}

tc_text_reader *tc_text_reader_create(tc_ctx *ctx, tc_input *input);
// For a trace inside a page, which cannot hold a further one.
tc_text_reader *tc_text_reader_create_inner(tc_ctx *ctx, tc_input *input);
void tc_text_reader_destroy(tc_text_reader *reader);
// Makes {} an event like any other, where it would be skipped.
void tc_text_reader_keep_empty_events(tc_text_reader *reader);
// Opens the input if that has not been done. Fails the job if it is no text trace.
tc_text_state tc_text_reader_next(tc_text_reader *reader, tc_text_item *item);

// That of the file or, for an item that trace2html has packed in a page, of the file that was packed.
tc_format tc_text_reader_format(const tc_text_reader *reader);
// The first thing so far that was accepted although JSON forbids it. An array of events left open is not one.
tc_json_fault tc_text_reader_liberty(const tc_text_reader *reader);
// Where that string starts.
tc_location tc_text_reader_system_trace_place(const tc_text_reader *reader);
