#include "profile/symbols/symbol_table.h"

#include <stdlib.h>

#include "profile/symbols/demangle.h"
#include "profile/text.h"

// A chunk holds whole symbols of either size.
enum { CHUNK_BYTES = 48 << 13, MAX_NAME_BYTES = 16 << 10, NAMES_AHEAD_BYTES = 128 << 10, NAMES_PER_STEP = 512 };
enum { ELF_FUNCTION = 2, ELF_INDIRECT_FUNCTION = 10 };
enum { MACH_KIND_MASK = 0xee, MACH_IN_SECTION = 0x0e, MACH_TEXT_SECTION = 1 };

// `end` is 0 for a symbol that is no function.
typedef struct {
  uint64_t start, end;
  uint32_t name;
} function;

static int compare_addresses(const void *left, const void *right) {
  const tc_lookup *a = left, *b = right;
  return (a->address > b->address) - (a->address < b->address);
}

static int compare_names(const void *left, const void *right) {
  const tc_lookup *a = left, *b = right;
  return a->name != b->name ? (a->name > b->name) - (a->name < b->name)
                            : (a->rel_pc > b->rel_pc) - (a->rel_pc < b->rel_pc);
}

// Offers a function to the first address in it. Returns that lookup if the function is its best so far.
// Of several names for one function the last wins, as in llvm-symbolizer: tables list the global names last.
static tc_lookup *offer(tc_table_search *search, function offered) {
  uint32_t low = 0;
  for (uint32_t high = search->count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (search->lookups[middle].address < offered.start) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  tc_lookup *first = &search->lookups[low];
  if (low == search->count || first->address >= offered.end) return NULL;
  if (offered.start < first->start || (offered.start == first->start && offered.end < first->end)) return NULL;
  *first = (tc_lookup){first->rel_pc, first->address, offered.start, offered.end, offered.name};
  return first;
}

static function read_symbol(const tc_binary *binary, tc_str symbol) {
  uint32_t name = tc_load_u32(symbol.data);
  if (binary->format == TC_BINARY_MACH_O) {
    bool is_code = (symbol.data[4] & MACH_KIND_MASK) == MACH_IN_SECTION && symbol.data[5] == MACH_TEXT_SECTION;
    // It has no size, and lasts until the next one.
    return (function){tc_load_u64(symbol.data + 8), is_code ? UINT64_MAX : 0, name};
  }
  bool is_64 = binary->format == TC_BINARY_ELF64;
  size_t info = is_64 ? 4 : 12;
  uint64_t start = is_64 ? tc_load_u64(symbol.data + 8) : tc_load_u32(symbol.data + 4);
  uint64_t size = is_64 ? tc_load_u64(symbol.data + 16) : tc_load_u32(symbol.data + 8);
  if (binary->has_thumb_bit) start &= ~(uint64_t)1;
  int type = symbol.data[info] & 0xf;
  bool is_defined = symbol.data[info + 2] || symbol.data[info + 3];
  return (function){start, is_defined && (type == ELF_FUNCTION || type == ELF_INDIRECT_FUNCTION) ? start + size : 0,
                    name};
}

// These two return whether the table has ended.
static bool scan_binary(tc_table_search *search) {
  const tc_binary *binary = search->binary;
  size_t symbol_bytes = binary->format == TC_BINARY_ELF64 ? 24 : 16;
  size_t wanted = (size_t)TC_MIN(binary->symbols.size - search->scanned_bytes, CHUNK_BYTES);
  tc_str chunk = tc_host_file_read(search->file, binary->symbols.offset + search->scanned_bytes, wanted, 0);
  if (search->file->is_asking) return false;
  for (tc_str rest = chunk; rest.size >= symbol_bytes; rest = tc_str_skip(rest, symbol_bytes)) {
    function symbol = read_symbol(binary, rest);
    if (symbol.end) offer(search, symbol);
  }
  tc_host_file_forget(search->file);
  search->scanned_bytes += chunk.size;
  return chunk.size < CHUNK_BYTES;
}

uint64_t tc_take_hex_word(tc_str *words) {
  tc_str word = tc_str_split(words, ' ');
  uint64_t value = 0;
  for (size_t at = 0; at < word.size; at++) value = value << 4 | tc_hex_value(word.data[at]);
  return value;
}

// A function is "FUNC [m] ADDRESS SIZE PARAMETER_SIZE NAME", or "PUBLIC" and the same without its size.
static bool scan_breakpad(tc_table_search *search) {
  tc_str line;
  for (size_t bytes = 0; bytes < CHUNK_BYTES; bytes += line.size + 1) {
    tc_line_state state = tc_host_file_line(search->file, &line);
    if (state != TC_LINE_READY) return state == TC_LINE_ENDED;
    tc_str words = line;
    bool has_size = tc_take_prefix(&words, TC_STR("FUNC "));
    if (!has_size && !tc_take_prefix(&words, TC_STR("PUBLIC "))) continue;
    tc_take_prefix(&words, TC_STR("m "));
    function symbol = {tc_take_hex_word(&words), UINT64_MAX};
    if (has_size) symbol.end = symbol.start + tc_take_hex_word(&words);
    tc_take_hex_word(&words);
    tc_lookup *taker = offer(search, symbol);
    if (taker) taker->name = tc_catalog_intern(search->symbols->catalog, words);
  }
  return false;
}

// Each function has been offered to its first address only. The later ones get it here.
static void spread_functions(tc_table_search *search) {
  tc_lookup outer = {0};
  for (uint32_t index = 0; index < search->count; index++) {
    tc_lookup *lookup = &search->lookups[index];
    const tc_lookup *previous = index && lookup[-1].end > lookup->address ? &lookup[-1] : &outer;
    if (!lookup->end && previous->end > lookup->address) {
      *lookup = (tc_lookup){lookup->rel_pc, lookup->address, previous->start, previous->end, previous->name};
    }
    if (lookup->end > outer.end && lookup->end != UINT64_MAX) outer = *lookup;
  }
}

static tc_str read_name(tc_table_search *search, uint32_t name) {
  const tc_binary *binary = search->binary;
  if (binary->format == TC_BINARY_BREAKPAD) return tc_catalog_string(search->symbols->catalog, name);
  uint64_t left = binary->symbol_names.size - TC_MIN(name, binary->symbol_names.size);
  size_t size = (size_t)TC_MIN(left, MAX_NAME_BYTES);
  tc_str text = tc_host_file_read(search->file, binary->symbol_names.offset + name, size,
                                  (size_t)TC_MIN(left - size, NAMES_AHEAD_BYTES));
  // Names are read in their order in the file, so what lies before is done with.
  if (search->file->is_asking) tc_host_file_forget(search->file);
  if (binary->format == TC_BINARY_MACH_O) tc_take_prefix(&text, TC_STR("_"));
  return tc_str_split(&text, 0);
}

static void name_some(tc_table_search *search) {
  tc_buf scratch = tc_buf_make(search->symbols->catalog->ctx);
  for (uint32_t count = 0; count < NAMES_PER_STEP && search->named < search->count; count++, search->named++) {
    const tc_lookup *lookup = &search->lookups[search->named];
    if (!lookup->end) continue;
    tc_str name = read_name(search, lookup->name);
    if (search->file->is_asking) break;
    tc_symbol_lines_push(search->symbols, tc_demangle(&scratch, name), TC_STR(""), 0);
    tc_symbol_lines_end_address(search->symbols, search->module, lookup->rel_pc);
  }
  tc_buf_free(&scratch);
}

tc_step tc_table_search_step(tc_table_search *search) {
  if (!search->is_sorted) {
    qsort(search->lookups, search->count, sizeof(tc_lookup), compare_addresses);
    search->is_sorted = true;
  } else if (search->has_scanned) {
    name_some(search);
  } else if (search->binary->format == TC_BINARY_BREAKPAD ? scan_breakpad(search) : scan_binary(search)) {
    spread_functions(search);
    qsort(search->lookups, search->count, sizeof(tc_lookup), compare_names);
    search->has_scanned = true;
  }
  if (search->file->is_asking) return TC_STEP_ASK;
  return search->named == search->count ? TC_STEP_DONE : TC_STEP_BUSY;
}
