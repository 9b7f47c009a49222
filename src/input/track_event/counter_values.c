#include "input/track_event/counter_values.h"

#include "input/records.h"

static uint64_t add_to_sum(tc_counter_values *values, const tc_sequence *sequence, uint32_t track, bool is_double,
                           uint64_t bits) {
  tc_ctx *ctx = values->trace->ctx;
  uint32_t index = values->latest;
  const tc_running_sum *sums = values->sums.items;
  if (!index || sums[index - 1].sequence != sequence->index || sums[index - 1].track != track) {
    index = tc_map_get(&values->sum_by_track, sequence->index, track);
  }
  if (!index) {
    if (!TC_VEC_PUSH(ctx, &values->sums, (tc_running_sum){sequence->index, track})) return 0;
    index = values->sums.count;
    tc_map_set(ctx, &values->sum_by_track, sequence->index, track, index);
  }
  values->latest = index;
  tc_running_sum *sum = &values->sums.items[index - 1];
  if (sum->breaks != sequence->breaks) *sum = (tc_running_sum){sequence->index, track, sequence->breaks};
  sum->real += is_double ? tc_double_from_bits(bits) : (double)(int64_t)bits;
  if (!is_double) return sum->integer += bits;
  memcpy(&bits, &sum->real, sizeof bits);
  return bits;
}

static uint8_t *encode_value(uint8_t *at, bool is_double, uint64_t bits) {
  return is_double ? (uint8_t *)memcpy(at, &bits, sizeof bits) + sizeof bits : tc_encode_varint(at, bits);
}

void tc_counter_values_add(tc_counter_values *values, const tc_sequence *sequence, uint32_t track, uint32_t flags,
                           uint64_t bits) {
  const tc_track *known = &values->trace->tracks.items[track];
  bool is_double = flags & TC_VALUE_IS_DOUBLE;
  if (!known->is_described) flags |= TC_VALUE_HAS_SUM;
  uint64_t sum =
      !known->is_described || known->is_incremental ? add_to_sum(values, sequence, track, is_double, bits) : 0;
  uint8_t *at = tc_buf_reserve(&values->stored, (size_t)3 * TC_MAX_VARINT_BYTES);
  if (!at) return;
  at = tc_encode_varint(at, (uint64_t)track << TC_VALUE_FLAG_BITS | flags);
  at = encode_value(at, is_double, known->is_incremental ? sum : bits);
  tc_buf_commit(&values->stored, flags & TC_VALUE_HAS_SUM ? encode_value(at, is_double, sum) : at);
}
