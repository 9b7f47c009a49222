// Compiled for size.
#include "input/perfetto/unconverted.h"

#include "fields.h"
#include "input/perfetto/kinds.h"

static const tc_anomaly NOT_CONVERTED = {"not_converted", "packets of kinds that this output cannot hold", TC_CAVEAT};

void tc_unconverted_add(tc_unconverted *tally, uint32_t number) {
  const tc_packet_kind *kind = tc_packet_kind_of(number);
  if (!tally->output || kind->reason || kind->outputs & tally->output) return;
  // A systrace counts these together with the events of JSON input, which are the same to its user.
  if (number == PB_TracePacket_track_event && tally->output == TC_OUTPUT_SYSTRACE) return;
  if (tally->output == TC_OUTPUT_PPROF && kind->name && !kind->has_stacks) return;
  tally->total++;
  uint32_t index = 0;
  while (index < tally->kind_count && tally->kinds[index].number != number) index++;
  if (index == TC_MAX_NAMED_KINDS) return;
  if (index == tally->kind_count) tally->kinds[tally->kind_count++].number = number;
  tally->kinds[index].count++;
}

void tc_put_kind_name(tc_buf *out, uint32_t number) {
  const char *name = tc_packet_kind_of(number)->name;
  tc_buf_put(out, tc_str_of(name ? name : "field "));
  if (!name) tc_buf_put_uint(out, number);
}

static void put_count(tc_buf *list, uint64_t count) {
  if (list->size) TC_BUF_PUT(list, ", ");
  tc_buf_put_uint(list, count);
  tc_buf_put_byte(list, ' ');
}

void tc_unconverted_report(tc_unconverted *tally, tc_ctx *ctx) {
  if (!tally->total) return;
  tc_buf list = tc_buf_make(ctx);
  uint64_t unnamed = tally->total;
  // The most frequent comes first.
  for (uint32_t named = 0; named < tally->kind_count; named++) {
    uint32_t most = 0;
    for (uint32_t index = 1; index < tally->kind_count; index++) {
      if (tally->kinds[index].count > tally->kinds[most].count) most = index;
    }
    put_count(&list, tally->kinds[most].count);
    tc_put_kind_name(&list, tally->kinds[most].number);
    unnamed -= tally->kinds[most].count;
    tally->kinds[most].count = 0;
  }
  if (unnamed) {
    put_count(&list, unnamed);
    TC_BUF_PUT(&list, "of other kinds");
  }
  tc_tell(ctx, &NOT_CONVERTED, "Not converted: %s", tc_buf_c_string(&list));
  tc_count_as_told(ctx, &NOT_CONVERTED, tally->total - 1);
  tc_buf_free(&list);
}
