-- The kernel starts its own threads from kthreadd, whose pid is 2.
CREATE PERFETTO FUNCTION android_is_kernel_task(upid JOINID(process.id)) RETURNS BOOL AS
SELECT process.pid = 2 OR parent.pid IS 2
FROM process
LEFT JOIN process AS parent ON parent.upid = process.parent_upid
WHERE process.upid = $upid;

-- Each process, with its package. A uid is 100000 times the Android user's number, plus that of the package.
-- Where packages share a uid, the process belongs to the longest that starts its name, if any.
CREATE PERFETTO TABLE android_process_metadata AS
WITH owners AS (
  SELECT
    *,
    (SELECT count(DISTINCT package_name) FROM package_list WHERE uid = process.uid % 100000) > 1 AS shared_uid
  FROM process
)
SELECT
  upid, pid, name AS process_name, owners.uid, shared_uid, owners.uid / 100000 AS user_id,
  package_name, version_code, debuggable, android_is_kernel_task(upid) AS is_kernel_task
FROM owners
LEFT JOIN package_list ON package_list.id = (
  SELECT id
  FROM package_list
  WHERE uid = owners.uid % 100000 AND (NOT shared_uid OR owners.name || '.' GLOB package_name || '[.:]*')
  ORDER BY length(package_name) DESC, id DESC
  LIMIT 1
);
CREATE PERFETTO INDEX _process_metadata_by_upid ON android_process_metadata(upid);

-- The value that a counter of a process had at a time, or NULL before its first.
CREATE PERFETTO FUNCTION _process_counter_at(upid JOINID(process.id), name STRING, ts TIMESTAMP) RETURNS LONG AS
SELECT cast_int!(value)
FROM counter
WHERE track_id = (SELECT id FROM process_counter_track WHERE upid = $upid AND name = $name) AND ts <= $ts
ORDER BY id DESC
LIMIT 1;
