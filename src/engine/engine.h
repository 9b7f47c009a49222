// The SQL engine: one trace and one database. Clients reach it through pipes (rpc/pipe.h).
#pragma once

#include "engine/sql/database.h"

typedef struct tc_engine tc_engine;

// A running query calls `should_stop`, if it is not NULL, every so often with the host's `user`; true fails the query.
// The host need lend no storage. NULL only when out of memory.
tc_engine *tc_engine_create(const tc_host *host, int (*should_stop)(void *user));
// Destroy its pipes first.
void tc_engine_destroy(tc_engine *engine);
const tc_host *tc_engine_host(const tc_engine *engine);

// Drops the trace and the database. `trace_name`, which may be NULL, and `keeps_ftrace_events` are for the next trace.
void tc_engine_reset(tc_engine *engine, const char *trace_name, bool keeps_ftrace_events);

// After each of these two, call tc_engine_work, which takes a few milliseconds, until it returns false.
void tc_engine_append(tc_engine *engine, tc_str bytes);
void tc_engine_finalize(tc_engine *engine);
bool tc_engine_work(tc_engine *engine);
// Why the last of them failed, or NULL.
const char *tc_engine_load_error(const tc_engine *engine);
uint64_t tc_engine_appended_bytes(const tc_engine *engine);
// Empty before any data.
const char *tc_engine_trace_name(const tc_engine *engine);

// NULL until a trace has been finalized.
const tc_tables *tc_engine_tables(const tc_engine *engine);
// NULL when out of memory.
tc_database *tc_engine_database(tc_engine *engine);
// Drops whatever queries have created.
void tc_engine_restore_tables(tc_engine *engine);
