// The limits on a protobuf trace, all well above what real ones bring. docs/limits.md says what happens past each.
#pragma once

enum {
  TC_MAX_PACKET_BYTES = 128 << 20,
  // Of one compressed packet or descriptor set.
  TC_MAX_INFLATED_BYTES = 128 << 20,
  // Files inside files, such as gzip in zip; and, separately, compressed packets inside compressed packets.
  TC_MAX_COMPRESSION_LAYERS = 4,
  // Of messages, annotations and embedded JSON.
  TC_MAX_NESTING = 128,
  TC_MAX_TYPE_NAME_BYTES = 1024,
  // Each trace of an archive counts once for each machine that it has.
  TC_MAX_ORIGINS = 8192,
  TC_MAX_MANIFEST_BYTES = 4 << 20,
  // Of a long name, or of pax records.
  TC_MAX_TAR_HEADER_BYTES = 1 << 20,
  TC_MAX_SEQUENCES = 1 << 20,
  TC_MAX_SNAPSHOT_CLOCKS = 32,
  TC_MAX_CPUS = 1024,
  TC_MAX_THREADS = 1 << 21,
  TC_MAX_TRACKS = 1 << 21,
  TC_MAX_TRACK_ANCESTORS = 100,
  // On one track, and in the whole trace.
  TC_MAX_SLICE_DEPTH = 512,
  TC_MAX_OPEN_SLICES = 1 << 21,
};
