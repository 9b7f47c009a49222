// Runs the statements of one QUERY_STREAMING request, a batch of rows at a time.
#pragma once

#include "base/buffer.h"
#include "engine/sql/database.h"
#include "rpc.pb-c.h"

// Each message of the stream is this field.
enum { TC_FIELD_STREAM_MESSAGE = 1 };

typedef struct tc_query tc_query;

// It has a context of its own, so running out of memory fails only this query. `args` may be NULL, which is the
// query's error. NULL when out of memory.
tc_query *tc_query_create(tc_database *database, const Tc__Rpc__QueryArgs *args);
void tc_query_destroy(tc_query *query);

// Replaces the contents of `frame` with the next response, in `envelope`. Returns whether more will follow.
bool tc_query_next(tc_query *query, const Tc__Rpc__Message *envelope, tc_buf *frame);
