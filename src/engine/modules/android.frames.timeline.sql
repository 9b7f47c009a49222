-- The frames of apps. From Android 12 on, the slices of one frame have its id in their names.

-- The UI thread's part of each frame.
CREATE PERFETTO TABLE android_frames_choreographer_do_frame AS
SELECT id, cast_int!(substr(name, instr(name, ' ') + 1)) AS frame_id, utid AS ui_thread_utid, upid, ts
FROM thread_slice
WHERE name GLOB 'Choreographer#doFrame [0-9]*';

-- The render thread's part, which comes once for each window.
CREATE PERFETTO TABLE android_frames_draw_frame AS
SELECT id, cast_int!(substr(name, instr(name, ' ') + 1)) AS frame_id, utid AS render_thread_utid, upid
FROM thread_slice
WHERE name GLOB 'DrawFrame [0-9]*' OR name GLOB 'DrawFrames [0-9]*';

-- The two parts together. Without ids, a DrawFrame belongs to its process's latest doFrame, and frames count from 1.
CREATE PERFETTO TABLE _drawn_frames AS
WITH
  unnumbered AS (
    SELECT
      id, name, upid, utid,
      max(id) FILTER (WHERE name != 'DrawFrame') OVER (PARTITION BY upid ORDER BY id) AS do_frame_id
    FROM thread_slice
    WHERE name IN ('Choreographer#doFrame', 'DrawFrame')
  ),
  pairs AS (
    SELECT frame_id, ui.id AS do_frame_id, render.id AS draw_frame_id, render_thread_utid
    FROM android_frames_choreographer_do_frame AS ui
    JOIN android_frames_draw_frame AS render USING (upid, frame_id)
    UNION ALL
    SELECT dense_rank() OVER (ORDER BY do_frame_id), do_frame_id, id, utid
    FROM unnumbered
    WHERE name = 'DrawFrame' AND do_frame_id IS NOT NULL
  )
SELECT
  frame_id, ui.upid, ui.process_name, ui.utid AS ui_thread_utid, render_thread_utid, min(do_frame_id) AS do_frame_id,
  min(draw_frame_id) AS draw_frame_id, count(DISTINCT draw_frame_id) AS draw_frame_count, min(ui.ts) AS ts,
  iif(min(render.dur) < 0, NULL, max(render.ts + render.dur)) AS ts_end
FROM pairs
CROSS JOIN thread_slice AS ui ON ui.id = do_frame_id
CROSS JOIN slice AS render ON render.id = draw_frame_id
GROUP BY ui.upid, frame_id;

-- The slices of a frame timeline, with all layers of a frame as one.
CREATE PERFETTO MACRO _by_frame(timeline TableOrSubquery) RETURNS TableOrSubquery AS (
  SELECT
    upid, surface_frame_token AS frame_id, min(id) AS id, count(*) AS slice_count, min(ts) AS ts,
    iif(min(dur) < 0, NULL, max(ts + dur)) AS ts_end
  FROM $timeline
  GROUP BY upid, surface_frame_token
);

-- Each frame that was drawn. Its times are those of the actual timeline, or without one those from the start of its
-- doFrame to the end of its last DrawFrame. The `dur` of one that never ended is -1.
CREATE PERFETTO TABLE android_frames AS
SELECT
  frame_id,
  ifnull(actual.ts, drawn.ts) AS ts,
  ifnull(iif(actual.id IS NULL, drawn.ts_end - drawn.ts, actual.ts_end - actual.ts), -1) AS dur,
  do_frame_id, draw_frame_id, actual.id AS actual_frame_timeline_id, expected.id AS expected_frame_timeline_id,
  render_thread_utid, ui_thread_utid,
  ifnull(actual.slice_count, 0) AS actual_frame_timeline_count,
  ifnull(expected.slice_count, 0) AS expected_frame_timeline_count,
  draw_frame_count, upid, process_name
FROM _drawn_frames AS drawn
LEFT JOIN _by_frame!(actual_frame_timeline_slice) AS actual USING (upid, frame_id)
LEFT JOIN _by_frame!(expected_frame_timeline_slice) AS expected USING (upid, frame_id)
ORDER BY 2;
CREATE PERFETTO INDEX _frames_by_time ON android_frames(ts);

CREATE PERFETTO FUNCTION android_first_frame_after(ts TIMESTAMP)
RETURNS TABLE(
  frame_id, ts, dur, do_frame_id, draw_frame_id, actual_frame_timeline_id, expected_frame_timeline_id,
  render_thread_utid, ui_thread_utid
) AS
SELECT
  frame_id, ts, dur, do_frame_id, draw_frame_id, actual_frame_timeline_id, expected_frame_timeline_id,
  render_thread_utid, ui_thread_utid
FROM android_frames
WHERE ts > $ts
ORDER BY ts
LIMIT 1;
