// What the parts of a Firefox profile share: its text, its strings and its clock.
#pragma once

#include "output/firefox/columns.h"
#include "timeline/consumer.h"

// The sections of the file.
enum { TC_FIREFOX_META, TC_FIREFOX_SHARED, TC_FIREFOX_THREADS, TC_FIREFOX_COUNTERS, TC_FIREFOX_SECTIONS };

// Indexes into the profile's categories.
typedef enum {
  TC_FIREFOX_OTHER,
  TC_FIREFOX_NATIVE,
  TC_FIREFOX_KERNEL,
  TC_FIREFOX_JAVASCRIPT,
  TC_FIREFOX_EVENT,
  TC_FIREFOX_SYSTEM,
} tc_firefox_category;

typedef struct {
  tc_ctx *ctx;
  const tc_trace *trace;
  tc_columns columns;
  // A string's index in the file is its id here.
  tc_pool strings;
  uint32_t string_column;
  // Times count from the first. The second is the latest that has been written.
  int64_t start_ns, end_ns;
  // The text that is being made, such as a row.
  tc_buf text;
} tc_firefox_document;

// Opens the object "shared" with its strings.
void tc_firefox_document_init(tc_firefox_document *document, const tc_trace *trace);
uint32_t tc_firefox_string(tc_firefox_document *document, tc_str text);

// These two append to `text`: as printf would, up to the length of a message; and a time in milliseconds.
__attribute__((format(printf, 2, 3))) void tc_firefox_put(tc_firefox_document *document, const char *format, ...);
void tc_firefox_put_time(tc_firefox_document *document, int64_t ts_ns);
// Gives `text`, which lasts until the next put, and empties it.
tc_str tc_firefox_take_text(tc_firefox_document *document);
