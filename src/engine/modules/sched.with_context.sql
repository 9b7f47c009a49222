-- Each run on a CPU, with its thread and process.
CREATE PERFETTO VIEW sched_with_thread_process AS
SELECT
  sched.id, ts, dur, utid, thread.name AS thread_name, upid, process.name AS process_name, cpu, end_state, priority
FROM sched
JOIN thread USING (utid)
LEFT JOIN process USING (upid);
