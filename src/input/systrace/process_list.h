// The output of ps, as atrace puts it beside a trace. Its columns differ between versions of Android.
#pragma once

#include "base/str.h"

// What the last heading said. All zeros before the first.
typedef struct {
  // They count from 1, and are 0 for one that the list lacks.
  size_t pid_column, parent_column, tid_column, name_column;
  bool lists_tasks;
} tc_process_list;

typedef struct {
  // `parent_pid` is 0 if unknown.
  int32_t pid, parent_pid;
  int64_t tid;
  tc_str name;
  bool is_thread;
  // The old list has threads and processes alike, so its row names only the thread with that id.
  bool lacks_pid;
} tc_process_row;

// Takes the list's next line. Returns whether that was a row, and not a heading or damaged.
bool tc_process_list_read(tc_process_list *list, tc_str line, tc_process_row *row);
