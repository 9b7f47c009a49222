#include "input/systrace/process_list.h"

#include "base/numbers.h"
#include "base/words.h"

static tc_process_list read_heading(tc_str line) {
  tc_process_list list = {0};
  bool has_state = false;
  size_t column = 1;
  for (tc_str word; (word = tc_take_word(&line)).size; column++) {
    if (tc_str_equals(word, TC_STR("PID"))) list.pid_column = column;
    if (tc_str_equals(word, TC_STR("PPID"))) list.parent_column = column;
    if (tc_str_equals(word, TC_STR("TID"))) list.tid_column = column;
    has_state |= tc_str_equals(word, TC_STR("S"));
    // Old versions print a state before the name, but no heading for it.
    if (tc_str_equals(word, TC_STR("NAME"))) list.name_column = column + !has_state;
    if (tc_str_equals(word, TC_STR("CMD"))) list.name_column = column;
  }
  list.lists_tasks = !has_state && !list.tid_column;
  return list;
}

bool tc_process_list_read(tc_process_list *list, tc_str line, tc_process_row *row) {
  if (tc_str_starts_with(line, TC_STR("USER "))) {
    *list = read_heading(line);
    return false;
  }
  int64_t pid = -1, tid = -1, parent_pid = 0;
  for (size_t column = 1; column < list->name_column; column++) {
    tc_str word = tc_take_word(&line);
    if (column == list->pid_column && !tc_str_to_int(word, &pid)) return false;
    if (column == list->tid_column && !tc_str_to_int(word, &tid)) return false;
    if (column == list->parent_column && !tc_str_to_int(word, &parent_pid)) parent_pid = 0;
  }
  if (pid <= 0 || pid > INT32_MAX) return false;
  if (list->lists_tasks) tid = pid;
  bool has_parent = parent_pid > 0 && parent_pid <= INT32_MAX && parent_pid != pid;
  *row = (tc_process_row){.pid = (int32_t)pid,
                          .parent_pid = has_parent ? (int32_t)parent_pid : 0,
                          .tid = tid,
                          .name = tid > 0 ? tc_trim(line) : tc_take_word(&line),
                          .is_thread = tid > 0,
                          .lacks_pid = list->lists_tasks};
  return true;
}
