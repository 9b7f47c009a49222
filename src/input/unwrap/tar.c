// Compiled for size.
#include "input/unwrap/tar.h"

#include "base/limits.h"

enum { BLOCK_BYTES = 512 };
// The fields of a header: where each starts, and its size.
enum { NAME_BYTES = 100, SIZE_AT = 124, SIZE_BYTES = 12, CHECKSUM_AT = 148, CHECKSUM_BYTES = 8, TYPE_AT = 156 };
enum { MAGIC_AT = 257, PREFIX_AT = 345, PREFIX_BYTES = 155 };

static tc_str up_to_nul(tc_str text) { return tc_str_first(text, tc_str_find(text, 0)); }

// In octal or, if the top bit is set, in base 256.
static bool read_number(tc_str field, uint64_t *value) {
  const uint8_t binary_mark = 0x80;
  bool is_binary = field.data[0] == binary_mark;
  size_t at = is_binary;
  while (!is_binary && at < field.size && field.data[at] == ' ') at++;
  for (*value = 0; at < field.size && (is_binary || (field.data[at] && field.data[at] != ' ')); at++) {
    if (*value >> 54 || (!is_binary && (field.data[at] < '0' || field.data[at] > '7'))) return false;
    *value = is_binary ? *value << 8 | field.data[at] : *value << 3 | (field.data[at] & 7U);
  }
  return true;
}

// The checksum counts its own field as spaces, so an empty block has just those.
static uint64_t sum_of(const uint8_t *header) {
  uint64_t sum = 0;
  for (size_t at = 0; at < BLOCK_BYTES; at++)
    sum += at >= CHECKSUM_AT && at < CHECKSUM_AT + CHECKSUM_BYTES ? ' ' : header[at];
  return sum;
}

static void take_name(tc_tar *tar, const uint8_t *header) {
  uint8_t path[PREFIX_BYTES + 1 + NAME_BYTES];
  // GNU's form has a space after the magic word, and other things in place of the prefix.
  tc_str prefix = up_to_nul((tc_str){header + PREFIX_AT, header[MAGIC_AT + 5] ? 0 : PREFIX_BYTES});
  tc_str name = up_to_nul((tc_str){header, NAME_BYTES});
  size_t size = prefix.size + (prefix.size > 0);
  memcpy(path, prefix.data, prefix.size);
  path[prefix.size] = '/';
  memcpy(path + size, name.data, name.size);
  tc_entry_set_name(&tar->entry, (tc_str){path, size + name.size});
}

// Each record is "LENGTH KEY=VALUE\n", and its length counts all of it.
static bool take_pax_records(tc_tar *tar, tc_str records) {
  while (records.size) {
    tc_str record = records;
    int64_t length, size;
    if (!tc_str_to_int(tc_str_split(&record, ' '), &length) || (uint64_t)length > records.size) return false;
    size_t head = records.size - record.size;
    if ((size_t)length <= head) return false;
    tc_str value = tc_str_first(record, (size_t)length - head - 1), key = tc_str_split(&value, '=');
    if (tc_str_equals(key, TC_STR("path"))) {
      tc_entry_set_name(&tar->entry, value);
      tar->has_name = true;
    } else if (tc_str_equals(key, TC_STR("size"))) {
      if (!tc_str_to_int(value, &size) || size < 0) return false;
      tar->size = (uint64_t)size;
      tar->has_size = true;
    } else if (tc_str_starts_with(key, TC_STR("GNU.sparse."))) {
      tar->entry.obstacle = "stored as a sparse file";
    }
    records = tc_str_skip(records, (size_t)length);
  }
  return true;
}

static uint64_t padding_after(uint64_t size) { return (BLOCK_BYTES - size % BLOCK_BYTES) % BLOCK_BYTES; }

// A header whose data says more about the next entry.
static tc_layer_state take_extension(tc_tar *tar, tc_layer_io *io, uint8_t type, uint64_t size) {
  if (size > TC_MAX_TAR_HEADER_BYTES) return TC_LAYER_DAMAGED;
  if (io->input.size < BLOCK_BYTES + size) return TC_LAYER_GOING;
  tc_str data = {io->input.data + BLOCK_BYTES, (size_t)size};
  if (type == 'x' && !take_pax_records(tar, data)) return TC_LAYER_DAMAGED;
  if (type == 'L') {
    tc_entry_set_name(&tar->entry, up_to_nul(data));
    tar->has_name = true;
  }
  tc_layer_advance(io, BLOCK_BYTES + data.size, 0);
  tar->padding_left = padding_after(size);
  return TC_LAYER_GOING;
}

static void open_entry(tc_tar *tar, const uint8_t *header, uint64_t size) {
  uint8_t type = header[TYPE_AT];
  if (!tar->has_name) take_name(tar, header);
  tar->entry.is_folder |= type == '5';
  if (type == '1' || type == '2') tar->entry.obstacle = "a link to another file";
  if (type == 'S') tar->entry.obstacle = "stored as a sparse file";
  tar->entry.is_open = true;
  tar->data_left = tar->has_size ? tar->size : size;
  tar->padding_left = padding_after(tar->data_left);
  tar->has_name = tar->has_size = false;
}

tc_layer_state tc_tar_seek(tc_tar *tar, tc_layer_io *io) {
  size_t padding = (size_t)TC_MIN(tar->padding_left, io->input.size);
  tar->padding_left -= padding;
  tc_layer_advance(io, padding, 0);
  if (io->is_last && !io->input.size) return TC_LAYER_FINISHED;
  if (io->input.size < BLOCK_BYTES) return TC_LAYER_GOING;
  const uint8_t *header = io->input.data;
  uint64_t checksum, size, sum = sum_of(header);
  if (!read_number((tc_str){header + CHECKSUM_AT, CHECKSUM_BYTES}, &checksum)) return TC_LAYER_DAMAGED;
  // Empty blocks end an archive, but another may have been joined to it.
  if (!checksum && sum == (uint64_t)' ' * CHECKSUM_BYTES) {
    tc_layer_advance(io, BLOCK_BYTES, 0);
    return TC_LAYER_GOING;
  }
  if (checksum != sum || !read_number((tc_str){header + SIZE_AT, SIZE_BYTES}, &size)) return TC_LAYER_DAMAGED;
  uint8_t type = header[TYPE_AT];
  if (type == 'x' || type == 'g' || type == 'L' || type == 'K') return take_extension(tar, io, type, size);
  open_entry(tar, header, size);
  tc_layer_advance(io, BLOCK_BYTES, 0);
  return TC_LAYER_GOING;
}

static tc_layer_state pass_data(tc_tar *tar, tc_layer_io *io, size_t taken, size_t written) {
  tc_layer_advance(io, taken, written);
  tar->data_left -= taken;
  if (tar->data_left) return TC_LAYER_GOING;
  tar->entry.is_open = false;
  tar->entry.obstacle = NULL;
  return TC_LAYER_FINISHED;
}

tc_layer_state tc_tar_skip(tc_tar *tar, tc_layer_io *io) {
  return pass_data(tar, io, (size_t)TC_MIN(tar->data_left, io->input.size), 0);
}

tc_layer_state tc_tar_read(tc_tar *tar, tc_layer_io *io) {
  size_t size = (size_t)TC_MIN(tar->data_left, TC_MIN(io->input.size, io->room));
  tc_copy(io->output, io->input.data, size);
  return pass_data(tar, io, size, size);
}
