// Reads anywhere in the DWARF sections of an ELF file, through a cache of at most 4 MB for each. Compressed sections
// are first unpacked into the host's storage.
//
// A read never fails by itself: it gives 0 and sets `state`, and so do all later ones. So work is done in small pieces,
// each of which reads first, and takes effect only if the state is still fine. A piece that had to wait is done again.
#pragma once

#include "profile/symbols/binary.h"

typedef enum {
  TC_DEBUG_INFO,
  TC_DEBUG_ABBREV,
  TC_DEBUG_LINE,
  TC_DEBUG_STR,
  TC_DEBUG_LINE_STR,
  TC_DEBUG_STR_OFFSETS,
  TC_DEBUG_ADDR,
  TC_DEBUG_RANGES,
  TC_DEBUG_RNGLISTS,
  TC_DEBUG_SECTION_COUNT,
} tc_section_id;

typedef enum {
  TC_READS_FINE,
  // Return TC_STEP_ASK.
  TC_READS_WAIT,
  // The caller decides where to go on, and sets the state back.
  TC_READS_DAMAGED,
} tc_reads_state;

enum { TC_SECTION_PAGE_BYTES = 64 << 10, TC_SECTION_PAGES = 64 };

typedef struct {
  uint64_t start;
  size_t size;
  uint8_t *bytes;
} tc_section_page;

typedef struct {
  // In the file, or in the storage if `is_stored`.
  tc_file_range range;
  bool is_stored;
  tc_section_page pages[TC_SECTION_PAGES];
  uint32_t last_used, oldest;
} tc_section;

// Set the first two members and zero the rest.
typedef struct {
  tc_host_file *file;
  uint64_t file_size;

  tc_section sections[TC_DEBUG_SECTION_COUNT];
  tc_reads_state state;
  // Grows by about one for each byte read. Callers add their own, to keep steps short and to bound the whole.
  uint64_t work;
  // What was wrong with a section, or NULL.
  const char *problem;
  uint32_t opened;
  struct tc_unpacker *unpacker;
  bool has_storage;
  uint64_t stored_bytes;
  // The page that the host has been asked for.
  tc_section *awaited;
  uint64_t awaited_start;
} tc_sections;

// Finds and unpacks the sections. Call it until it returns TC_STEP_DONE.
tc_step tc_sections_open(tc_sections *sections);
// Takes the page that was waited for. Call it first in each later step.
void tc_sections_resume(tc_sections *sections);

static inline bool tc_reads_are_fine(const tc_sections *sections) { return sections->state == TC_READS_FINE; }
// Marks the data as damaged, unless `is_sound`. Returns whether the reads are fine.
bool tc_sections_require(tc_sections *sections, bool is_sound);

// Reading at or past `end` is damage.
typedef struct {
  tc_sections *sections;
  tc_section_id id;
  uint64_t at, end;
} tc_reader;

tc_reader tc_reader_at(tc_sections *sections, tc_section_id id, uint64_t offset);
uint8_t tc_read_byte(tc_reader *reader);
// Little-endian, of up to 8 bytes.
uint64_t tc_read_fixed(tc_reader *reader, size_t width);
uint64_t tc_read_unsigned(tc_reader *reader);
// In two's complement.
uint64_t tc_read_signed(tc_reader *reader);
void tc_read_skip(tc_reader *reader, uint64_t size);
// Reads the length with which a unit starts, and ends the reader there. Returns the width of the unit's offsets.
uint8_t tc_read_unit_length(tc_reader *reader);
