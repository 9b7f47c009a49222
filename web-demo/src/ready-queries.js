/** By the names of their buttons. */
export const READY_QUERIES = {
  'Time by slice name': `SELECT name, count(*) AS count, round(sum(dur) / 1e6, 2) AS total_ms, round(max(dur) / 1e6, 2) AS longest_ms
FROM slice WHERE dur > 0
GROUP BY name ORDER BY total_ms DESC LIMIT 20`,
  'Longest slices': `SELECT slice.name, round(dur / 1e6, 2) AS ms,
  round((ts - (SELECT start_ts FROM trace_bounds)) / 1e6, 2) AS at_ms, thread.name AS thread
FROM slice LEFT JOIN thread_track ON track_id = thread_track.id LEFT JOIN thread USING (utid)
ORDER BY dur DESC LIMIT 20`,
  'CPU time by thread': `SELECT thread.name AS thread, round(sum(dur) / 1e6, 2) AS cpu_ms, process.name AS process
FROM sched JOIN thread USING (utid) LEFT JOIN process USING (upid)
WHERE utid != 0 AND dur > 0
GROUP BY utid ORDER BY cpu_ms DESC LIMIT 20`,
  Counters: `SELECT name, count(*) AS samples, min(value) AS lowest, max(value) AS highest
FROM counter JOIN counter_track ON track_id = counter_track.id
GROUP BY name ORDER BY samples DESC LIMIT 20`,
  'List the tables': '.tables',
};
