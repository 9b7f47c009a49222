// Compiled for size.
#include "packets/cut/tracks.h"

#include "base/limits.h"
#include "fields.h"
#include "wire/encode.h"

static const tc_anomaly SURPLUS_DESCRIPTOR = {"cut_surplus_descriptor",
                                              "descriptions of a track past its first 16 different ones, left out"};

enum { MAX_DESCRIPTORS_OF_A_TRACK = 16 };

static void put_without(tc_buf *out, uint32_t number, tc_str message, uint64_t left_out) {
  tc_nested nested = tc_put_open(out, number);
  tc_put_fields_except(out, message, left_out);
  tc_put_close(out, nested);
}

void tc_put_descriptor_without_sums(tc_buf *out, uint32_t number, tc_str descriptor) {
  const uint64_t references = TC_FIELD_BIT(PB_ThreadDescriptor_reference_timestamp_us) |
                              TC_FIELD_BIT(PB_ThreadDescriptor_reference_thread_time_us) |
                              TC_FIELD_BIT(PB_ThreadDescriptor_reference_thread_instruction_count);
  if (number == PB_TracePacket_thread_descriptor) {
    put_without(out, number, descriptor, references);
    return;
  }
  tc_nested nested = tc_put_open(out, number);
  TC_EACH_FIELD(field, descriptor) {
    if (field.number == PB_TrackDescriptor_thread) {
      put_without(out, field.number, field.bytes, references);
    } else if (field.number == PB_TrackDescriptor_counter) {
      put_without(out, field.number, field.bytes, TC_FIELD_BIT(PB_CounterDescriptor_is_incremental));
    } else {
      tc_put_field(out, &field);
    }
  }
  tc_put_close(out, nested);
}

static uint32_t categories_of(tc_tracks *tracks, tc_str counter) {
  tracks->scratch.size = 0;
  TC_EACH_FIELD(field, counter) {
    if (field.number != PB_CounterDescriptor_categories) continue;
    if (tracks->scratch.size) tc_buf_put_byte(&tracks->scratch, ',');
    tc_buf_put(&tracks->scratch, field.bytes);
  }
  return tc_pool_add(tracks->ctx, &tracks->texts, tc_buf_view(&tracks->scratch));
}

// The first descriptor of a uuid fixes what it is.
static tc_described_track read_track(tc_tracks *tracks, tc_str descriptor) {
  tc_field thread = tc_find_field(descriptor, PB_TrackDescriptor_thread);
  tc_field process = tc_find_field(descriptor, PB_TrackDescriptor_process);
  tc_str counter = tc_find_field(descriptor, PB_TrackDescriptor_counter).bytes;
  bool stands_apart = tc_find_field(descriptor, PB_TrackDescriptor_disallow_merging_with_system_tracks).value;
  tc_field pid = thread.number ? tc_find_field(thread.bytes, PB_ThreadDescriptor_pid)
                               : tc_find_field(process.bytes, PB_ProcessDescriptor_pid);
  return (tc_described_track){.parent_uuid = tc_find_field(descriptor, PB_TrackDescriptor_parent_uuid).value,
                              .pid = (int32_t)pid.value,
                              .tid = (int64_t)tc_find_field(thread.bytes, PB_ThreadDescriptor_tid).value,
                              .has_owner = thread.number || process.number,
                              .is_process = process.number && !thread.number,
                              .is_thread = thread.number,
                              .shares_thread_stack = thread.number && !stands_apart,
                              .is_incremental = tc_find_field(counter, PB_CounterDescriptor_is_incremental).value,
                              .is_thread_clock = tc_find_field(counter, PB_CounterDescriptor_type).value,
                              .categories = categories_of(tracks, counter)};
}

void tc_tracks_describe(tc_tracks *tracks, const tc_packet *packet, tc_str descriptor) {
  tc_ctx *ctx = tracks->ctx;
  tracks->scratch.ctx = ctx;
  uint64_t uuid = tc_find_field(descriptor, PB_TrackDescriptor_uuid).value;
  uint32_t number = tc_map_get(&tracks->by_uuid, uuid, 0);
  if (!number) {
    if (!TC_VEC_PUSH(ctx, &tracks->all, read_track(tracks, descriptor))) return;
    number = tracks->all.count;
    tc_map_set(ctx, &tracks->by_uuid, uuid, 0, number);
  }
  tc_described_track *track = &tracks->all.items[number - 1];
  if (track->is_process && !tc_tracks_of_process(tracks, track->pid)) {
    tc_map_set(ctx, &tracks->process_by_pid, (uint64_t)track->pid, 0, number);
  }
  tracks->scratch.size = 0;
  tc_put_descriptor_without_sums(&tracks->scratch, PB_TracePacket_track_descriptor, descriptor);
  // Only these have ids that may be of a pid namespace.
  if (packet->trusted_pid && (track->is_process || track->is_thread)) {
    tc_put_varint_field(&tracks->scratch, PB_TracePacket_trusted_pid, (uint64_t)(int64_t)packet->trusted_pid);
  }
  if (tc_pool_find(ctx, &tracks->descriptors, tc_buf_view(&tracks->scratch))) return;
  if (track->count == MAX_DESCRIPTORS_OF_A_TRACK) {
    tc_count(ctx, &SURPLUS_DESCRIPTOR);
    return;
  }
  uint32_t id = tc_pool_add(ctx, &tracks->descriptors, tc_buf_view(&tracks->scratch));
  if (!id || !TC_VEC_PUSH(ctx, &tracks->later, 0)) return;
  *(track->count++ ? &tracks->later.items[track->last - 1] : &track->first) = id;
  track->last = id;
}

static tc_described_track *look_up(tc_tracks *tracks, const tc_map *map, uint64_t key) {
  uint32_t number = tc_map_get(map, key, 0);
  return number ? &tracks->all.items[number - 1] : NULL;
}

tc_described_track *tc_tracks_of_process(tc_tracks *tracks, int64_t pid) {
  return look_up(tracks, &tracks->process_by_pid, (uint64_t)pid);
}

tc_described_track *tc_tracks_find(tc_tracks *tracks, uint64_t uuid) {
  tc_described_track *track = look_up(tracks, &tracks->by_uuid, uuid);
  if (!track || track->has_owner) return track;
  const tc_described_track *owner = track;
  for (int steps = 0; owner && !owner->has_owner && steps < TC_MAX_TRACK_ANCESTORS; steps++) {
    owner = owner->parent_uuid ? look_up(tracks, &tracks->by_uuid, owner->parent_uuid) : NULL;
  }
  if (owner) {
    track->pid = owner->pid;
    track->tid = owner->tid;
  }
  track->has_owner = true;
  return track;
}
