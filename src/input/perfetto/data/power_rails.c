// The energy that each power rail has used. A session describes its rails once, and then goes by their indexes.
#include "base/numbers.h"
#include "base/words.h"
#include "input/perfetto/data/data.h"

// What queries written for Perfetto call the rails of Pixel phones.
static const struct {
  const char *name, *rails;
} KNOWN_RAILS[] = {
    {"aoc.logic", "S9S_VDD_AOC"},
    {"aoc.memory", "L2S_VDD_AOC_RET"},
    {"cpu.big", "S2M_VDD_CPUCL2"},
    {"cpu.little", "S4M_VDD_CPUCL0"},
    {"cpu.mid", "S3M_VDD_CPUCL1"},
    {"ddr.a", "S5S_VDDQ_MEM"},
    {"ddr.b", "S10S_VDD2L"},
    {"ddr.c", "S4S_VDD2H_MEM"},
    {"display", "VSYS_PWR_DISPLAY PPVAR_VSYS_PWR_DISP"},
    {"gps", "L9S_GNSS_CORE"},
    {"gpu", "S2S_VDD_G3D"},
    {"memory.interface", "S1M_VDD_MIF"},
    {"modem", "VSYS_PWR_MODEM"},
    {"radio.frontend", "VSYS_PWR_RFFE"},
    {"system.fabric", "S5M_VDD_INT"},
    {"tpu", "S7M_VDD_TPU S10M_VDD_TPU"},
    {"wifi.bt", "VSYS_PWR_WLAN_BT"},
};

// It keeps this name if a ring buffer has overwritten its description.
static uint32_t track_of(tc_trace *trace, uint64_t session, uint64_t index) {
  static const tc_track_pattern RAIL = {"power.rail%_uws", "power_rails", "uWs"};
  uint8_t room[TC_NUMBER_ROOM];
  return tc_pattern_track(trace, &RAIL, tc_number_label(room, (int64_t)index), (uint32_t)(session ^ session >> 32));
}

static void describe(tc_trace *trace, uint64_t session, tc_str descriptor) {
  TC_READ_FLAT(fields, descriptor, PB_PowerRails_RailDescriptor_subsys_name);
  uint32_t track = track_of(trace, session, fields[PB_PowerRails_RailDescriptor_index].value);
  if (track == TC_NONE) return;
  tc_str rail = fields[PB_PowerRails_RailDescriptor_rail_name].bytes;
  tc_rename_track(trace, track, "power.%_uws", rail);
  for (size_t index = 0; index < TC_COUNT_OF(KNOWN_RAILS); index++) {
    if (tc_is_among(rail, KNOWN_RAILS[index].rails))
      tc_rename_track(trace, track, "power.rails.%", tc_str_of(KNOWN_RAILS[index].name));
  }
  trace->tracks.items[track].description =
      tc_trace_intern(trace, fields[PB_PowerRails_RailDescriptor_subsys_name].bytes);
}

static void keep_energy(const tc_payload_context *at, uint64_t session, tc_str energy) {
  TC_READ_FLAT(fields, energy, PB_PowerRails_EnergyData_energy);
  const tc_field *milliseconds = &fields[PB_PowerRails_EnergyData_timestamp_ms];
  tc_time time = at->time;
  if (milliseconds->number) {
    uint32_t boot = tc_clocks_find(at->clocks, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME, 0);
    if (!boot) return;
    time = tc_clocks_convert(at->clocks, boot, tc_wrapping_mul((int64_t)milliseconds->value, 1000000));
  }
  tc_keep_sample(at, time, track_of(at->trace, session, fields[PB_PowerRails_EnergyData_index].value),
                 (double)fields[PB_PowerRails_EnergyData_energy].value);
}

void tc_decode_power_rails(const tc_payload_context *at) {
  uint64_t session = tc_find_field(at->payload->bytes, PB_PowerRails_session_uuid).value;
  TC_EACH_FIELD(field, at->payload->bytes) {
    if (field.number == PB_PowerRails_rail_descriptor) describe(at->trace, session, field.bytes);
    if (field.number == PB_PowerRails_energy_data) keep_energy(at, session, field.bytes);
  }
}
