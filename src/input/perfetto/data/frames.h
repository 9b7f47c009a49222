// What others than the decoder ask of the frame timeline.
#pragma once

#include "wire/cursor.h"

// The pid in one field of a FrameTimelineEvent. A frame's end has none.
tc_field tc_frame_pid(const tc_field *part);
