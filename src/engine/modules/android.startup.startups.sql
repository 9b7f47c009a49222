-- The launches of activities, from the slices that system_server writes with the atrace category `am`.

-- From Android 13 on, the slice "launchingActivity#7" spans a launch, and when that succeeds an instant names its app:
-- "launchingActivity#7:completed-cold:com.example", at first without the type.
CREATE PERFETTO TABLE _completed_launches AS
WITH endings AS (
  SELECT
    substr(name, 1, instr(name, ':') - 1) AS span_name,
    substr(name, instr(name, ':') + length(':completed')) AS outcome
  FROM slice
  WHERE name GLOB 'launchingActivity#*:completed*:*'
)
SELECT
  span_name,
  substr(outcome, instr(outcome, ':') + 1) AS package,
  nullif(ltrim(substr(outcome, 1, instr(outcome, ':') - 1), '-'), '') AS startup_type
FROM endings
GROUP BY span_name;

-- Older versions have only "launching: com.example". Where the trace shows its intent, the launch starts with that.
CREATE PERFETTO TABLE _launch_intents AS
SELECT ts FROM slice WHERE name = 'MetricsLogger:launchObserverNotifyIntentStarted';
CREATE PERFETTO INDEX _launch_intents_by_time ON _launch_intents(ts);

CREATE PERFETTO TABLE _launches AS
WITH older AS (
  SELECT
    ts, dur, substr(name, length('launching: ') + 1) AS package,
    lag(ts, 1, trace_start() - 1) OVER (ORDER BY ts) AS previous_ts
  FROM process_slice
  WHERE name GLOB 'launching: *' AND dur > 0 AND NOT EXISTS (SELECT 1 FROM slice WHERE name GLOB 'launchingActivity#*')
)
SELECT
  cast_int!(substr(name, length('launchingActivity#') + 1)) AS startup_id, ts, ts + dur AS ts_end, package, startup_type
FROM slice
JOIN _completed_launches ON span_name = name
WHERE dur > 0
UNION ALL
SELECT
  row_number() OVER (ORDER BY ts) - 1,
  coalesce((SELECT max(ts) FROM _launch_intents WHERE ts > previous_ts AND ts <= older.ts), ts),
  ts + dur,
  package,
  NULL
FROM older;

-- The steps of a launch on an app's main thread.
CREATE PERFETTO TABLE _launch_steps AS
SELECT ts, name, upid, pid, process_name
FROM thread_slice
WHERE name IN ('bindApplication', 'activityStart', 'activityResume');
CREATE PERFETTO INDEX _launch_steps_by_time ON _launch_steps(ts);

-- The processes that took part in each startup. The type goes by the earliest step that was needed.
CREATE PERFETTO TABLE android_startup_processes AS
SELECT
  startup_id, upid, pid,
  CASE
    WHEN max(name = 'bindApplication') THEN 'cold'
    WHEN max(name = 'activityStart') THEN 'warm'
    ELSE 'hot'
  END AS startup_type
FROM _launches
CROSS JOIN _launch_steps AS step ON step.ts BETWEEN _launches.ts AND ts_end
-- The kernel knows only the last 15 characters of a process's name.
WHERE process_name IN (package, substr(package, -15)) OR process_name GLOB package || ':*'
GROUP BY startup_id, upid;

CREATE PERFETTO VIEW android_startups AS
SELECT startup_id, ts, ts_end, ts_end - ts AS dur, package, startup_type FROM _launches;

-- All threads of those processes.
CREATE PERFETTO VIEW android_startup_threads AS
SELECT startup_id, ts, dur, upid, pid, utid, tid, thread.name AS thread_name, is_main_thread
FROM android_startups
JOIN android_startup_processes USING (startup_id)
JOIN thread USING (upid);

-- The slices that start on those threads during the startup.
CREATE PERFETTO VIEW android_thread_slices_for_all_startups AS
SELECT
  startup.ts AS startup_ts, startup.ts + startup.dur AS startup_ts_end, startup_id, utid, tid, thread_name,
  is_main_thread, arg_set_id, slice.id AS slice_id, slice.name AS slice_name, slice.ts AS slice_ts, slice.dur AS slice_dur
FROM android_startup_threads AS startup
JOIN thread_track USING (utid)
JOIN slice ON track_id = thread_track.id AND slice.ts BETWEEN startup.ts AND startup.ts + startup.dur;

-- These three take a GLOB pattern for the slice's name.
CREATE PERFETTO FUNCTION android_slices_for_startup_and_slice_name(startup_id LONG, slice_name STRING)
RETURNS TABLE(slice_id, slice_name, slice_ts, slice_dur, thread_name, tid, arg_set_id) AS
SELECT slice_id, slice_name, slice_ts, slice_dur, thread_name, tid, arg_set_id
FROM android_thread_slices_for_all_startups
WHERE startup_id = $startup_id AND slice_name GLOB $slice_name;

CREATE PERFETTO FUNCTION android_sum_dur_for_startup_and_slice(startup_id LONG, slice_name STRING) RETURNS LONG AS
SELECT sum(slice_dur) FROM android_slices_for_startup_and_slice_name($startup_id, $slice_name);

CREATE PERFETTO FUNCTION android_sum_dur_on_main_thread_for_startup_and_slice(startup_id LONG, slice_name STRING)
RETURNS LONG AS
SELECT sum(slice_dur)
FROM android_thread_slices_for_all_startups
WHERE startup_id = $startup_id AND slice_name GLOB $slice_name AND is_main_thread;
