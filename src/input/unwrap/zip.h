// Reads the entries of a zip archive front to back, by their local headers, so that it works on a pipe.
// Call tc_zip_seek until the entry `is_open`, then tc_zip_read for as long as the entry is wanted, and so on.
#pragma once

#include "input/unwrap/entry.h"
#include "input/unwrap/layer.h"

typedef struct {
  // Set up for raw deflate. All else starts zeroed.
  z_stream stream;
  tc_entry entry;

  bool is_deflated;
  // The entry's size and checksum come after its data.
  bool has_descriptor;
  bool has_inflated_all;
  bool is_in_directory;
  uint64_t packed_size;
  uint64_t taken;
  uint32_t expected_crc;
  uint32_t crc;
} tc_zip;

// Skips what is left of the current entry, without inflating it. TC_LAYER_FINISHED once it has.
tc_layer_state tc_zip_skip(tc_zip *zip, tc_layer_io *io);
// Reads the next entry's header. TC_LAYER_FINISHED at the end of the archive.
tc_layer_state tc_zip_seek(tc_zip *zip, tc_layer_io *io);
// TC_LAYER_FINISHED at the end of the entry, if its checksum is right.
tc_layer_state tc_zip_read(tc_zip *zip, tc_layer_io *io);
