INCLUDE PERFETTO MODULE android.process_metadata;

-- The spans in which a process keeps its memory, in bytes, and its OOM score. What has had no reading yet is NULL, and
-- counts as 0 in the sums.
CREATE PERFETTO TABLE memory_oom_score_with_rss_and_swap_per_process AS
WITH
  readings AS (
    SELECT upid, ts, value, lag(value) OVER (PARTITION BY track_id ORDER BY counter.id) AS previous
    FROM counter
    JOIN process_counter_track ON process_counter_track.id = track_id
    WHERE name IN ('oom_score_adj', 'mem.rss.anon', 'mem.rss.file', 'mem.rss.shmem', 'mem.swap')
  ),
  changes AS MATERIALIZED (
    SELECT
      upid, ts,
      _process_counter_at(upid, 'oom_score_adj', ts) AS score,
      _process_counter_at(upid, 'mem.rss.anon', ts) AS anon_rss,
      _process_counter_at(upid, 'mem.rss.file', ts) AS file_rss,
      _process_counter_at(upid, 'mem.rss.shmem', ts) AS shmem_rss,
      _process_counter_at(upid, 'mem.swap', ts) AS swap
    FROM (SELECT DISTINCT upid, ts FROM readings WHERE value IS NOT previous)
  ),
  totals AS (
    SELECT *, ifnull(anon_rss, 0) + ifnull(file_rss, 0) + ifnull(shmem_rss, 0) AS rss FROM changes
  )
SELECT
  ts, lead(ts, 1, max(ts, ifnull(end_ts, trace_end()))) OVER (PARTITION BY upid ORDER BY ts) - ts AS dur,
  score, upid, name AS process_name, pid, anon_rss, file_rss, shmem_rss, rss, swap,
  ifnull(anon_rss, 0) + ifnull(swap, 0) AS anon_rss_and_swap, rss + ifnull(swap, 0) AS rss_and_swap
FROM totals
JOIN process USING (upid);
