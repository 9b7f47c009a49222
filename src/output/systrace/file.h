// A systrace file: a header, and the kernel events.
#pragma once

#include "timeline/consumer.h"

extern const tc_consumer tc_systrace_file;
