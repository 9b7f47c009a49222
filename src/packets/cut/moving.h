// How an item changes at the edge of a piece. Each function appends a new content for the item to `out`.
#pragma once

#include "base/map.h"
#include "packets/cut/item.h"
#include "packets/cut/scheduler.h"

// An item with a duration, cut to the span from `start_ns` to `end_ns`.
void tc_put_clipped_payload(tc_buf *out, const tc_item *item, int64_t start_ns, int64_t end_ns);
void tc_put_clipped_track_event(tc_buf *out, const tc_item *item, int64_t start_ns, int64_t end_ns);

// An end for a begin. The last appends a field of FtraceEvent.
void tc_put_frame_end(tc_buf *out, const tc_item *begin);
void tc_put_track_event_end(tc_buf *out, const tc_item *begin);
void tc_put_kernel_end(tc_buf *out, uint32_t kind, tc_str payload);

// A flow goes on from the last slice that had its id. `owners` maps each id whose last slice is still open to a number
// that stands for that slice; `owner` is 0 for an event that opens none.
void tc_flows_follow(tc_ctx *ctx, tc_map *owners, tc_str event, uint32_t owner);
void tc_flows_forget(tc_map *owners, tc_str event, uint32_t owner);
// A track event for a later time: without the readings of its own time, and with only the flows that go on from it.
void tc_put_moved_track_event(tc_buf *out, tc_str event, const tc_map *owners, uint32_t owner);

// Reads an item of the form TC_ITEM_SCHED_ROW, or a kernel event. False if it is no switch or waking.
bool tc_item_sched_event(const tc_item *item, tc_sched_event *event);
// The tid that a kernel event gives a new thread or a new name, or 0.
int32_t tc_named_tid(uint32_t kind, tc_str payload);
