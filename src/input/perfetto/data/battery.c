// A battery's charge, current and voltage.
#include "input/perfetto/data/data.h"

#define READING(field, form, name)                                         \
  {                                                                        \
    PB_BatteryCounters_##field, form, { "batt.%" name, "battery_counter" } \
  }

static const tc_reading READINGS[] = {
    READING(charge_counter_uah, TC_SIGNED, "charge_uah"),
    READING(capacity_percent, TC_FLOAT, "capacity_pct"),
    READING(current_ua, TC_SIGNED, "current_ua"),
    READING(current_avg_ua, TC_SIGNED, "current.avg_ua"),
    READING(energy_counter_uwh, TC_SIGNED, "energy_uwh"),
    READING(voltage_uv, TC_SIGNED, "voltage_uv"),
    {0},
};

void tc_interpret_battery(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  TC_READ_FLAT(fields, message, PB_BatteryCounters_voltage_uv);
  // Only a device with several batteries names them.
  tc_buf *label = &trackers->scratch;
  label->size = 0;
  tc_buf_put(label, fields[PB_BatteryCounters_name].bytes);
  if (label->size) tc_buf_put_byte(label, '.');
  tc_give_readings(trackers, ts_ns, message, READINGS, tc_buf_view(label), 0);

  // Some laptops give their energy in place of their charge.
  const tc_field *energy = &fields[PB_BatteryCounters_energy_counter_uwh];
  int64_t voltage_uv = (int64_t)fields[PB_BatteryCounters_voltage_uv].value;
  if (fields[PB_BatteryCounters_charge_counter_uah].number || !energy->number || voltage_uv <= 0) return;
  int64_t charge_uah = tc_wrapping_mul((int64_t)energy->value, 1000000) / voltage_uv;
  uint32_t track = tc_pattern_track(trackers->trace, &READINGS[0].track, tc_buf_view(label), 0);
  tc_give_sample(trackers, track, ts_ns, (double)charge_uah);
}
