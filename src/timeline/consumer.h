// A consumer of the timeline, such as an output format or the SQL tables, is a list of parts. Each part is a replay
// into a sink, or work of its own. pipeline/driver.c runs them in turn.
#pragma once

#include "job/tasks.h"
#include "timeline/cut/selection.h"
#include "timeline/slices.h"

typedef enum {
  // A slice on a CPU for each run of a thread. Not in the first replay, when the threads' names are not final.
  TC_DERIVE_RUNS = 1 << 0,
  TC_DERIVE_COUNTERS = 1 << 1,
  // Binder calls, interrupts and the like.
  TC_DERIVE_SLICES = 1 << 2,
  TC_DERIVE_STATES = 1 << 3,
} tc_derivation;

// What a replay derives besides the events that were recorded. What nobody wants is not worked out.
typedef struct {
  // Slices and counters from atrace markers.
  bool markers;
  // What else to make of kernel events: a set of tc_derivation.
  uint32_t derived;
  // Unless NULL or `derived` is 0, this counts the kernel events that give none of the above.
  const tc_anomaly *underived;
  // Takes the states of threads, past any cut. If it is zeroed they are slices.
  tc_state_sink states;
  // The `meaning` of each kernel event.
  bool meanings;
  // The `driver_marker` of each kernel event.
  bool driver_markers;
  // Nothing of an event that has a verbatim text but that text. It then comes as a tc_json_only_event.
  bool only_verbatim;
  // Of slices and instants, only times and places: they may lack their texts, args and thread times.
  bool only_shapes;
  // A cut moves what reaches beyond its span to the edges, even without the option `clip`.
  bool clipping;
  // The kernel events of every machine, and not only those of the main one.
  bool all_kernels;
} tc_wants;

// How far a replay has come.
typedef struct {
  int64_t now_ns;
  uint64_t records_left;
  // Set it to skip the rest of the records.
  bool should_stop;
} tc_replay_position;

typedef struct {
  tc_lane lane;
  tc_sink sink;
  tc_wants wants;
  // The lane's memory is freed as it is read.
  bool is_last_of_lane;
  // It only prepares for the next replay of the lane, which is the one that counts anomalies and progress.
  bool is_rehearsal;
  // Unless NULL, called once with `sink.self`, just before the first record at or after `reach_ns`, or at the end.
  void (*on_reaching)(void *self, tc_slices *open);
  int64_t reach_ns;
  // Set before the consumer is asked. It is NULL unless what the sink writes goes straight to the job's output.
  tc_tasks *tasks;
  // Unless NULL, the replay keeps it up to date.
  tc_replay_position *position;
} tc_replay_plan;

typedef struct {
  // Does piece number `index`, from 0, which should be small. Returns whether there are more.
  bool (*write)(void *self, uint32_t index);
  // Or: fills in the plan. Returns false if this trace needs no such replay.
  bool (*plan)(void *self, tc_replay_plan *plan);
  // Each piece takes a whole step.
  bool has_big_pieces;
} tc_part;

typedef struct {
  tc_trace *trace;
  tc_buf *out;
  const tc_selection *selection;
  // What the consumer's owner gave to the driver.
  void *context;
  // The parts are being run only to learn their size, and will be run again.
  bool is_measuring;
} tc_consumer_setup;

typedef struct {
  // False if it takes only the system lane.
  bool wants_events;
  // It needs the final names and processes of all threads before its first event. If not, its first part must be a
  // replay of the system lane, which settles them.
  bool needs_identities;
  // Once the trace is loaded. `setup` lasts as long as the job.
  void *(*create)(const tc_consumer_setup *setup);
  // They end with one that is empty.
  const tc_part *parts;
  // The kinds of packet that it cannot hold are named in a warning.
  tc_output output;
} tc_consumer;
