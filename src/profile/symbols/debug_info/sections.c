#include "profile/symbols/debug_info/sections.h"

#include <stdio.h>

#include "profile/symbols/debug_info/unpacker.h"

// What loading a page counts as.
enum { PAGE_WORK = TC_SECTION_PAGE_BYTES / 8 };

static const char *const NAMES[TC_DEBUG_SECTION_COUNT] = {
    [TC_DEBUG_INFO] = "info", [TC_DEBUG_ABBREV] = "abbrev",     [TC_DEBUG_LINE] = "line",
    [TC_DEBUG_STR] = "str",   [TC_DEBUG_LINE_STR] = "line_str", [TC_DEBUG_STR_OFFSETS] = "str_offsets",
    [TC_DEBUG_ADDR] = "addr", [TC_DEBUG_RANGES] = "ranges",     [TC_DEBUG_RNGLISTS] = "rnglists",
};

// ---- Opening

static tc_binary_section find_section(tc_sections *self, const char *prefix) {
  char name[32];
  snprintf(name, sizeof name, "%s%s", prefix, NAMES[self->opened]);
  return tc_binary_find_section(self->file, self->file_size, tc_str_of(name));
}

static tc_step open_section(tc_sections *self) {
  tc_binary_section found = find_section(self, ".debug_");
  // Older tools mark a compressed section by its name.
  bool is_old_style = !found.range.size;
  if (is_old_style) found = find_section(self, ".zdebug_");
  if (self->file->is_asking) return TC_STEP_ASK;
  if (found.problem) self->problem = found.problem;
  if (!found.range.size || !(found.is_compressed || is_old_style)) {
    self->sections[self->opened++].range = found.range;
    return TC_STEP_BUSY;
  }
  if (!self->has_storage) {
    self->has_storage = true;
    return TC_STEP_NEED_STORAGE;
  }
  self->unpacker = tc_unpacker_create(self->file, &found, is_old_style);
  return TC_STEP_BUSY;
}

static tc_step unpack_section(tc_sections *self) {
  tc_step step = tc_unpacker_step(self->unpacker);
  if (step != TC_STEP_DONE) return step;
  tc_section *section = &self->sections[self->opened++];
  section->is_stored = true;
  section->range.offset = self->stored_bytes;
  section->range.size = tc_unpacker_finish(self->unpacker, &self->problem);
  self->stored_bytes += section->range.size;
  self->unpacker = NULL;
  return TC_STEP_BUSY;
}

tc_step tc_sections_open(tc_sections *self) {
  if (self->opened == TC_DEBUG_SECTION_COUNT) return TC_STEP_DONE;
  return self->unpacker ? unpack_section(self) : open_section(self);
}

// ---- Pages

bool tc_sections_require(tc_sections *self, bool is_sound) {
  if (!is_sound && tc_reads_are_fine(self)) self->state = TC_READS_DAMAGED;
  return tc_reads_are_fine(self);
}

// Puts it in the place of the oldest. NULL if it is not to be had, or not yet.
static const tc_section_page *load_page(tc_sections *self, tc_section *section, uint64_t start) {
  tc_ctx *ctx = self->file->env->ctx;
  size_t size = (size_t)TC_MIN(section->range.size - start, TC_SECTION_PAGE_BYTES);
  tc_section_page *page = &section->pages[section->oldest];
  page->size = 0;
  if (!page->bytes) page->bytes = tc_resize(ctx, NULL, (size_t)TC_MIN(section->range.size, TC_SECTION_PAGE_BYTES), 1);
  if (!tc_sections_require(self, page->bytes != NULL)) return NULL;
  if (section->is_stored) {
    bool is_read = ctx->host.storage_read(ctx->host.user, section->range.offset + start, page->bytes, size);
    if (!is_read) tc_fail(ctx, TC_STORAGE_FAILED, "cannot read from temporary storage");
    if (!tc_sections_require(self, is_read)) return NULL;
  } else {
    tc_str bytes = tc_host_file_read(self->file, section->range.offset + start, size, 0);
    if (self->file->is_asking) {
      self->state = TC_READS_WAIT;
      self->awaited = section;
      self->awaited_start = start;
      return NULL;
    }
    // A file that has shrunk must not be asked again and again.
    if (bytes.size < size) {
      self->problem = "it cannot be read to its end";
      memset(page->bytes, 0, size);
    }
    tc_copy(page->bytes, bytes.data, bytes.size);
    tc_host_file_forget(self->file);
  }
  page->start = start;
  page->size = size;
  section->last_used = section->oldest;
  section->oldest = (section->oldest + 1) % TC_SECTION_PAGES;
  self->work += PAGE_WORK;
  return page;
}

void tc_sections_resume(tc_sections *self) {
  if (self->state != TC_READS_WAIT) return;
  self->state = TC_READS_FINE;
  load_page(self, self->awaited, self->awaited_start);
}

static const tc_section_page *page_of(tc_sections *self, tc_section *section, uint64_t offset) {
  for (uint32_t count = 0; count < TC_SECTION_PAGES; count++) {
    const tc_section_page *page = &section->pages[section->last_used];
    if (offset - page->start < page->size) return page;
    section->last_used = (section->last_used + 1) % TC_SECTION_PAGES;
  }
  return load_page(self, section, offset - offset % TC_SECTION_PAGE_BYTES);
}

// ---- Values

tc_reader tc_reader_at(tc_sections *sections, tc_section_id id, uint64_t offset) {
  uint64_t size = sections->sections[id].range.size;
  return (tc_reader){sections, id, TC_MIN(offset, size), size};
}

uint8_t tc_read_byte(tc_reader *reader) {
  tc_sections *sections = reader->sections;
  if (!tc_sections_require(sections, reader->at < reader->end)) return 0;
  const tc_section_page *page = page_of(sections, &sections->sections[reader->id], reader->at);
  sections->work++;
  return page ? page->bytes[reader->at++ - page->start] : 0;
}

uint64_t tc_read_fixed(tc_reader *reader, size_t width) {
  uint64_t value = 0;
  for (size_t index = 0; index < width; index++) value |= (uint64_t)tc_read_byte(reader) << (8 * index);
  return value;
}

static uint64_t read_leb128(tc_reader *reader, bool is_signed) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    uint8_t byte = tc_read_byte(reader);
    if (!tc_sections_require(reader->sections, shift < 64)) return 0;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte & 0x80) continue;
    bool is_negative = is_signed && byte & 0x40 && shift + 7 < 64;
    return is_negative ? value | UINT64_MAX << (shift + 7) : value;
  }
}

uint64_t tc_read_unsigned(tc_reader *reader) { return read_leb128(reader, false); }
uint64_t tc_read_signed(tc_reader *reader) { return read_leb128(reader, true); }

void tc_read_skip(tc_reader *reader, uint64_t size) {
  if (tc_sections_require(reader->sections, size <= reader->end - reader->at)) reader->at += size;
}

uint8_t tc_read_unit_length(tc_reader *reader) {
  uint64_t length = tc_read_fixed(reader, 4);
  bool is_64_bit = length == UINT32_MAX;
  if (is_64_bit) length = tc_read_fixed(reader, 8);
  if (tc_sections_require(reader->sections, length <= reader->end - reader->at)) reader->end = reader->at + length;
  return is_64_bit ? 8 : 4;
}
