// Writes items as the packets of one piece, each after the tracks, interned entries and defaults that it needs. Kernel
// events gather in a bundle for each CPU.
#pragma once

#include "packets/cut/divider.h"
#include "packets/packer.h"

typedef struct tc_item_writer tc_item_writer;

tc_item_writer *tc_item_writer_create(tc_divider *divider, tc_packer *packer);
// Starts a file that has nothing yet. Pieces are numbered from 1.
void tc_item_writer_start(tc_item_writer *writer, uint32_t piece, int64_t start_ns);
// Writes the names of threads and the piece's uuid, and flushes everything.
void tc_item_writer_finish(tc_item_writer *writer);

// `content` takes the place of the item's own.
void tc_write_payload(tc_item_writer *writer, const tc_item *item, int64_t ts_ns, tc_str content);
// `fields` are those of an FtraceEvent, of which the time and the pid are replaced. `tid` is -1 for none.
void tc_write_kernel_event(tc_item_writer *writer, uint32_t cpu, uint32_t generation, int64_t ts_ns, int64_t tid,
                           tc_str fields);
void tc_write_sched_row(tc_item_writer *writer, uint32_t cpu, int64_t ts_ns, const tc_sched_event *event);
// The thread that the piece's switches so far leave running on the CPU, or -1 if it has had none.
int32_t tc_written_running_tid(const tc_item_writer *writer, uint32_t cpu);
// Says that all CPUs have been recorded only from then on.
void tc_write_settling_time(tc_item_writer *writer, int64_t ts_ns);

// Has the piece name this thread of the outline, which may be TC_NONE.
void tc_name_thread(tc_item_writer *writer, uint32_t thread);
// The same for a thread that an event has just created or renamed, which would otherwise hide its final name.
void tc_name_thread_again(tc_item_writer *writer, uint32_t thread, int64_t ts_ns);

// Writes the bundles. Readers keep the order of the file for kernel events with one time.
void tc_item_writer_flush(tc_item_writer *writer);
// At least what the bundles and the names will take when they are written.
size_t tc_item_writer_pending_bytes(const tc_item_writer *writer);
