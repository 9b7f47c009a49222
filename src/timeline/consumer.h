// An output format is a list of parts, each of them text of its own or a replay. pipeline/convert.c runs them in turn.
#pragma once

#include "pipeline/replay.h"
#include "timeline/cut/selection.h"

typedef struct {
  tc_trace *trace;
  tc_buf *out;
  const tc_selection *selection;
  bool is_portable;
  // The parts are being run only to learn their size, and will be run again.
  bool is_measuring;
} tc_write_setup;

typedef struct {
  // Writes piece number `index`, from 0, which should be small. Returns whether there are more.
  bool (*write)(void *self, uint32_t index);
  // Or: fills in the lane, sink and what to resolve. Returns false if this trace needs no such replay.
  bool (*plan)(void *self, tc_replay_plan *plan);
} tc_part;

typedef struct {
  bool wants_events;
  // Once the trace has its identities. `setup` lasts as long as the job.
  void *(*create)(const tc_write_setup *setup);
  // They end with one that is empty.
  const tc_part *parts;
} tc_writer;

extern const tc_writer tc_writer_json, tc_writer_systrace;
