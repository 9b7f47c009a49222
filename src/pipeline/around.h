// Finds the span for the option `around`: that of the longest slice with the name, among those of the selected
// processes, and the margin. A slice that never ends, and then an instant, counts only if there is nothing better.
#pragma once

#include "timeline/consumer.h"

typedef struct tc_around tc_around;

// Once the trace has its identities.
tc_around *tc_around_create(tc_trace *trace, tc_selection *selection);
// Returns TC_STEP_DONE once the selection has its bounds. Fails the job if nothing has the name.
tc_step tc_around_step(tc_around *around);
