// A block holds the facts of many lines, and all that a helper Worker needs to print them. It is a fourth the size of
// their text, and much quicker to make.
#pragma once

#include "job/tasks.h"
#include "output/systrace/printer.h"

extern const tc_task_kind tc_task_print_lines;

// These append to `block`. Each slot that a line uses must have been added to the same block before it.
void tc_block_start(tc_buf *block, const tc_line_printer *printer);
void tc_block_add_slot(tc_buf *block, const tc_line_printer *printer, uint16_t slot);
// The event must be of a built-in type, since a helper knows no others.
void tc_block_add_line(tc_buf *block, const tc_line_facts *facts, const tc_kernel_event *event);
// Adds text that is finished.
void tc_block_add_text(tc_buf *block, tc_str text);
