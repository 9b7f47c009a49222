#include "profile/reader.h"

// Of the time that a heap graph takes to read and to search.
static const double SHARE_OF_SEARCHING = 0.4;

tc_profile_reader *tc_profile_reader_create(tc_env *env, const tc_profile_filter *filter) {
  tc_ctx *ctx = env->ctx;
  tc_profile_reader *reader = TC_NEW(ctx, tc_profile_reader);
  tc_profiles *profiles = tc_profiles_create(ctx, tc_sequences_create(ctx, TC_PROFILE_TABLES), filter);
  if (!reader || !profiles) return NULL;
  *reader = (tc_profile_reader){.env = env,
                                .packets = tc_packets_create(ctx, env->input),
                                .profiles = profiles,
                                .symbols.catalog = &profiles->catalog,
                                .deobfuscation = tc_deobfuscation_create(&profiles->catalog)};
  return reader;
}

static void resolve_frames(tc_profile_reader *reader, const tc_sequence *sequence, tc_str interned_data) {
  TC_EACH_FIELD(entry, interned_data) {
    if (entry.number != PB_InternedData_frames) continue;
    tc_stacks_resolve_frame(&reader->profiles->stacks, sequence, tc_find_field(entry.bytes, PB_Frame_iid).value);
  }
}

static void read_packet(tc_profile_reader *reader, const tc_packet *packet) {
  tc_time time;
  const tc_sequence *sequence = tc_sequences_enter(reader->profiles->sequences, packet, &time);
  if (!sequence) return;
  tc_profiles_add(reader->profiles, sequence, packet, time);
  if (!reader->profiles->catalog.filter) return;
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    tc_str bytes = packet->payloads[index].bytes;
    reader->payload_bytes += bytes.size;
    switch (packet->payloads[index].number) {
      case PB_TracePacket_module_symbols: tc_symbol_lines_add_packet(&reader->symbols, bytes); break;
      case PB_TracePacket_deobfuscation_mapping: tc_deobfuscation_add_packet(reader->deobfuscation, bytes); break;
      case PB_TracePacket_interned_data:
        if (reader->wants_every_frame) resolve_frames(reader, sequence, bytes);
        break;
    }
  }
}

static tc_step read_some(tc_profile_reader *reader) {
  while (!reader->has_input_ended) {
    tc_step step = tc_profiles_work(reader->profiles);
    if (step != TC_STEP_DONE) return step;
    tc_packet packet;
    switch (tc_packets_next(reader->packets, &packet)) {
      case TC_PACKETS_PACKET: read_packet(reader, &packet); break;
      case TC_PACKETS_COMPRESSED: break;
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: reader->has_input_ended = true; break;
    }
  }
  return tc_profiles_finish(reader->profiles);
}

tc_step tc_profile_reader_step(tc_profile_reader *reader) {
  tc_step step = read_some(reader);
  double unsearched = tc_java_heaps_unsearched_bytes(reader->profiles->java_heaps);
  reader->env->reading_backlog = unsearched > 0 ? SHARE_OF_SEARCHING * unsearched / (double)reader->payload_bytes : 0;
  return step;
}
