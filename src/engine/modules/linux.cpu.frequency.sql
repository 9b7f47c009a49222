-- The spans in which a CPU keeps one frequency, in kHz. The last of each CPU lasts until the trace ends.
CREATE PERFETTO TABLE cpu_frequency_counters AS
WITH readings AS (
  SELECT counter.id, track_id, ts, value, cpu, lag(value) OVER (PARTITION BY track_id ORDER BY counter.id) AS previous
  FROM counter
  JOIN cpu_counter_track ON cpu_counter_track.id = track_id
  WHERE name = 'cpufreq'
)
SELECT
  id, track_id, ts, lead(ts, 1, trace_end()) OVER (PARTITION BY track_id ORDER BY id) - ts AS dur,
  cast_int!(value) AS freq, cpu
FROM readings
WHERE value IS NOT previous;
