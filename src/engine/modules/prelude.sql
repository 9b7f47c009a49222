-- What every query can use without an INCLUDE.
INCLUDE PERFETTO MODULE slices.with_context;
INCLUDE PERFETTO MODULE time.conversion;

CREATE PERFETTO VIEW sched_slice AS SELECT * FROM sched;
CREATE PERFETTO VIEW slices AS SELECT *, category AS cat, id AS slice_id FROM slice;
CREATE PERFETTO VIEW instant AS SELECT ts, track_id, name, arg_set_id FROM slice WHERE dur = 0;

CREATE PERFETTO VIEW counters AS
SELECT counter.*, counter_track.name, counter_track.unit
FROM counter
JOIN counter_track ON counter_track.id = counter.track_id;

CREATE PERFETTO FUNCTION trace_start() RETURNS TIMESTAMP AS SELECT start_ts FROM trace_bounds;
CREATE PERFETTO FUNCTION trace_end() RETURNS TIMESTAMP AS SELECT end_ts FROM trace_bounds;
CREATE PERFETTO FUNCTION trace_dur() RETURNS DURATION AS SELECT end_ts - start_ts FROM trace_bounds;

CREATE PERFETTO MACRO cast_int(value Expr) RETURNS Expr AS CAST($value AS INTEGER);
CREATE PERFETTO MACRO cast_double(value Expr) RETURNS Expr AS CAST($value AS REAL);
CREATE PERFETTO MACRO cast_string(value Expr) RETURNS Expr AS CAST($value AS TEXT);

-- Below, CROSS JOIN makes SQLite start from the few rows that have been found, and look the next ones up by their ids.

-- The slices that enclose one, from its parent outward.
CREATE PERFETTO FUNCTION ancestor_slice(start_id JOINID(slice.id))
RETURNS TABLE(id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id, thread_ts, thread_dur) AS
WITH RECURSIVE above(id) AS (
  SELECT parent_id FROM slice WHERE id = $start_id
  UNION ALL
  SELECT slice.parent_id FROM above CROSS JOIN slice USING (id)
)
SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id, thread_ts, thread_dur
FROM above CROSS JOIN slice USING (id);

-- The slices inside one, at any depth, in order of time.
CREATE PERFETTO FUNCTION descendant_slice(start_id JOINID(slice.id))
RETURNS TABLE(id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id, thread_ts, thread_dur) AS
WITH RECURSIVE below(id) AS (
  SELECT id FROM slice WHERE parent_id = $start_id
  UNION ALL
  SELECT slice.id FROM below CROSS JOIN slice ON slice.parent_id = below.id
)
SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id, thread_ts, thread_dur
FROM below CROSS JOIN slice USING (id)
ORDER BY id;

CREATE PERFETTO FUNCTION slice_is_ancestor(ancestor_id JOINID(slice.id), descendant_id JOINID(slice.id)) RETURNS BOOL AS
SELECT EXISTS (SELECT 1 FROM ancestor_slice($descendant_id) WHERE id = $ancestor_id);

-- The flows that lead on from a slice, or from any slice inside one that they reach.
CREATE PERFETTO FUNCTION following_flow(start_id JOINID(slice.id))
RETURNS TABLE(id, slice_out, slice_in, arg_set_id) AS
WITH RECURSIVE reached(slice_id) AS (
  SELECT $start_id
  UNION
  SELECT slice_in FROM reached CROSS JOIN flow ON slice_out = reached.slice_id
  UNION
  SELECT slice.id FROM reached CROSS JOIN slice ON parent_id = reached.slice_id
)
SELECT id, slice_out, slice_in, arg_set_id FROM reached CROSS JOIN flow ON slice_out = slice_id;

-- The flows that lead to a slice, or to any slice around one that they come from.
CREATE PERFETTO FUNCTION preceding_flow(start_id JOINID(slice.id))
RETURNS TABLE(id, slice_out, slice_in, arg_set_id) AS
WITH RECURSIVE reached(slice_id) AS (
  SELECT $start_id
  UNION
  SELECT slice_out FROM reached CROSS JOIN flow ON slice_in = reached.slice_id
  UNION
  SELECT parent_id FROM reached CROSS JOIN slice ON slice.id = reached.slice_id
)
SELECT id, slice_out, slice_in, arg_set_id FROM reached CROSS JOIN flow ON slice_in = slice_id;

-- The chains of flows that start or end at a slice.
CREATE PERFETTO FUNCTION directly_connected_flow(start_id JOINID(slice.id))
RETURNS TABLE(id, slice_out, slice_in, arg_set_id) AS
WITH RECURSIVE
  later(slice_id) AS (SELECT $start_id UNION SELECT slice_in FROM later CROSS JOIN flow ON slice_out = slice_id),
  earlier(slice_id) AS (SELECT $start_id UNION SELECT slice_out FROM earlier CROSS JOIN flow ON slice_in = slice_id)
SELECT id, slice_out, slice_in, arg_set_id FROM later CROSS JOIN flow ON slice_out = slice_id
UNION
SELECT id, slice_out, slice_in, arg_set_id FROM earlier CROSS JOIN flow ON slice_in = slice_id;
