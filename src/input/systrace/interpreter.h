// Interprets lines of ftrace text, and the threads and processes that text input names.
#pragma once

#include "input/kernel/interpreter.h"

// Takes a TC_RECORD_TEXT_LINE.
void tc_interpret_text_line(tc_kernel *kernel, const tc_record *record);
