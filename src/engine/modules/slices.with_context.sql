-- The slices of threads, with their thread and process.
CREATE PERFETTO VIEW thread_slice AS
SELECT
  slice.id, slice.ts, slice.dur, slice.category, slice.name, slice.track_id, thread_track.name AS track_name,
  thread.name AS thread_name, thread.utid, thread.tid, thread.is_main_thread,
  process.name AS process_name, process.upid, process.pid,
  slice.depth, slice.parent_id, slice.arg_set_id, slice.thread_ts, slice.thread_dur
FROM slice
JOIN thread_track ON thread_track.id = slice.track_id
JOIN thread ON thread.utid = thread_track.utid
LEFT JOIN process ON process.upid = thread.upid;

-- The slices that belong to a process and to none of its threads.
CREATE PERFETTO VIEW process_slice AS
SELECT
  slice.id, slice.ts, slice.dur, slice.category, slice.name, slice.track_id, process_track.name AS track_name,
  process.name AS process_name, process.upid, process.pid,
  slice.depth, slice.parent_id, slice.arg_set_id, slice.thread_ts, slice.thread_dur
FROM slice
JOIN process_track ON process_track.id = slice.track_id
JOIN process ON process.upid = process_track.upid;

-- Both. The columns of the thread are NULL for a slice of a process.
CREATE PERFETTO VIEW thread_or_process_slice AS
SELECT
  id, ts, dur, category, name, track_id, track_name, thread_name, utid, tid, process_name, upid, pid,
  depth, parent_id, arg_set_id
FROM thread_slice
UNION ALL
SELECT
  id, ts, dur, category, name, track_id, track_name, NULL, NULL, NULL, process_name, upid, pid,
  depth, parent_id, arg_set_id
FROM process_slice;
