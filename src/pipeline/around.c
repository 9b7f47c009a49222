// Compiled for size.
#include "pipeline/around.h"

#include "pipeline/replay.h"

typedef enum { NOTHING, INSTANT, UNFINISHED, FINISHED } find_rank;

struct tc_around {
  tc_trace *trace;
  tc_selection *selection;
  tc_str name;
  tc_lane lane;
  tc_replay *replay;
  tc_buf no_output;
  // The best so far.
  find_rank rank;
  int64_t start_ns, end_ns;
};

tc_around *tc_around_create(tc_trace *trace, tc_selection *selection) {
  tc_selection_settle_processes(selection, trace);
  tc_around *around = TC_NEW(trace->ctx, tc_around);
  if (around) *around = (tc_around){trace, selection, tc_str_of(selection->around), TC_LANE_SYSTEM};
  return around;
}

static uint64_t length(int64_t start_ns, int64_t end_ns) { return (uint64_t)end_ns - (uint64_t)start_ns; }

static void consider(tc_around *around, const tc_slice *slice, find_rank rank, int64_t end_ns) {
  if (rank < around->rank || !tc_str_equals(slice->name.str, around->name)) return;
  if (!tc_selects_place(around->selection, &slice->place)) return;
  end_ns = TC_MAX(end_ns, slice->start.ts_ns);
  if (rank == around->rank && length(slice->start.ts_ns, end_ns) <= length(around->start_ns, around->end_ns)) return;
  around->rank = rank;
  around->start_ns = slice->start.ts_ns;
  around->end_ns = end_ns;
}

static void skip_begin(void *self, tc_slice *slice) {
  (void)self;
  (void)slice;
}

static void see_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_around *around = self;
  consider(around, slice, end->is_missing ? UNFINISHED : FINISHED,
           end->is_missing ? around->trace->last_ns : end->at.ts_ns);
}

static void see_instant(void *self, tc_slice *slice) { consider(self, slice, INSTANT, slice->start.ts_ns); }

static void set_bounds(tc_around *around) {
  tc_selection *selection = around->selection;
  if (around->rank == NOTHING) {
    const char *hint = around->trace->unstored_events ? " (for systrace, only atrace markers are searched)" : "";
    tc_fail(around->trace->ctx, TC_NOTHING_SELECTED, "the cut selects nothing: no slice is called \"%s\"%s",
            selection->around, hint);
  }
  int64_t margin_ns = selection->margin_ns;
  selection->from = (tc_bound){TC_AT_TIMESTAMP, TC_MAX(around->start_ns, INT64_MIN + margin_ns) - margin_ns};
  selection->to = (tc_bound){TC_AT_TIMESTAMP, TC_MIN(around->end_ns, INT64_MAX - margin_ns) + margin_ns};
}

tc_step tc_around_step(tc_around *around) {
  tc_trace *trace = around->trace;
  if (!around->replay) {
    tc_replay_plan plan = {
        around->lane, {around, .begin = skip_begin, .end = see_end, .instant = see_instant}, .wants.markers = true};
    around->replay = tc_replay_start(trace, &plan, &around->no_output, true);
    if (!around->replay) return TC_STEP_FAILED;
  }
  // Anomalies count when the events are written.
  trace->ctx->is_muted = true;
  tc_step step = tc_replay_step(around->replay);
  trace->ctx->is_muted = false;
  if (step != TC_STEP_DONE) return step;
  tc_replay_destroy(around->replay);
  around->replay = NULL;
  if (around->lane == TC_LANE_SYSTEM) {
    around->lane = TC_LANE_EVENTS;
    return TC_STEP_BUSY;
  }
  set_bounds(around);
  return TC_STEP_DONE;
}
