#include "input/perfetto/clocks.h"

#include "base/limits.h"
#include "base/map.h"
#include "base/vector.h"
#include "cold.pb-c.h"
#include "fields.h"
#include "wire/cold.h"
#include "wire/cursor.h"

static const tc_anomaly SURPLUS_CLOCK = {"snapshot_over_limit", "clocks past the limit for one snapshot, ignored"};

// Real routes have at most three steps. The bound keeps a search short whatever the graph is.
enum { MAX_SEARCHED_CLOCKS = 256 };

typedef struct {
  int64_t from_ns;
  int64_t offset_ns;
} offset_change;

// From one clock to another. Its changes rise by `from_ns`.
typedef struct {
  uint32_t to;
  int64_t first_offset_ns;
  TC_VEC(offset_change) changes;
} edge;

typedef struct {
  // The clock that its times are converted to, and that clock's id.
  uint32_t trace_clock, trace_clock_id;
  bool is_trace_clock_fixed;
  // From its clocks to those of the recording machine: the mean of so many measurements.
  tc_clock_offsets to_host;
  uint32_t measurements[TC_CLOCK_COUNT];
} machine_clocks;

typedef struct {
  uint32_t machine;
  bool is_described;
  bool is_incremental;
  int64_t unit_ns;
  int64_t last_ns;
  TC_VEC(uint32_t) edges;
  // The first edge towards the trace clock, or 0, as of that version of the graph.
  uint32_t route;
  uint32_t route_version;
  uint32_t search;
  // It holds as long as the count of changes is this one.
  tc_clock_shift shift;
  uint32_t shift_changes;
} clock_state;

// Clocks and edges are numbered from 1.
struct tc_clocks {
  tc_ctx *ctx;
  TC_VEC(clock_state) clocks;
  TC_VEC(edge) edges;
  tc_map clock_by_id;
  tc_map edge_by_ends;
  TC_VEC(machine_clocks) machines;
  // Holds indexes plus 1.
  tc_map machine_by_id;
  uint32_t machine;
  uint32_t version;
  // Counts snapshots and links, from 1.
  uint32_t changes;
  uint32_t searches;
  tc_arena scratch;
};

tc_clocks *tc_clocks_create(tc_ctx *ctx) {
  tc_clocks *clocks = TC_NEW(ctx, tc_clocks);
  if (!clocks || !TC_VEC_PUSH(ctx, &clocks->clocks, (clock_state){0}) || !TC_VEC_PUSH(ctx, &clocks->edges, (edge){0}))
    return NULL;
  clocks->ctx = ctx;
  clocks->changes = 1;
  tc_clocks_enter_machine(clocks, 0);
  return clocks->machines.count ? clocks : NULL;
}

static machine_clocks *machine_of(const tc_clocks *clocks, uint32_t clock) {
  return &clocks->machines.items[clocks->clocks.items[clock].machine];
}

static void set_trace_clock(tc_clocks *clocks, uint32_t clock_id, uint32_t sequence_id) {
  machine_clocks *machine = &clocks->machines.items[clocks->machine];
  machine->trace_clock = tc_clocks_find(clocks, clock_id, sequence_id);
  machine->trace_clock_id = clock_id;
}

uint32_t tc_clocks_enter_machine(tc_clocks *clocks, uint32_t machine_id) {
  uint32_t known = tc_map_get(&clocks->machine_by_id, machine_id, 0);
  if (known) return clocks->machine = known - 1;
  if (clocks->machines.count == TC_MAX_ORIGINS) {
    tc_fail(clocks->ctx, TC_OVER_LIMIT, "the trace has more than the limit of %d machines", TC_MAX_ORIGINS);
  } else if (TC_VEC_PUSH(clocks->ctx, &clocks->machines, (machine_clocks){0})) {
    tc_map_set(clocks->ctx, &clocks->machine_by_id, machine_id, 0, clocks->machines.count);
    clocks->machine = clocks->machines.count - 1;
    set_trace_clock(clocks, TC_BOOTTIME, 0);
  }
  return clocks->machine;
}

uint32_t tc_clocks_find(tc_clocks *clocks, uint32_t clock_id, uint32_t sequence_id) {
  bool is_private = clock_id >= TC_FIRST_PRIVATE_CLOCK && clock_id <= TC_LAST_PRIVATE_CLOCK;
  uint32_t *clock = tc_map_entry(clocks->ctx, &clocks->clock_by_id, (uint64_t)clocks->machine << 32 | clock_id,
                                 is_private ? sequence_id : 0);
  if (!clock) return 0;
  if (!*clock && TC_VEC_PUSH(clocks->ctx, &clocks->clocks, (clock_state){clocks->machine, .unit_ns = 1})) {
    *clock = clocks->clocks.count - 1;
  }
  return *clock;
}

static void add_offset(tc_clocks *clocks, uint32_t from, int64_t from_ns, uint32_t to, int64_t to_ns) {
  tc_ctx *ctx = clocks->ctx;
  int64_t offset_ns = tc_wrapping_sub(to_ns, from_ns);
  uint32_t index = tc_map_get(&clocks->edge_by_ends, from, to);
  if (!index) {
    index = clocks->edges.count;
    if (!TC_VEC_PUSH(ctx, &clocks->edges, (edge){.to = to, .first_offset_ns = offset_ns})) return;
    TC_VEC_PUSH(ctx, &clocks->clocks.items[from].edges, index);
    tc_map_set(ctx, &clocks->edge_by_ends, from, to, index);
    clocks->version++;
  }
  // An older snapshot with a later time can never again be the last one that is not above a time.
  edge *link = &clocks->edges.items[index];
  while (link->changes.count && TC_VEC_LAST(&link->changes).from_ns >= from_ns) link->changes.count--;
  if (offset_ns != (link->changes.count ? TC_VEC_LAST(&link->changes).offset_ns : link->first_offset_ns)) {
    TC_VEC_PUSH(ctx, &link->changes, (offset_change){from_ns, offset_ns});
  }
}

void tc_clocks_link(tc_clocks *clocks, uint32_t clock, int64_t ns, uint32_t other_clock, int64_t other_ns) {
  if (clock == other_clock) return;
  clocks->changes++;
  add_offset(clocks, clock, ns, other_clock, other_ns);
  add_offset(clocks, other_clock, other_ns, clock, ns);
}

void tc_clocks_add_snapshot(tc_clocks *clocks, tc_str clock_snapshot, uint32_t sequence_id) {
  tc_arena_reset(clocks->ctx, &clocks->scratch);
  Tc__Cold__ClockSnapshot *snapshot =
      tc_cold_unpack(clocks->ctx, &clocks->scratch, &tc__cold__clock_snapshot__descriptor, clock_snapshot);
  if (!snapshot) return;
  clocks->changes++;
  if (snapshot->primary_trace_clock && !clocks->machines.items[clocks->machine].is_trace_clock_fixed) {
    set_trace_clock(clocks, snapshot->primary_trace_clock, sequence_id);
    clocks->version++;
  }
  uint32_t seen[TC_MAX_SNAPSHOT_CLOCKS];
  size_t count = TC_MIN(snapshot->n_clocks, TC_COUNT_OF(seen));
  tc_count_many(clocks->ctx, &SURPLUS_CLOCK, snapshot->n_clocks - count);
  for (size_t index = 0; index < count; index++) {
    const Tc__Cold__ClockSnapshot__Clock *reading = snapshot->clocks[index];
    seen[index] = tc_clocks_find(clocks, reading->clock_id, sequence_id);
    clock_state *clock = &clocks->clocks.items[seen[index]];
    clock->is_described = true;
    clock->is_incremental = reading->is_incremental;
    clock->unit_ns = reading->unit_multiplier_ns ? (int64_t)reading->unit_multiplier_ns : 1;
    clock->last_ns = tc_wrapping_mul((int64_t)reading->timestamp, clock->unit_ns);
    for (size_t other = 0; other < index; other++) {
      tc_clocks_link(clocks, seen[index], clock->last_ns, seen[other], clocks->clocks.items[seen[other]].last_ns);
    }
  }
}

// The first edge of a shortest route to the trace clock, or 0.
static uint32_t search_route(tc_clocks *clocks, uint32_t from) {
  struct {
    uint32_t clock, first_edge;
  } queue[MAX_SEARCHED_CLOCKS] = {{from, 0}};
  size_t count = 1;
  uint32_t goal = machine_of(clocks, from)->trace_clock;
  uint32_t direct = tc_map_get(&clocks->edge_by_ends, from, goal);
  if (direct) return direct;
  clocks->clocks.items[from].search = ++clocks->searches;
  for (size_t head = 0; head < count; head++) {
    const clock_state *clock = &clocks->clocks.items[queue[head].clock];
    for (uint32_t index = 0; index < clock->edges.count && count < MAX_SEARCHED_CLOCKS; index++) {
      uint32_t to = clocks->edges.items[clock->edges.items[index]].to;
      if (clocks->clocks.items[to].search == clocks->searches) continue;
      clocks->clocks.items[to].search = clocks->searches;
      uint32_t first_edge = head ? queue[head].first_edge : clock->edges.items[index];
      if (tc_map_get(&clocks->edge_by_ends, to, goal)) return first_edge;
      queue[count].clock = to;
      queue[count++].first_edge = first_edge;
    }
  }
  return 0;
}

// Narrows how far below and above `ns` the offset stays the same.
static int64_t offset_at(const edge *link, int64_t ns, uint64_t *below_ns, uint64_t *above_ns) {
  const offset_change *changes = link->changes.items;
  uint32_t low = 0, high = link->changes.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (changes[middle].from_ns <= ns) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  int64_t first_ns = low ? changes[low - 1].from_ns : INT64_MIN;
  int64_t last_ns = low < link->changes.count ? changes[low].from_ns - 1 : INT64_MAX;
  *below_ns = TC_MIN(*below_ns, (uint64_t)ns - (uint64_t)first_ns);
  *above_ns = TC_MIN(*above_ns, (uint64_t)last_ns - (uint64_t)ns);
  return low ? changes[low - 1].offset_ns : link->first_offset_ns;
}

tc_time tc_clocks_find_shift(tc_clocks *clocks, uint32_t clock, int64_t ns, tc_clock_shift *shift) {
  const tc_time unrouted = {ns, clock, TC_TIME_UNROUTED};
  uint64_t below_ns = (uint64_t)ns - (uint64_t)INT64_MIN, above_ns = (uint64_t)INT64_MAX - (uint64_t)ns;
  machine_clocks *machine = machine_of(clocks, clock);
  for (unsigned steps = 0; clock != machine->trace_clock; steps++) {
    clock_state *state = &clocks->clocks.items[clock];
    if (state->route_version != clocks->version) {
      state->route = search_route(clocks, clock);
      state->route_version = clocks->version;
    }
    if (!state->route || steps == MAX_SEARCHED_CLOCKS) return unrouted;
    const edge *link = &clocks->edges.items[state->route];
    ns = tc_wrapping_add(ns, offset_at(link, ns, &below_ns, &above_ns));
    clock = link->to;
  }
  machine->is_trace_clock_fixed = true;
  uint64_t given_ns = (uint64_t)unrouted.ns;
  *shift = (tc_clock_shift){(int64_t)(given_ns - below_ns), (int64_t)(given_ns + above_ns),
                            tc_wrapping_sub(ns, unrouted.ns)};
  return tc_known_time(ns);
}

TC_INLINE tc_time convert(tc_clocks *clocks, uint32_t clock, int64_t ns) {
  clock_state *state = &clocks->clocks.items[clock];
  if (TC_UNLIKELY(state->shift_changes != clocks->changes)) state->shift = TC_NO_SHIFT;
  state->shift_changes = clocks->changes;
  return tc_clocks_convert_next(clocks, clock, ns, &state->shift);
}

tc_time tc_clocks_convert(tc_clocks *clocks, uint32_t clock, int64_t ns) { return convert(clocks, clock, ns); }

tc_time tc_clocks_read(tc_clocks *clocks, uint32_t clock, uint64_t timestamp) {
  clock_state *state = &clocks->clocks.items[clock];
  if (!state->is_described && !state->edges.count && clock != machine_of(clocks, clock)->trace_clock) {
    return (tc_time){(int64_t)timestamp, clock, TC_TIME_UNREAD};
  }
  int64_t ns = tc_wrapping_mul((int64_t)timestamp, state->unit_ns);
  if (state->is_incremental) ns = state->last_ns = tc_wrapping_add(state->last_ns, ns);
  return convert(clocks, clock, ns);
}

tc_time tc_clocks_retry(tc_clocks *clocks, tc_time time) {
  if (time.state == TC_TIME_UNREAD) return tc_clocks_read(clocks, time.clock, (uint64_t)time.ns);
  return time.state == TC_TIME_UNROUTED ? tc_clocks_convert(clocks, time.clock, time.ns) : time;
}

// The readings of the built-in clocks in a ClockSnapshot.
static tc_clock_offsets readings_in(tc_str snapshot) {
  tc_clock_offsets readings = {0};
  TC_EACH_FIELD(field, snapshot) {
    uint64_t id = tc_find_field(field.bytes, PB_ClockSnapshot_Clock_clock_id).value;
    if (field.number != PB_ClockSnapshot_clocks || !id || id >= TC_CLOCK_COUNT) continue;
    readings.is_known[id] = true;
    readings.offset_ns[id] = (int64_t)tc_find_field(field.bytes, PB_ClockSnapshot_Clock_timestamp).value;
  }
  return readings;
}

// The client and the host read their clocks in turn, twice a round. Each reading at the host is late by the message's
// way there, and the next at the client by its way back. Taking both gaps cancels that out.
void tc_clocks_add_remote_sync(tc_clocks *clocks, tc_str remote_clock_sync) {
  machine_clocks *machine = &clocks->machines.items[clocks->machine];
  tc_clock_offsets first_client = {0}, first_host = {0};
  bool is_second = false;
  TC_EACH_FIELD(pair, remote_clock_sync) {
    if (pair.number != PB_RemoteClockSync_synced_clocks) continue;
    tc_clock_offsets client =
        readings_in(tc_find_field(pair.bytes, PB_RemoteClockSync_SyncedClocks_client_clocks).bytes);
    tc_clock_offsets host = readings_in(tc_find_field(pair.bytes, PB_RemoteClockSync_SyncedClocks_host_clocks).bytes);
    for (uint32_t id = 1; is_second && id < TC_CLOCK_COUNT; id++) {
      if (!first_client.is_known[id] || !first_host.is_known[id] || !client.is_known[id]) continue;
      int64_t there_and_back_ns = tc_wrapping_sub(client.offset_ns[id], first_client.offset_ns[id]);
      int64_t offset_ns =
          tc_wrapping_sub(first_host.offset_ns[id], tc_wrapping_add(first_client.offset_ns[id], there_and_back_ns / 2));
      int64_t *mean_ns = &machine->to_host.offset_ns[id];
      *mean_ns = tc_wrapping_add(*mean_ns, tc_wrapping_sub(offset_ns, *mean_ns) / ++machine->measurements[id]);
      machine->to_host.is_known[id] = true;
    }
    first_client = client;
    first_host = host;
    is_second = !is_second;
  }
}

void tc_clocks_describe(tc_clocks *clocks, tc_origin *origin) {
  uint32_t machine = tc_clocks_enter_machine(clocks, origin->machine_id);
  uint32_t own_id = clocks->machines.items[machine].trace_clock_id;
  origin->own_clock = own_id < TC_CLOCK_COUNT ? own_id : 0;
  origin->to_host = clocks->machines.items[machine].to_host;
  for (uint32_t id = 1; id < TC_CLOCK_COUNT; id++) {
    uint32_t clock = tc_map_get(&clocks->clock_by_id, (uint64_t)machine << 32 | id, 0);
    // No snapshot is as early as this, so the first one counts.
    tc_time time = clock ? tc_clocks_convert(clocks, clock, 0) : (tc_time){.state = TC_TIME_UNROUTED};
    origin->clocks.is_known[id] = time.state == TC_TIME_KNOWN;
    origin->clocks.offset_ns[id] = time.state == TC_TIME_KNOWN ? time.ns : 0;
  }
}
