// Writes the items of `traceEvents`.
#pragma once

#include "output/json/ids.h"

typedef struct tc_json_writer tc_json_writer;

// `ids` must outlive it.
tc_json_writer *tc_json_writer_create(tc_trace *trace, const tc_json_id_table *ids, tc_buf *out, bool is_portable);
tc_sink tc_json_sink(tc_json_writer *writer);

// Starts a list of events. While its size is only being measured, even the first event gets a comma.
void tc_json_writer_start(tc_json_writer *writer, bool is_measuring);

// Writes a metadata event up to the value of its one arg. The caller adds that, and "}}".
void tc_json_start_metadata(tc_json_writer *writer, int32_t pid, int64_t tid, const char *name, const char *key);
