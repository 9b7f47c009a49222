#include "resolve/text_input.h"

void tc_resolve_text_line(tc_kernel *kernel, const tc_record *record) {
  (void)kernel;
  (void)record;
}
