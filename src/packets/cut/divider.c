#include "packets/cut/divider.h"

enum { BYTES_PER_STEP = 1 << 20, COST_OF_A_PACKET_BYTES = 64, SEQUENCES_PER_STEP = 1 << 10 };
// Whole entries are stored in records of about this size.
enum { TABLE_RECORD_BYTES = 256 << 10 };

tc_divider *tc_divider_create(tc_outline *outline, bool has_many_pieces) {
  tc_ctx *ctx = outline->ctx;
  tc_divider *self = TC_NEW(ctx, tc_divider);
  if (!self) return NULL;
  self->ctx = self->generations.ctx = self->scheduler.ctx = ctx;
  self->outline = outline;
  self->selection = &outline->selection;
  self->is_filtered = self->selection->processes || self->selection->categories || self->selection->excluded_categories;
  self->has_many_pieces = has_many_pieces;
  self->items = tc_store_create(outline->trace->spool);
  self->constants = tc_store_create(outline->trace->spool);
  self->held = (tc_held_items){ctx, &self->generations};
  self->lowest_cpu = TC_MAX_CPUS;
  self->sequences = tc_sequences_create(ctx, TC_TABLE(event_names) | TC_TABLE(event_categories));
  self->envelope = self->payload = self->part = tc_buf_make(ctx);
  if (tc_failed(ctx)) return NULL;
  // These clocks know the snapshots of the whole trace, so no time has to wait for one.
  self->sequences->clocks = outline->clocks;
  tc_store_rewind(outline->packets);
  return self;
}

int64_t tc_divider_time(tc_divider *self, uint32_t clock_id, int64_t ns) {
  tc_clocks *clocks = self->outline->clocks;
  uint32_t clock = tc_clocks_find(clocks, clock_id, self->sequence->id);
  tc_time time = clock ? tc_clocks_convert(clocks, clock, ns) : tc_known_time(-1);
  return time.state == TC_TIME_KNOWN ? time.ns : -1;
}

// ---- Sequences

void tc_divider_renew_context(tc_divider *self) {
  tc_divided_sequence *state = self->state;
  tc_str defaults = self->sequence->defaults;
  state->seen_revision = self->sequence->revision;
  state->event_defaults = tc_find_field(defaults, PB_TracePacketDefaults_track_event_defaults).bytes;
  state->default_uuid = tc_find_field(state->event_defaults, PB_TrackEventDefaults_track_uuid).value;
  tc_buf *context = &self->part;
  context->size = 0;
  if (defaults.size) {
    // Every time is written in the trace's clock.
    tc_nested nested = tc_put_open(context, PB_TracePacket_trace_packet_defaults);
    tc_put_fields_except(context, defaults, TC_FIELD_BIT(PB_TracePacketDefaults_timestamp_clock_id));
    tc_put_close(context, nested);
  }
  tc_buf_put(context, tc_pool_get(&self->contexts, state->thread_descriptor));
  state->context = tc_pool_add(self->ctx, &self->contexts, tc_buf_view(context));
}

static void end_generation(tc_divider *self, tc_divided_sequence *state) {
  if (state->generation) {
    const tc_generation *generation = tc_generations_get(&self->generations, state->generation);
    tc_item item = {generation->first_ns - 1, TC_ITEM_TABLES, .generation = state->generation};
    tc_cursor cursor = tc_cursor_over(tc_buf_view(&state->interned_data));
    const uint8_t *start = cursor.at;
    for (tc_field entry; tc_cursor_next_cold(&cursor, &entry);) {
      item.bytes = tc_str_between(start, cursor.at);
      if (item.bytes.size < TABLE_RECORD_BYTES && !tc_cursor_is_done(&cursor)) continue;
      tc_item_store(self->items, &item);
      start = cursor.at;
    }
    tc_item_store(self->items, &(tc_item){generation->last_ns, TC_ITEM_TABLES_END, .generation = state->generation});
  }
  state->generation = 0;
  state->interned_data.size = 0;
}

void tc_divider_use_tables(tc_divider *self, tc_item *item) {
  tc_divided_sequence *state = self->state;
  if (!self->sequence->is_valid) return;
  if (!state->generation) state->generation = tc_generations_add(&self->generations, self->sequence->id);
  if (!state->generation) return;
  item->generation = state->generation;
  tc_generation *generation = tc_generations_get(&self->generations, item->generation);
  generation->first_ns = TC_MIN(generation->first_ns, item->ts_ns);
  generation->last_ns = TC_MAX(generation->last_ns, item->ts_ns);
}

// ---- Items

// Keeps the small fields that say who wrote the packet, and any that we do not know.
static void fill_envelope(tc_divider *self, tc_item *item) {
  const uint64_t rewritten = TC_FIELD_BIT(PB_TracePacket_timestamp) | TC_FIELD_BIT(PB_TracePacket_timestamp_clock_id) |
                             TC_FIELD_BIT(PB_TracePacket_sequence_flags) |
                             TC_FIELD_BIT(PB_TracePacket_incremental_state_cleared) |
                             TC_FIELD_BIT(PB_TracePacket_previous_packet_dropped);
  self->envelope.size = 0;
  tc_cursor cursor = tc_cursor_over(self->packet->bytes);
  tc_field field;
  for (const uint8_t *start = cursor.at; tc_cursor_next(&cursor, &field); start = cursor.at) {
    if (field.type == TC_WIRE_BYTES || field.number == PB_TracePacket_first_packet_on_sequence) continue;
    if (field.number < 64 && (rewritten & TC_FIELD_BIT(field.number))) continue;
    tc_buf_put(&self->envelope, tc_str_between(start, cursor.at));
  }
  item->envelope = tc_buf_view(&self->envelope);
  item->origin = self->sequence->id;
}

static void tie_to_sequence(tc_divider *self, tc_item *item) {
  tc_divider_use_tables(self, item);
  item->context = self->state->context;
  if (self->packet->needs_state) item->flags |= TC_ITEM_NEEDS_STATE;
}

bool tc_divider_wants(const tc_divider *self, const tc_item *item) {
  const tc_selection *selection = self->selection;
  if (item->ts_ns < 0 || item->ts_ns > selection->to_ns) return false;
  bool pairs = item->role != TC_ROLE_NONE && item->role != TC_ROLE_VALUE && item->role != TC_ROLE_LASTING;
  if (pairs || (item->flags & (TC_ITEM_SENDS | TC_ITEM_HAS_FLOWS))) return true;
  if (item->flags & TC_ITEM_IS_UNSELECTED) return false;
  if (item->ts_ns >= selection->from_ns) return !(item->flags & TC_ITEM_IS_ONLY_STATE) || self->has_many_pieces;
  return item->role == TC_ROLE_VALUE || (item->role == TC_ROLE_LASTING && (int64_t)item->key >= selection->from_ns);
}

void tc_divider_add(tc_divider *self, tc_item *item) {
  if (!tc_divider_wants(self, item)) return;
  bool is_early = item->ts_ns < self->selection->from_ns;
  // Such an end is never written, so only its key matters.
  if (is_early && item->role == TC_ROLE_END && !(item->flags & (TC_ITEM_SENDS | TC_ITEM_HAS_FLOWS))) {
    item->bytes.size = 0;
  } else if (item->form == TC_ITEM_PAYLOAD) {
    fill_envelope(self, item);
    if (!(item->flags & TC_ITEM_IS_ASIDE)) tie_to_sequence(self, item);
  }
  if (is_early && item->role == TC_ROLE_VALUE && !(item->flags & TC_ITEM_HAS_FLOWS)) {
    tc_held_items_set(&self->held, item);
  } else {
    tc_item_store(self->items, item);
  }
}

void tc_divider_add_constant(tc_divider *self, tc_item *item, int64_t rank) {
  fill_envelope(self, item);
  // The store orders by `ts_ns`, so the time travels as the key.
  item->role = TC_ROLE_VALUE;
  item->key = (uint64_t)TC_MAX(item->ts_ns, 0);
  if (!self->packet->has_timestamp) item->flags |= TC_ITEM_HAS_NO_TIME;
  if (item->flags & TC_ITEM_IS_ASIDE) {
    uint64_t hash = tc_str_hash(item->bytes, tc_divider_key(self, item->kind, item->origin));
    if (tc_map_get(&self->seen_constants, hash, 0) || !tc_map_set(self->ctx, &self->seen_constants, hash, 0, true))
      return;
  } else {
    // What we do not know may use its sequence's tables, which must then last from before all items to the end.
    item->ts_ns = -1;
    tie_to_sequence(self, item);
    if (item->generation) tc_generations_hold(&self->generations, item->generation);
  }
  item->ts_ns = rank;
  tc_item_store(self->constants, item);
}

// ---- Packets

static bool enter_sequence(tc_divider *self, tc_sequence *sequence, const tc_packet *packet) {
  if (!sequence->extra) sequence->extra = TC_NEW(self->ctx, tc_divided_sequence);
  tc_divided_sequence *state = sequence->extra;
  if (!state) return false;
  state->interned_data.ctx = state->waiting.ctx = self->ctx;
  self->packet = packet;
  self->sequence = sequence;
  self->state = state;
  if (state->seen_generation != sequence->generation) end_generation(self, state);
  state->seen_generation = sequence->generation;
  if (state->seen_revision != sequence->revision) tc_divider_renew_context(self);
  return true;
}

static void divide_packet(tc_divider *self, tc_str bytes) {
  tc_packet packet;
  tc_time time;
  // The outline has counted what is wrong with the packet.
  self->ctx->is_muted = true;
  tc_sequence *sequence =
      tc_packet_parse(self->ctx, bytes, &packet) ? tc_sequences_enter(self->sequences, &packet, &time) : NULL;
  self->ctx->is_muted = false;
  if (!sequence || !enter_sequence(self, sequence, &packet)) return;
  int64_t ts_ns = time.state == TC_TIME_KNOWN ? time.ns : -1;
  for (const tc_payload *payload = packet.payloads; payload < packet.payloads + packet.payload_count; payload++) {
    switch (payload->number) {
      case PB_TracePacket_interned_data:
        if (self->sequence->is_valid) tc_put_fields_except(&self->state->interned_data, payload->bytes, 0);
        break;
      case PB_TracePacket_track_event: tc_divide_track_event(self, payload->bytes, ts_ns); break;
      case PB_TracePacket_track_descriptor:
      case PB_TracePacket_thread_descriptor: tc_divide_thread_descriptor(self, payload); break;
      case PB_TracePacket_streaming_profile_packet: tc_divide_stack_samples(self, payload->bytes); break;
      case PB_TracePacket_ftrace_events: tc_divide_bundle(self, payload->bytes); break;
      default: tc_divide_payload(self, payload, ts_ns);
    }
  }
}

// Returns whether there are more.
static bool end_some_sequences(tc_divider *self) {
  for (int count = 0; count < SEQUENCES_PER_STEP && self->ended_sequences < self->sequences->all.count; count++) {
    tc_divided_sequence *state = self->sequences->all.items[self->ended_sequences++]->extra;
    if (!state) continue;
    end_generation(self, state);
    tc_buf_free(&state->interned_data);
  }
  return self->ended_sequences < self->sequences->all.count;
}

bool tc_divider_step(tc_divider *self) {
  tc_store *packets = self->outline->packets;
  for (size_t work = 0; packets->count;) {
    if (work > BYTES_PER_STEP || tc_spool_is_full(packets->spool) || tc_failed(self->ctx)) return true;
    tc_record record;
    if (!tc_store_next(packets, &record)) {
      tc_store_clear(packets);
      return true;
    }
    divide_packet(self, record.bytes);
    self->divided_packets++;
    work += record.bytes.size + COST_OF_A_PACKET_BYTES;
  }
  return end_some_sequences(self);
}
