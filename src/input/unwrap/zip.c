#include "input/unwrap/zip.h"

// Offsets in a local header.
enum { FLAGS_AT = 6, METHOD_AT = 8, CRC_AT = 14, PACKED_SIZE_AT = 18, NAME_SIZE_AT = 26, EXTRA_SIZE_AT = 28 };
enum { HEADER_BYTES = 30, SIGNATURE_BYTES = 4 };
enum { ENCRYPTED_FLAG = 1, DESCRIPTOR_FLAG = 8, STORED = 0, DEFLATED = 8, ZIP64_EXTRA = 1 };
// A descriptor is an optional signature, the checksum, and two sizes of 4 or 8 bytes. The next signature shows which.
enum { SHORT_DESCRIPTOR_BYTES = 12, LONG_DESCRIPTOR_BYTES = 20 };
enum { DESCRIPTOR_LOOKAHEAD_BYTES = LONG_DESCRIPTOR_BYTES + 2 * SIGNATURE_BYTES };

static uint32_t load_u16(const uint8_t *at) { return (uint32_t)(at[0] | at[1] << 8); }

static bool is_local_header(tc_str bytes) { return tc_str_starts_with(bytes, TC_STR("PK\3\4")); }

static bool is_directory(tc_str bytes) {
  return tc_str_starts_with(bytes, TC_STR("PK\1\2")) || tc_str_starts_with(bytes, TC_STR("PK\5\6"));
}

// The size of the descriptor at the start of `bytes` for data of `packed_size` bytes, or 0 if there is none.
static size_t read_descriptor(tc_str bytes, uint64_t packed_size, uint32_t *crc) {
  if (bytes.size < SHORT_DESCRIPTOR_BYTES + SIGNATURE_BYTES) return 0;
  size_t start = memcmp(bytes.data, "PK\7\10", SIGNATURE_BYTES) == 0 ? SIGNATURE_BYTES : 0;
  if (tc_load_u32(bytes.data + start + 4) != (uint32_t)packed_size) return 0;
  for (size_t size = start + SHORT_DESCRIPTOR_BYTES; size <= start + LONG_DESCRIPTOR_BYTES; size += 8) {
    tc_str next = tc_str_skip(bytes, size);
    if (!is_local_header(next) && !is_directory(next)) continue;
    *crc = tc_load_u32(bytes.data + start);
    return size;
  }
  return 0;
}

// How many of the next bytes, up to `most`, are surely the entry's data.
static size_t data_ahead(const tc_zip *zip, const tc_layer_io *io, size_t most) {
  if (!zip->has_descriptor) return (size_t)TC_MIN(zip->packed_size - zip->taken, TC_MIN(io->input.size, most));
  size_t held_back = io->is_last ? 0 : TC_MIN(io->input.size, (size_t)DESCRIPTOR_LOOKAHEAD_BYTES);
  size_t limit = TC_MIN(io->input.size - held_back, most), size = 0;
  for (uint32_t crc; size < limit && !read_descriptor(tc_str_skip(io->input, size), zip->taken + size, &crc);) size++;
  return size;
}

// Returns whether the entry ends here.
static bool take_end(tc_zip *zip, tc_layer_io *io) {
  size_t descriptor = zip->has_descriptor ? read_descriptor(io->input, zip->taken, &zip->expected_crc) : 0;
  tc_layer_advance(io, descriptor, 0);
  zip->entry.is_open = zip->has_descriptor ? !descriptor : zip->taken < zip->packed_size;
  return !zip->entry.is_open;
}

tc_layer_state tc_zip_skip(tc_zip *zip, tc_layer_io *io) {
  size_t size = data_ahead(zip, io, SIZE_MAX);
  zip->taken += size;
  tc_layer_advance(io, size, 0);
  return take_end(zip, io) ? TC_LAYER_FINISHED : TC_LAYER_GOING;
}

static uint64_t zip64_packed_size(tc_str extras) {
  while (extras.size >= 4) {
    tc_str content = tc_str_first(tc_str_skip(extras, 4), load_u16(extras.data + 2));
    // The packed size follows the plain one.
    if (load_u16(extras.data) == ZIP64_EXTRA && content.size >= 16) return tc_load_u64(content.data + 8);
    extras = tc_str_skip(extras, 4 + content.size);
  }
  return UINT32_MAX;
}

tc_layer_state tc_zip_seek(tc_zip *zip, tc_layer_io *io) {
  if (!zip->entry.name[0]) tc_layer_advance(io, tc_sniff_split_marker(io->input), 0);
  if (zip->is_in_directory || is_directory(io->input)) {
    zip->is_in_directory = true;
    tc_layer_advance(io, io->input.size, 0);
    return io->is_last ? TC_LAYER_FINISHED : TC_LAYER_GOING;
  }
  if (io->input.size >= SIGNATURE_BYTES && !is_local_header(io->input)) return TC_LAYER_DAMAGED;
  if (io->input.size < HEADER_BYTES) return TC_LAYER_GOING;
  const uint8_t *header = io->input.data;
  size_t name_size = load_u16(header + NAME_SIZE_AT), extra_size = load_u16(header + EXTRA_SIZE_AT);
  if (io->input.size < HEADER_BYTES + name_size + extra_size) return TC_LAYER_GOING;

  uint32_t flags = load_u16(header + FLAGS_AT), method = load_u16(header + METHOD_AT);
  tc_entry_set_name(&zip->entry, (tc_str){header + HEADER_BYTES, name_size});
  zip->entry.obstacle = method == STORED || method == DEFLATED ? NULL : "packed by a method other than deflate";
  if (flags & ENCRYPTED_FLAG) zip->entry.obstacle = "encrypted";
  zip->is_deflated = method == DEFLATED;
  zip->has_descriptor = flags & DESCRIPTOR_FLAG;
  zip->expected_crc = tc_load_u32(header + CRC_AT);
  zip->packed_size = tc_load_u32(header + PACKED_SIZE_AT);
  if (zip->packed_size == UINT32_MAX) {
    zip->packed_size = zip64_packed_size((tc_str){header + HEADER_BYTES + name_size, extra_size});
  }
  zip->taken = zip->crc = 0;
  zip->has_inflated_all = false;
  zip->entry.is_open = true;
  inflateReset(&zip->stream);
  tc_layer_advance(io, HEADER_BYTES + name_size + extra_size, 0);
  return TC_LAYER_GOING;
}

static tc_layer_state read_deflated(tc_zip *zip, tc_layer_io *io) {
  if (!zip->has_inflated_all) {
    // The stream marks its own end, so there is no need to look for a descriptor.
    size_t offered = zip->has_descriptor ? io->input.size : data_ahead(zip, io, SIZE_MAX);
    tc_layer_io part = {tc_str_first(io->input, offered), false, io->output, io->room};
    tc_layer_state state = tc_layer_inflate(&zip->stream, &part);
    zip->taken += offered - part.input.size;
    tc_layer_advance(io, offered - part.input.size, io->room - part.room);
    bool has_run_dry = !zip->has_descriptor && zip->taken == zip->packed_size && io->room;
    if (state != TC_LAYER_FINISHED) return has_run_dry ? TC_LAYER_DAMAGED : state;
    zip->has_inflated_all = true;
  }
  if (take_end(zip, io)) return TC_LAYER_FINISHED;
  return zip->has_descriptor && io->input.size < DESCRIPTOR_LOOKAHEAD_BYTES ? TC_LAYER_GOING : TC_LAYER_DAMAGED;
}

static tc_layer_state read_stored(tc_zip *zip, tc_layer_io *io) {
  size_t size = data_ahead(zip, io, io->room);
  tc_copy(io->output, io->input.data, size);
  zip->taken += size;
  tc_layer_advance(io, size, size);
  return take_end(zip, io) ? TC_LAYER_FINISHED : TC_LAYER_GOING;
}

tc_layer_state tc_zip_read(tc_zip *zip, tc_layer_io *io) {
  const uint8_t *start = io->output;
  tc_layer_state state = zip->is_deflated ? read_deflated(zip, io) : read_stored(zip, io);
  zip->crc = (uint32_t)crc32(zip->crc, start, (uInt)(io->output - start));
  return state == TC_LAYER_FINISHED && zip->crc != zip->expected_crc ? TC_LAYER_DAMAGED : state;
}
