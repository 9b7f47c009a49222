// Fills thread_state.
#pragma once

#include "engine/import/writer.h"
#include "timeline/consumer.h"

tc_state_sink tc_state_rows(tc_table_writer *writer);
