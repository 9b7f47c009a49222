// The parts of the check, one for each family of events. The functions take them in the order of the file.
#pragma once

#include "inspect/check/model.h"

// events.c
void tc_check_event(tc_check *check, tc_check_entry *entry);

// slices.c
void tc_check_begin(tc_check *check, const tc_check_entry *entry);
void tc_check_end(tc_check *check, const tc_check_entry *entry);
void tc_check_thread_instant(tc_check *check, const tc_check_entry *entry);
void tc_check_complete(tc_check *check, const tc_check_entry *entry);
// After the last event.
void tc_check_close_thread(tc_check *check, uint32_t thread);
// For each record of `slices`, in time order.
void tc_check_reach_slice(tc_check *check, const tc_record *record);
// Once all slices up to the event's time have been reached.
void tc_check_find_slices(tc_check *check, tc_check_facts *facts);

// async.c, flows.c, objects.c, samples.c and memory_dumps.c
void tc_check_async(tc_check *check, tc_check_entry *entry);
void tc_check_flow(tc_check *check, tc_check_entry *entry);
void tc_check_object(tc_check *check, tc_check_entry *entry);
void tc_check_sample(tc_check *check, tc_check_entry *entry);
void tc_check_memory_dump(tc_check *check, tc_check_entry *entry);
extern const tc_group_judge tc_judge_async, tc_judge_legacy_async, tc_judge_flow, tc_judge_object, tc_judge_profile,
    tc_judge_memory_dump, tc_judge_sample;

// frames.c. A table is that of "stackFrames" at the top level, or one of a process.
enum { TC_GLOBAL_FRAMES = 0 };
tc_check_frames *tc_check_frames_create(tc_ctx *ctx);
uint32_t tc_check_frame_table(tc_check *check, tc_str pid);
// `id` is a key, without quotes.
void tc_check_add_frame(tc_check *check, uint32_t table, tc_str id, tc_str frame, tc_location place);
bool tc_check_has_frame(tc_check *check, uint32_t table, tc_str id);
// The event's `sf` and `stack`, or `esf` and `estack`.
void tc_check_use_frame(tc_check *check, const tc_check_entry *entry, tc_str sf, tc_str stack);
void tc_check_add_type_names(tc_check *check, const tc_check_entry *entry, tc_str names);
// With an empty id: whether the process has any table of type names.
bool tc_check_has_type_name(tc_check *check, uint32_t table, tc_str id);
// Reports the frames that were used and never defined.
void tc_check_finish_frames(tc_check *check);

// clocks.c
tc_check_clocks *tc_check_clocks_create(tc_ctx *ctx);
void tc_check_clock_sync(tc_check *check, const tc_check_entry *entry);
void tc_check_legacy_clock_sync(tc_check *check, const tc_check_entry *entry);
void tc_check_clock_domain(tc_check *check, tc_str name, tc_location place);
void tc_check_system_line(tc_check *check, const tc_text_item *item);
void tc_check_finish_clocks(tc_check *check);
