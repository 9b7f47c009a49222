INCLUDE PERFETTO MODULE linux.cpu.frequency;

-- The runs of threads, cut wherever their CPU's frequency changes. Before its first reading that is NULL.
CREATE PERFETTO VIEW _finished_runs AS
SELECT ts, dur, cpu, utid FROM sched JOIN thread USING (utid) WHERE tid != 0 AND dur > 0;
CREATE PERFETTO VIEW _frequencies AS SELECT ts, dur, cpu, freq FROM cpu_frequency_counters WHERE dur > 0;
CREATE VIRTUAL TABLE _runs_by_frequency USING SPAN_LEFT_JOIN(_finished_runs PARTITIONED cpu, _frequencies PARTITIONED cpu);

-- A nanosecond at one kHz is a millionth of a cycle.
CREATE PERFETTO TABLE _runs_with_cycles AS
SELECT ts, dur, utid, freq, dur * freq / 1000 AS millicycles FROM _runs_by_frequency;
DROP TABLE _runs_by_frequency;

CREATE PERFETTO MACRO _cycles_per(owner ColumnName) RETURNS TableOrSubquery AS (
  SELECT
    $owner, sum(millicycles) AS millicycles, sum(millicycles) / 1000000000 AS megacycles, sum(dur) AS runtime,
    min(freq) AS min_freq, max(freq) AS max_freq,
    cast_int!(total(dur * 1.0 * freq) / sum(dur) FILTER (WHERE freq IS NOT NULL)) AS avg_freq
  FROM _runs_with_cycles
  JOIN thread USING (utid)
  WHERE $owner IS NOT NULL
  GROUP BY $owner
);

-- How long each thread ran, and how many cycles that took while the frequency was known.
CREATE PERFETTO TABLE cpu_cycles_per_thread AS SELECT * FROM _cycles_per!(utid);
