#include "timeline/cut/foresight.h"

typedef struct {
  int64_t ts_ns;
  uint32_t number;
} open_line;

static uint32_t take_number(tc_foresight *foresight) {
  if (foresight->next_number == UINT32_MAX) {
    tc_fail(foresight->open_lines.ctx, TC_OVER_LIMIT, "the trace has more than the limit of %u slices for this cut",
            UINT32_MAX);
  }
  return foresight->next_number++;
}

static void leave_out(tc_foresight *foresight, uint32_t number) {
  while (foresight->is_left_out.count <= number / 8) {
    if (!TC_VEC_PUSH(foresight->open_lines.ctx, &foresight->is_left_out, 0)) return;
  }
  foresight->is_left_out.items[number / 8] |= (uint8_t)(1 << number % 8);
}

static void learn_begin(void *self, tc_slice *slice) { slice->handle = take_number(self); }

static void learn_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  const tc_selection *selection = ((tc_foresight *)self)->selection;
  if (end->is_missing) return;
  bool is_short = slice->row != TC_ON_CPU && !tc_selects_duration(selection, slice->start.ts_ns, end->at.ts_ns);
  if (is_short || end->at.ts_ns < selection->from_ns) leave_out(self, slice->handle);
}

static void learn_line(void *self, const tc_kernel_event *event) {
  tc_foresight *foresight = self;
  if (!tc_is_edge_of_slice(event)) return;
  open_line line = {event->ts_ns, take_number(foresight)};
  uint64_t key = event->meaning->key, subkey = event->meaning->subkey;
  if (event->meaning->role == TC_OPENS) {
    open_line *held = tc_held_push(&foresight->open_lines, key, subkey, sizeof line);
    if (held) *held = line;
    return;
  }
  const open_line *opening = tc_held_newest(&foresight->open_lines, key, subkey);
  if (opening && !tc_selects_duration(foresight->selection, opening->ts_ns, line.ts_ns)) {
    leave_out(foresight, opening->number);
    leave_out(foresight, line.number);
  }
  tc_held_pop(&foresight->open_lines, key, subkey);
}

static void ignore_sample(void *self, const tc_sample *sample) {
  (void)self;
  (void)sample;
}

void tc_foresight_rehearse(tc_foresight *foresight, tc_ctx *ctx, const tc_selection *selection, tc_replay_plan *plan) {
  foresight->selection = selection;
  foresight->open_lines.ctx = ctx;
  foresight->next_number = foresight->is_left_out.count = 0;
  tc_sink own = {foresight, learn_line, learn_begin, learn_end, .sample = ignore_sample};
  plan->sink = tc_sink_before(own, &plan->sink);
  plan->wants.only_shapes = true;
  plan->on_reaching = NULL;
  plan->is_rehearsal = true;
  plan->is_last_of_lane = false;
}

void tc_foresight_rewind(tc_foresight *foresight) {
  if (foresight->open_lines.ctx) tc_held_release(&foresight->open_lines, NULL, NULL);
  foresight->next_number = 0;
}
