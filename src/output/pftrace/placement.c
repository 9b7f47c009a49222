#include "output/pftrace/placement.h"

// The Perfetto UI up to v47 drops what lies deeper, and an instant needs one level more.
enum { MAX_DEPTH = 254 };
// Of complete slices that are open at once.
enum { MAX_WAITING_ENDS = 1 << 19 };
// Past this, the idle extra tracks are forgotten, and new ones are made.
enum { MAX_IDLE_ENTRIES = 1 << 16 };

static const int64_t NEVER = INT64_MAX;

typedef struct {
  tc_moment end;
  uint32_t handle;
} complete_slice;

typedef struct {
  uint32_t handle;
  // The innermost complete slice when it began, or 0, and whether that will end.
  uint32_t enclosing;
  bool is_enclosing_finite;
} open_slice;

// One track of the output, while it is in use. They are numbered from 1.
typedef struct {
  tc_seat seat;
  // Each outermost first.
  TC_VEC(complete_slice) complete;
  TC_VEC(open_slice) open;
  // The extra track that the last complete slice borrowed which did not fit here. It may have been returned since.
  uint32_t overflow;
  // For an extra track: its number, its parent's uuid, a hash of that and its name, and how many slices hold it.
  uint32_t extra_number;
  uint64_t parent_uuid, family;
  uint32_t users;
} shelf;

typedef struct {
  int64_t ts_ns;
  uint32_t shelf;
} alarm;

struct tc_placement {
  tc_ctx *ctx;
  tc_descriptors *descriptors;
  tc_end_taker *take_end;
  void *taker;
  TC_VEC(shelf) shelves;
  TC_VEC(uint32_t) spare_shelves;
  // The shelves of rows, and those of the open slices that are on extra tracks.
  tc_map shelf_by_row, shelf_by_handle;
  // A stack of numbers of extra tracks for each family: its size under the subkey 0, and its items from 1.
  tc_map idle;
  // A heap of the times at which complete slices end.
  TC_VEC(alarm) alarms;
};

static shelf *shelf_at(const tc_placement *self, uint32_t number) { return &self->shelves.items[number - 1]; }

tc_placement *tc_placement_create(tc_descriptors *descriptors, tc_end_taker *take_end, void *taker) {
  tc_placement *self = TC_NEW(descriptors->trace->ctx, tc_placement);
  if (self) *self = (tc_placement){descriptors->trace->ctx, descriptors, take_end, taker};
  return self;
}

void tc_placement_destroy(tc_placement *self) {
  tc_ctx *ctx = self->ctx;
  for (uint32_t number = 1; number <= self->shelves.count; number++) {
    TC_VEC_FREE(ctx, &shelf_at(self, number)->complete);
    TC_VEC_FREE(ctx, &shelf_at(self, number)->open);
  }
  TC_VEC_FREE(ctx, &self->shelves);
  TC_VEC_FREE(ctx, &self->spare_shelves);
  TC_VEC_FREE(ctx, &self->alarms);
  tc_map_free(ctx, &self->shelf_by_row);
  tc_map_free(ctx, &self->shelf_by_handle);
  tc_map_free(ctx, &self->idle);
  tc_free(ctx, self);
}

// ---- Shelves. A function that gives one gives 0 when out of memory.

static uint32_t add_shelf(tc_placement *self, tc_seat seat) {
  return TC_VEC_PUSH(self->ctx, &self->shelves, (shelf){seat}) ? self->shelves.count : 0;
}

// Which thread, process, CPU or track the row is, or TC_NONE.
static uint32_t row_index(const tc_slice *slice) {
  switch (slice->row) {
    case TC_ON_THREAD: return slice->place.thread;
    case TC_ON_PROCESS: return slice->place.process;
    case TC_ON_CPU: return slice->place.cpu;
    case TC_ON_TRACK: return slice->place.track;
    default: return TC_NONE;
  }
}

static tc_seat describe_row(tc_descriptors *descriptors, const tc_slice *slice, uint32_t index) {
  switch (index == TC_NONE ? TC_ON_TRACE : slice->row) {
    case TC_ON_THREAD: return (tc_seat){tc_describe_thread(descriptors, index), index};
    case TC_ON_PROCESS: return (tc_seat){tc_describe_process(descriptors, index), TC_NONE};
    case TC_ON_CPU: return (tc_seat){tc_describe_cpu(descriptors, index), TC_NONE};
    case TC_ON_TRACK: return (tc_seat){tc_describe_track(descriptors, index), slice->place.thread};
    default: return (tc_seat){tc_describe_track(descriptors, 0), TC_NONE};
  }
}

static uint32_t row_shelf(tc_placement *self, const tc_slice *slice) {
  uint32_t index = row_index(slice), number = tc_map_get(&self->shelf_by_row, slice->row, index);
  if (TC_LIKELY(number)) return number;
  tc_seat seat = describe_row(self->descriptors, slice, index);
  // Several rows may stand for one track.
  const uint64_t by_uuid = UINT64_MAX;
  number = tc_map_get(&self->shelf_by_row, by_uuid, seat.uuid);
  if (!number) number = add_shelf(self, seat);
  tc_map_set(self->ctx, &self->shelf_by_row, by_uuid, seat.uuid, number);
  tc_map_set(self->ctx, &self->shelf_by_row, slice->row, index, number);
  return number;
}

static uint32_t borrow(tc_placement *self, tc_seat parent, tc_str name) {
  uint64_t family = tc_str_hash(name, self->ctx->host.hash_seed + parent.uuid);
  uint32_t idle_count = tc_map_get(&self->idle, family, 0);
  uint32_t extra_number = idle_count ? tc_map_get(&self->idle, family, idle_count)
                                     : tc_describe_extra(self->descriptors, parent.uuid, name);
  if (idle_count) tc_map_set(self->ctx, &self->idle, family, 0, idle_count - 1);
  uint32_t number =
      self->spare_shelves.count ? self->spare_shelves.items[--self->spare_shelves.count] : add_shelf(self, parent);
  if (!number) return 0;
  shelf *borrowed = shelf_at(self, number);
  borrowed->seat = (tc_seat){tc_extra_uuid(extra_number), parent.thread};
  borrowed->extra_number = extra_number;
  borrowed->parent_uuid = parent.uuid;
  borrowed->family = family;
  return number;
}

// One slice less holds the shelf. An extra track that none holds is returned.
static void release(tc_placement *self, uint32_t number) {
  shelf *held = shelf_at(self, number);
  if (--held->users || !held->extra_number) return;
  if (self->idle.count > MAX_IDLE_ENTRIES) tc_map_clear(&self->idle);
  uint32_t idle_count = tc_map_get(&self->idle, held->family, 0) + 1;
  tc_map_set(self->ctx, &self->idle, held->family, 0, idle_count);
  tc_map_set(self->ctx, &self->idle, held->family, idle_count, held->extra_number);
  TC_VEC_PUSH(self->ctx, &self->spare_shelves, number);
}

static uint32_t borrow_overflow(tc_placement *self, uint32_t row) {
  return borrow(self, shelf_at(self, row)->seat, TC_STR("Overlapping slices"));
}

static bool has_cookie(const tc_slice *slice) { return slice->row == TC_ON_COOKIE || slice->cookie.reach; }

// The UI shows the tracks of one name under one parent as one row.
static uint32_t borrow_for_cookie(tc_placement *self, const tc_slice *slice) {
  tc_descriptors *descriptors = self->descriptors;
  if (slice->row != TC_ON_TRACK)
    return borrow(self, (tc_seat){tc_describe_process(descriptors, slice->place.process), TC_NONE}, slice->name.str);
  tc_str name = tc_trace_string(descriptors->trace, descriptors->trace->tracks.items[slice->place.track].name);
  return borrow(self, (tc_seat){tc_describe_parent(descriptors, slice->place.track), TC_NONE}, name);
}

static uint32_t cookie_shelf(tc_placement *self, const tc_slice *slice) {
  uint32_t of_parent = slice->depth ? tc_map_get(&self->shelf_by_handle, slice->parent_handle, 0) : 0;
  bool has_room = of_parent && shelf_at(self, of_parent)->users < MAX_DEPTH;
  return has_room ? of_parent : borrow_for_cookie(self, slice);
}

// ---- The ends of complete slices

// Ends the shelf's complete slices that are over by this time, and are newer than `handle`.
static void end_due(tc_placement *self, uint32_t number, int64_t ts_ns, uint32_t handle) {
  shelf *due = shelf_at(self, number);
  while (due->complete.count) {
    const complete_slice *top = &TC_VEC_LAST(&due->complete);
    if (top->end.ts_ns > ts_ns || top->end.ts_ns == NEVER || top->handle < handle) return;
    if (self->take_end) self->take_end(self->taker, due->seat, &top->end);
    due->complete.count--;
    release(self, number);
  }
}

static void set_alarm(tc_placement *self, alarm added) {
  if (self->alarms.count == MAX_WAITING_ENDS)
    tc_fail(self->ctx, TC_OVER_LIMIT, "the trace has more than the limit of %d complete slices open at once",
            MAX_WAITING_ENDS);
  if (!TC_VEC_PUSH(self->ctx, &self->alarms, added)) return;
  alarm *heap = self->alarms.items;
  uint32_t index = self->alarms.count - 1;
  for (; index && heap[(index - 1) / 2].ts_ns > added.ts_ns; index = (index - 1) / 2)
    heap[index] = heap[(index - 1) / 2];
  heap[index] = added;
}

static alarm take_first_alarm(tc_placement *self) {
  alarm *heap = self->alarms.items;
  alarm first = heap[0], moved = heap[--self->alarms.count];
  uint32_t index = 0;
  for (uint32_t child = 1; child < self->alarms.count; child = 2 * index + 1) {
    child += child + 1 < self->alarms.count && heap[child + 1].ts_ns < heap[child].ts_ns;
    if (heap[child].ts_ns >= moved.ts_ns) break;
    heap[index] = heap[child];
    index = child;
  }
  heap[index] = moved;
  return first;
}

// An end at this very time must wait, since a slice inside it may yet end then too.
void tc_placement_advance(tc_placement *self, int64_t ts_ns) {
  while (self->alarms.count && self->alarms.items[0].ts_ns < ts_ns) {
    alarm due = take_first_alarm(self);
    end_due(self, due.shelf, due.ts_ns, 0);
  }
}

// ---- Slices

static tc_seat seat_of(const tc_placement *self, uint32_t number) {
  return number ? shelf_at(self, number)->seat : (tc_seat){0, TC_NONE};
}

tc_seat tc_place_instant(tc_placement *self, const tc_slice *slice) {
  tc_placement_advance(self, slice->start.ts_ns);
  uint32_t number = has_cookie(slice) ? cookie_shelf(self, slice) : row_shelf(self, slice);
  if (number) {
    shelf_at(self, number)->users++;
    release(self, number);
  }
  return seat_of(self, number);
}

static int64_t innermost_end_ns(const shelf *of) {
  return of->complete.count ? TC_VEC_LAST(&of->complete).end.ts_ns : NEVER;
}

static uint32_t innermost_handle(const shelf *of) { return of->complete.count ? TC_VEC_LAST(&of->complete).handle : 0; }

// Slices that have a begin and an end give way to the complete ones, and so play no part here.
static bool fits(tc_placement *self, uint32_t number, int64_t start_ns, int64_t end_ns) {
  end_due(self, number, start_ns, 0);
  const shelf *candidate = shelf_at(self, number);
  return end_ns <= innermost_end_ns(candidate) && candidate->complete.count < MAX_DEPTH;
}

static uint32_t complete_shelf(tc_placement *self, const tc_slice *slice, int64_t end_ns) {
  if (has_cookie(slice)) return borrow_for_cookie(self, slice);
  uint32_t row = row_shelf(self, slice);
  if (!row || fits(self, row, slice->start.ts_ns, end_ns)) return row;
  uint32_t overflow = shelf_at(self, row)->overflow;
  bool is_still_ours = overflow && shelf_at(self, overflow)->parent_uuid == shelf_at(self, row)->seat.uuid;
  if (is_still_ours && fits(self, overflow, slice->start.ts_ns, end_ns) && shelf_at(self, overflow)->complete.count)
    return overflow;
  overflow = borrow_overflow(self, row);
  return shelf_at(self, row)->overflow = overflow;
}

tc_seat tc_place_complete(tc_placement *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_placement_advance(self, slice->start.ts_ns);
  complete_slice placed = {end->at, slice->handle};
  placed.end.ts_ns = end->is_missing ? NEVER : TC_MAX(end->at.ts_ns, slice->start.ts_ns);
  uint32_t number = complete_shelf(self, slice, placed.end.ts_ns);
  if (number && TC_VEC_PUSH(self->ctx, &shelf_at(self, number)->complete, placed)) {
    shelf_at(self, number)->users++;
    set_alarm(self, (alarm){placed.end.ts_ns, number});
  }
  return seat_of(self, number);
}

tc_seat tc_place_begin(tc_placement *self, const tc_slice *slice, bool does_cross) {
  tc_placement_advance(self, slice->start.ts_ns);
  uint32_t number = has_cookie(slice) ? cookie_shelf(self, slice) : row_shelf(self, slice);
  if (number && !has_cookie(slice)) {
    end_due(self, number, slice->start.ts_ns, 0);
    shelf *row = shelf_at(self, number);
    if (!does_cross && row->open.count < MAX_DEPTH) {
      TC_VEC_PUSH(self->ctx, &row->open,
                  (open_slice){slice->handle, innermost_handle(row), innermost_end_ns(row) != NEVER});
      return row->seat;
    }
    number = borrow_overflow(self, number);
  }
  if (number) shelf_at(self, number)->users++;
  tc_map_set(self->ctx, &self->shelf_by_handle, slice->handle, 0, number);
  return seat_of(self, number);
}

// Takes a slice off its row. Returns whether it crosses another.
static bool end_on_row(tc_placement *self, uint32_t number, uint32_t handle, const tc_slice_end *end) {
  shelf *row = shelf_at(self, number);
  uint32_t depth = row->open.count;
  while (depth && row->open.items[depth - 1].handle != handle) depth--;
  if (!depth) return false;
  open_slice ended = row->open.items[depth - 1];
  if (end->is_missing) return ended.is_enclosing_finite;
  bool is_innermost = depth == row->open.count;
  for (row->open.count--; depth <= row->open.count; depth++) row->open.items[depth - 1] = row->open.items[depth];
  end_due(self, number, end->at.ts_ns, handle);
  return !is_innermost || innermost_handle(row) != ended.enclosing;
}

tc_seat tc_place_end(tc_placement *self, const tc_slice *slice, const tc_slice_end *end, bool *does_cross) {
  if (!end->is_missing) tc_placement_advance(self, end->at.ts_ns);
  uint32_t number = tc_map_get(&self->shelf_by_handle, slice->handle, 0);
  *does_cross = false;
  if (number) {
    tc_map_remove(&self->shelf_by_handle, slice->handle, 0);
    release(self, number);
  } else {
    number = row_shelf(self, slice);
    *does_cross = number && end_on_row(self, number, slice->handle, end);
  }
  return seat_of(self, number);
}
