INCLUDE PERFETTO MODULE linux.cpu.utilization.thread;

CREATE PERFETTO VIEW _finished_thread_slices AS SELECT id, ts, dur, utid FROM thread_slice WHERE dur > 0;
CREATE VIRTUAL TABLE _runs_in_slices
USING SPAN_JOIN(_finished_thread_slices PARTITIONED utid, _runs_with_cycles PARTITIONED utid);

-- The cycles that a thread took during each of its slices. They are NULL if a frequency was unknown.
CREATE PERFETTO TABLE cpu_cycles_per_thread_slice AS
WITH cycles AS (
  SELECT id, iif(count(freq) = count(*), sum(dur * freq / 1000), NULL) AS millicycles FROM _runs_in_slices GROUP BY id
)
SELECT id, name, utid, thread_name, upid, process_name, millicycles, millicycles / 1000000000 AS megacycles
FROM thread_slice
LEFT JOIN cycles USING (id);
DROP TABLE _runs_in_slices;
