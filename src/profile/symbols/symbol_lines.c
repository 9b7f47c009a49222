#include "profile/symbols/symbol_lines.h"

#include "fields.h"

static const tc_anomaly SURPLUS_LINE = {"symbol_line_surplus", "inlined functions past 1,024 at one address, left out"};

void tc_symbol_lines_push(tc_symbol_lines *symbols, tc_str name, tc_str file, uint32_t number) {
  tc_catalog *catalog = symbols->catalog;
  if (symbols->pending.count == TC_MAX_SYMBOL_LINES) {
    tc_count(catalog->ctx, &SURPLUS_LINE);
    return;
  }
  tc_line line = {tc_catalog_intern(catalog, name), 0, file.size ? number : 0};
  line.file = tc_catalog_intern(catalog, file);
  TC_VEC_PUSH(catalog->ctx, &symbols->pending, line);
}

void tc_symbol_lines_end_address(tc_symbol_lines *symbols, tc_module module, uint64_t address) {
  tc_catalog *catalog = symbols->catalog;
  uint32_t count = symbols->pending.count;
  symbols->pending.count = 0;
  bool is_named = false;
  for (uint32_t index = 0; index < count; index++) {
    tc_str name = tc_catalog_string(catalog, symbols->pending.items[index].name);
    is_named |= name.size && !tc_str_equals(name, TC_STR("??"));
  }
  tc_line *lines = is_named ? tc_arena_alloc(catalog->ctx, &catalog->arena, count * sizeof *lines) : NULL;
  if (!lines || !TC_VEC_PUSH(catalog->ctx, &symbols->entries, (tc_lines){lines, count})) return;
  memcpy(lines, symbols->pending.items, count * sizeof *lines);
  tc_map_set(catalog->ctx, &symbols->entry_by_address, address, tc_module_key(module), symbols->entries.count);
}

static void read_address(tc_symbol_lines *symbols, tc_module module, tc_str message) {
  uint64_t address = 0;
  TC_EACH_FIELD(field, message) {
    if (field.number == PB_AddressSymbols_address) address = field.value;
    if (field.number != PB_AddressSymbols_lines) continue;
    tc_symbol_lines_push(symbols, tc_find_field(field.bytes, PB_Line_function_name).bytes,
                         tc_find_field(field.bytes, PB_Line_source_file_name).bytes,
                         (uint32_t)tc_find_field(field.bytes, PB_Line_line_number).value);
  }
  tc_symbol_lines_end_address(symbols, module, address);
}

static void read_module(tc_symbol_lines *symbols, tc_str module_symbols) {
  tc_module module;
  module.name = tc_catalog_intern(symbols->catalog, tc_find_field(module_symbols, PB_ModuleSymbols_path).bytes);
  module.build_id = tc_catalog_intern(symbols->catalog, tc_find_field(module_symbols, PB_ModuleSymbols_build_id).bytes);
  TC_EACH_FIELD(field, module_symbols) {
    if (field.number == PB_ModuleSymbols_address_symbols) read_address(symbols, module, field.bytes);
  }
}

void tc_symbol_lines_add_packet(tc_symbol_lines *symbols, const tc_packet *packet) {
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number == PB_TracePacket_module_symbols) read_module(symbols, payload->bytes);
  }
}

tc_lines tc_symbol_lines_find(const tc_symbol_lines *symbols, tc_module module, uint64_t address) {
  uint32_t number = tc_map_get(&symbols->entry_by_address, address, tc_module_key(module));
  return number ? symbols->entries.items[number - 1] : (tc_lines){0};
}
