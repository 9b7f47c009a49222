// The phase letters of Trace Event JSON, which the legacy events of protobuf traces carry too.
#pragma once

#include "timeline/events.h"

static inline tc_variety tc_variety_of_phase(char phase) {
  switch (phase) {
    case 'R': return TC_MILESTONE;
    case 'S':
    case 'F': return TC_STEPPED;
    case 'T': return TC_STEP_INTO;
    case 'p': return TC_STEP_PAST;
    default: return TC_PLAIN;
  }
}
