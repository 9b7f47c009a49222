// The top-level members in which PyTorch says when a trace was recorded, and by which rank of a job.
#pragma once

#include "input/text/item.h"
#include "timeline/origins/origins.h"

typedef enum { TC_NO_FACT, TC_BASE_TIME, TC_JOB_INFO } tc_source_fact;

tc_source_fact tc_source_fact_of(tc_str key);
// Takes each part of such a member, and tells the latest source.
void tc_source_fact_add(tc_origins *origins, tc_source_fact fact, const tc_text_item *part);
