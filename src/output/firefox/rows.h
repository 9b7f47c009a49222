// The "threads" of a Firefox profile. The format has no other row for markers, so tracks, processes and CPUs get one
// too. Each is made when it is first used.
#pragma once

#include "output/firefox/document.h"

typedef struct {
  uint32_t index;
  uint32_t process;
  tc_column_table samples, markers;
  // The name of the sampler whose samples it has, or NULL.
  const char *sampler;
  int64_t last_sample_ns;
} tc_firefox_row;

// Set `document` and `name`, and zero the rest.
typedef struct {
  tc_firefox_document *document;
  TC_VEC(tc_firefox_row) all;
  tc_map row_by_key;
  // The profiler needs ids to be unique, so a reused one gets a suffix.
  tc_map uses_of_id, use_by_process;
  tc_buf name;
} tc_firefox_rows;

// These give NULL when the job has failed. A row lasts until the next is asked for.
tc_firefox_row *tc_firefox_row_of(tc_firefox_rows *rows, const tc_place *place, tc_row part);
// Samplers count in units of their own, so a second one on a thread gets another row. `sampler` is a constant.
tc_firefox_row *tc_firefox_row_of_samples(tc_firefox_rows *rows, const tc_place *place, const char *sampler);
// Any row of the place's process, made if it has none.
tc_firefox_row *tc_firefox_row_in_process(tc_firefox_rows *rows, const tc_place *place);

// Appends the member "pid" to the document's text.
void tc_firefox_put_pid(tc_firefox_rows *rows, const tc_firefox_row *row);
void tc_firefox_close_row(tc_firefox_rows *rows, const tc_firefox_row *row);
