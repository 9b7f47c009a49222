// Reads the entries of a TAR archive, in the forms of ustar, GNU and pax. It is used just as zip.h says.
#pragma once

#include "input/unwrap/entry.h"
#include "input/unwrap/layer.h"

// It starts zeroed.
typedef struct {
  tc_entry entry;
  // What is left of the entry's data, and the zeros that fill its last block.
  uint64_t data_left, padding_left;
  // An extended header has given these for the entry that follows it.
  bool has_name, has_size;
  uint64_t size;
} tc_tar;

tc_layer_state tc_tar_skip(tc_tar *tar, tc_layer_io *io);
tc_layer_state tc_tar_seek(tc_tar *tar, tc_layer_io *io);
tc_layer_state tc_tar_read(tc_tar *tar, tc_layer_io *io);
