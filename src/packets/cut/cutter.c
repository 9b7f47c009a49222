// Compiled for size.
#include "packets/cut/cutter.h"

#include <inttypes.h>
#include <stdio.h>

#include "packets/cut/piece.h"

static const tc_anomaly BIG_PIECE = {"piece_over_size",
                                     "pieces that are over the size, since too much in them has one time", TC_CAVEAT};

enum { BYTES_PER_STEP = 1 << 20, COST_OF_AN_ITEM_BYTES = 48 };
// Room for what the next item brings along, such as interned names and tracks: this much, and a share of the size.
enum { MARGIN_BYTES = 512, MARGINS_IN_A_PIECE = 64 };

// Roughly how the time divides: of the whole, and of what follows the reading.
static const double SHARE_OF_READING = 0.35, SHARE_OF_DIVIDING = 0.5;

struct tc_cutter {
  tc_env *env;
  tc_trace *trace;
  tc_packer *packer;
  tc_split split;
  enum { OUTLINING, DIVIDING, SWEEPING, WRITING_CONSTANTS } stage;
  tc_outline *outline;
  tc_divider *divider;
  tc_piece piece;
  uint64_t packet_count, swept_items;
  // It has been read, and not yet taken.
  bool has_item;
  tc_item item;
  // Of the open piece: the time of its last item, and where it starts in the output.
  int64_t last_ns;
  uint64_t start_bytes;
  // Where the next piece may start.
  int64_t next_start_ns;
  uint64_t event_count;
  bool has_settled;
  cJSON *pieces;
};

tc_cutter *tc_cutter_create(tc_env *env, tc_input *input, tc_trace *trace, tc_packer *packer, tc_split split) {
  tc_cutter *self = TC_NEW(env->ctx, tc_cutter);
  if (!self) return NULL;
  *self = (tc_cutter){env, trace, packer, split, .outline = tc_outline_create(env, input, trace)};
  env->reading_share = SHARE_OF_READING;
  return self;
}

static bool is_splitting(const tc_cutter *self) { return self->split.every_ns || self->split.max_bytes; }

static void fail_with_too_many_pieces(const tc_cutter *self) {
  tc_fail(self->env->ctx, TC_OVER_LIMIT, "that would make more than the limit of %d pieces", TC_MAX_PIECES);
}

// The pieces of `every_ns` count from here.
static int64_t origin_of(const tc_cutter *self) {
  const tc_selection *selection = &self->outline->selection;
  return selection->from_ns == INT64_MIN ? self->trace->first_ns : selection->from_ns;
}

static void start_dividing(tc_cutter *self) {
  const tc_selection *selection = &self->outline->selection;
  int64_t origin_ns = origin_of(self), last_ns = TC_MIN(selection->to_ns, self->trace->last_ns);
  if (self->split.every_ns && last_ns > origin_ns && (last_ns - origin_ns) / self->split.every_ns >= TC_MAX_PIECES) {
    fail_with_too_many_pieces(self);
  }
  self->packet_count = self->outline->packets->count;
  self->divider = tc_divider_create(self->outline, is_splitting(self));
  self->next_start_ns = selection->from_ns;
  self->stage = DIVIDING;
}

static void start_sweeping(tc_cutter *self) {
  tc_divider *divider = self->divider;
  const tc_selection *selection = divider->selection;
  bool has_all_scheduling = tc_selects_kernel_name(selection, TC_STR("sched_switch"), false) &&
                            tc_selects_kernel_name(selection, TC_STR("sched_waking"), false);
  self->piece =
      (tc_piece){divider, tc_item_writer_create(divider, self->packer), selection->processes || !has_all_scheduling};
  if (is_splitting(self)) self->pieces = cJSON_AddArrayToObject(self->env->report, "pieces");
  tc_store_rewind(divider->items);
  self->stage = SWEEPING;
}

// ---- One piece

static uint64_t written_bytes(const tc_cutter *self) { return self->packer->written_bytes - self->start_bytes; }

// No less than the piece would take if it ended now.
static uint64_t foreseen_bytes(const tc_cutter *self) {
  return written_bytes(self) + self->packer->batch.size + tc_item_writer_pending_bytes(self->piece.writer) +
         self->piece.end_bytes + MARGIN_BYTES + self->split.max_bytes / MARGINS_IN_A_PIECE;
}

static bool has_room_for(tc_cutter *self, size_t bytes) {
  uint64_t max_bytes = self->split.max_bytes;
  if (!max_bytes || foreseen_bytes(self) + bytes <= max_bytes) return true;
  // What is waiting may come out much smaller. Writing it to see is worth it only while there is a fair amount.
  uint64_t before = foreseen_bytes(self);
  tc_item_writer_flush(self->piece.writer);
  tc_packer_flush(self->packer);
  bool has_gained = foreseen_bytes(self) + max_bytes / MARGINS_IN_A_PIECE < before;
  return has_gained && foreseen_bytes(self) + bytes <= max_bytes;
}

static void name_piece(char name[TC_MAX_MESSAGE_BYTES], uint32_t number) {
  snprintf(name, TC_MAX_MESSAGE_BYTES, "%04" PRIu32 ".pftrace", number);
}

// `ts_ns` is that of its first item. Spans of `every_ns` without any get no piece.
static tc_step open_piece(tc_cutter *self, int64_t ts_ns) {
  int64_t start_ns = self->next_start_ns, end_ns = self->outline->selection.to_ns, every_ns = self->split.every_ns;
  if (every_ns && origin_of(self) != INT64_MAX) {
    int64_t origin_ns = origin_of(self);
    int64_t span_start_ns = ts_ns < origin_ns ? origin_ns : ts_ns - (ts_ns - origin_ns) % every_ns;
    if (span_start_ns > origin_ns) start_ns = TC_MAX(start_ns, span_start_ns);
    if (span_start_ns <= end_ns - every_ns) end_ns = span_start_ns + every_ns;
  }
  if (self->piece.number == TC_MAX_PIECES) fail_with_too_many_pieces(self);
  self->start_bytes = self->packer->written_bytes;
  self->last_ns = INT64_MIN;
  tc_piece_open(&self->piece, start_ns, end_ns);
  tc_store_rewind(self->divider->constants);
  self->stage = WRITING_CONSTANTS;
  if (!is_splitting(self)) return TC_STEP_BUSY;
  char name[TC_MAX_MESSAGE_BYTES];
  name_piece(name, self->piece.number);
  self->env->message = cJSON_CreateObject();
  cJSON_AddStringToObject(self->env->message, "name", name);
  return TC_STEP_FILE;
}

static void write_state(tc_cutter *self) {
  tc_piece_write_state(&self->piece);
  uint64_t least_room = self->split.max_bytes / 8;
  if (!has_room_for(self, (size_t)least_room)) {
    tc_fail(self->env->ctx, TC_OVER_LIMIT,
            "a piece needs %" PRIu64
            " bytes for the trace's settings and names and the state at its start, which leaves too little of the size "
            "for events",
            foreseen_bytes(self));
  }
  self->stage = SWEEPING;
}

static void write_constants(tc_cutter *self) {
  tc_item constant;
  for (size_t work = 0; work < BYTES_PER_STEP && !tc_failed(self->env->ctx);
       work += constant.bytes.size + COST_OF_AN_ITEM_BYTES) {
    bool has_more = tc_item_next(self->divider->constants, &constant);
    // This must follow the first clock snapshots, and be the first bundle.
    if (!self->has_settled && (!has_more || constant.ts_ns >= 0)) {
      int64_t settled_ns = self->trace->ftrace_settled_ns;
      if (settled_ns > TC_MAX(self->piece.start_ns, 0)) tc_write_settling_time(self->piece.writer, settled_ns);
      self->has_settled = true;
    }
    if (!has_more) {
      self->has_settled = false;
      write_state(self);
      return;
    }
    tc_write_payload(self->piece.writer, &constant, (int64_t)constant.key, constant.bytes);
  }
}

static void close_piece(tc_cutter *self, int64_t end_ns) {
  tc_piece_close(&self->piece, end_ns);
  self->event_count += self->piece.event_count;
  self->next_start_ns = end_ns;
  if (self->split.max_bytes && written_bytes(self) > self->split.max_bytes) tc_count(self->env->ctx, &BIG_PIECE);
  cJSON *described = self->pieces ? cJSON_CreateObject() : NULL;
  if (!described) return;
  char name[TC_MAX_MESSAGE_BYTES];
  name_piece(name, self->piece.number);
  cJSON_AddItemToArray(self->pieces, described);
  cJSON_AddStringToObject(described, "name", name);
  cJSON_AddNumberToObject(described, "fromSeconds", tc_seconds_into(self->trace, self->piece.start_ns));
  cJSON_AddNumberToObject(described, "toSeconds", tc_seconds_into(self->trace, end_ns));
  cJSON_AddNumberToObject(described, "bytes", (double)written_bytes(self));
}

// ---- The sweep

static tc_step finish(tc_cutter *self) {
  const tc_selection *selection = &self->outline->selection;
  // A span in which nothing happens may still have open slices.
  if (!self->piece.number && selection->from_ns <= self->trace->last_ns) return open_piece(self, selection->from_ns);
  if (self->piece.is_open) close_piece(self, self->piece.end_ns);
  if (!self->event_count && tc_selection_is_given(selection)) {
    tc_fail(self->env->ctx, TC_NOTHING_SELECTED, "the cut selects no event; the trace lasts %.6f s",
            tc_seconds_into(self->trace, INT64_MAX));
  }
  if (tc_selection_has_span(selection)) tc_report_kept_range(self->env, self->trace, selection);
  cJSON_DeleteItemFromObject(self->env->report, "spilledBytes");
  cJSON_AddNumberToObject(self->env->report, "spilledBytes", (double)tc_spool_spilled_bytes(self->trace->spool));
  return TC_STEP_DONE;
}

// Items with one time stay together, since a heap dump is many of them.
static bool ends_piece(tc_cutter *self, const tc_item *item, int64_t *end_ns) {
  bool is_last_span = self->piece.end_ns == self->outline->selection.to_ns;
  *end_ns = TC_MIN(self->piece.end_ns, item->ts_ns);
  if (item->ts_ns >= self->piece.end_ns && !is_last_span) return true;
  bool may_end = self->last_ns != INT64_MIN && item->ts_ns > self->last_ns;
  return may_end && !has_room_for(self, item->envelope.size + item->bytes.size + COST_OF_AN_ITEM_BYTES);
}

static tc_step sweep(tc_cutter *self) {
  tc_divider *divider = self->divider;
  tc_item *item = &self->item;
  for (size_t work = 0; work < BYTES_PER_STEP && !tc_failed(divider->ctx);
       work += item->bytes.size + COST_OF_AN_ITEM_BYTES) {
    if (!self->has_item && !tc_item_next(divider->items, item)) return finish(self);
    self->has_item = true;
    int64_t end_ns;
    if (item->form == TC_ITEM_TABLES) {
      tc_generations_load(&divider->generations, item->generation, item->bytes);
    } else if (item->form == TC_ITEM_TABLES_END) {
      tc_generations_release(&divider->generations, item->generation);
    } else if (item->ts_ns < self->next_start_ns) {
      tc_piece_take(&self->piece, item);
    } else if (self->piece.is_open && ends_piece(self, item, &end_ns)) {
      close_piece(self, end_ns);
      return TC_STEP_BUSY;
    } else {
      bool is_event = !(item->flags & (TC_ITEM_IS_ASIDE | TC_ITEM_IS_UNSELECTED));
      if (!self->piece.is_open && (is_event || !is_splitting(self))) return open_piece(self, item->ts_ns);
      if (is_event) self->last_ns = item->ts_ns;
      tc_piece_take(&self->piece, item);
    }
    self->has_item = false;
    self->swept_items++;
  }
  double swept = (double)self->swept_items / (double)(divider->items->count + 1);
  self->env->later_progress = SHARE_OF_DIVIDING + (1 - SHARE_OF_DIVIDING) * swept;
  return TC_STEP_BUSY;
}

tc_step tc_cutter_step(tc_cutter *self) {
  tc_step step = TC_STEP_BUSY;
  switch (self->stage) {
    case OUTLINING:
      step = tc_outline_step(self->outline);
      if (step != TC_STEP_DONE) return step;
      if (!tc_failed(self->env->ctx)) start_dividing(self);
      return TC_STEP_BUSY;
    case DIVIDING:
      if (tc_spool_relieve(self->trace->spool, &step)) return step;
      if (!tc_divider_step(self->divider)) start_sweeping(self);
      self->env->later_progress =
          SHARE_OF_DIVIDING * (double)self->divider->divided_packets / (double)(self->packet_count + 1);
      return TC_STEP_BUSY;
    case WRITING_CONSTANTS: write_constants(self); return TC_STEP_BUSY;
    default: return sweep(self);
  }
}
