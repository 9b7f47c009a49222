// Reads a perfetto_manifest: the member of an archive that names the machines of the others, and ties their clocks.
#pragma once

#include "timeline/origins/origins.h"

// Adds it to the origins' manifest, or fails the job. `folder` goes before each path: it is empty, or the name of an
// inner archive and a slash.
void tc_manifest_read(tc_origins *origins, tc_str text, tc_str folder);
