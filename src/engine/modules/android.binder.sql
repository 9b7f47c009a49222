-- Calls between processes, from the slices and flows that the kernel's binder events make.
INCLUDE PERFETTO MODULE android.process_metadata;

CREATE PERFETTO VIEW android_binder_metrics_by_process AS
SELECT process_name, pid, name AS slice_name, count(*) AS event_count
FROM thread_slice
WHERE name GLOB 'binder*' AND upid IS NOT NULL
GROUP BY process_name, name;

-- With the atrace category `aidl` or `hal`, the server's next slice after a call has arrived names the method, as
-- "AIDL::java::IFoo::bar::server" or "HIDL::IFoo::bar::server".
CREATE PERFETTO TABLE _binder_endpoints AS
WITH
  steps AS (
    SELECT
      ts, dur, name,
      lag(id) OVER on_thread AS arrival_id, lag(name) OVER on_thread AS arrival_name, parent_id
    FROM slice
    WHERE name IN ('binder reply', 'binder async rcv') OR (name GLOB '[AH]IDL::*' AND name LIKE '%server')
    WINDOW on_thread AS (PARTITION BY track_id ORDER BY id)
  ),
  endpoints AS (
    SELECT *, substr(name, length('AIDL::') + 1) AS path
    FROM steps
    WHERE name GLOB '[AH]IDL::*'
      AND (arrival_name = 'binder async rcv' OR (arrival_name = 'binder reply' AND parent_id = arrival_id))
  ),
  without_language AS (
    SELECT *, iif(name GLOB 'AIDL*', substr(path, instr(path, '::') + 2), path) AS from_interface FROM endpoints
  ),
  without_interface AS (
    SELECT *, substr(from_interface, instr(from_interface, '::') + 2) AS from_method FROM without_language
  )
SELECT
  arrival_id, ts, dur, name,
  substr(from_interface, 1, instr(from_interface, '::') - 1) AS interface,
  substr(from_method, 1, instr(from_method, '::') - 1) AS method_name
FROM without_interface;
CREATE PERFETTO INDEX _binder_endpoints_by_arrival ON _binder_endpoints(arrival_id);

-- Each call whose two ends are whole in the trace. Both ends of a one-way call are instants.
CREATE PERFETTO TABLE android_binder_txns AS
SELECT
  endpoint.name AS aidl_name, interface, method_name, endpoint.ts AS aidl_ts, endpoint.dur AS aidl_dur,
  client.id AS binder_txn_id, client.process_name AS client_process, client.thread_name AS client_thread,
  client.upid AS client_upid, client.utid AS client_utid, client.tid AS client_tid, client.pid AS client_pid,
  client.is_main_thread, client.ts AS client_ts, client.dur AS client_dur,
  server.id AS binder_reply_id, server.process_name AS server_process, server.thread_name AS server_thread,
  server.upid AS server_upid, server.utid AS server_utid, server.tid AS server_tid, server.pid AS server_pid,
  server.ts AS server_ts, server.dur AS server_dur,
  _process_counter_at(client.upid, 'oom_score_adj', client.ts) AS client_oom_score,
  _process_counter_at(server.upid, 'oom_score_adj', server.ts) AS server_oom_score,
  client.name = 'binder transaction' AS is_sync,
  client_app.version_code AS client_package_version_code, server_app.version_code AS server_package_version_code,
  client_app.debuggable AS is_client_package_debuggable, server_app.debuggable AS is_server_package_debuggable
FROM flow
CROSS JOIN thread_slice AS client ON client.id = slice_out
CROSS JOIN thread_slice AS server ON server.id = slice_in
LEFT JOIN _binder_endpoints AS endpoint ON arrival_id = server.id
LEFT JOIN android_process_metadata AS client_app ON client_app.upid = client.upid
LEFT JOIN android_process_metadata AS server_app ON server_app.upid = server.upid
WHERE client.name IN ('binder transaction', 'binder transaction async') AND client.dur >= 0 AND server.dur >= 0;

CREATE PERFETTO VIEW _binder_ends AS
SELECT binder_txn_id, 'binder_txn' AS thread_state_type, client_ts AS ts, client_dur AS dur, client_utid AS utid
FROM android_binder_txns
WHERE is_sync
UNION ALL
SELECT binder_txn_id, 'binder_reply', server_ts, server_dur, server_utid
FROM android_binder_txns
WHERE is_sync;
CREATE PERFETTO VIEW _finished_states AS SELECT ts, dur, utid, state, blocked_function FROM thread_state WHERE dur > 0;
CREATE VIRTUAL TABLE _binder_states USING SPAN_JOIN(_binder_ends PARTITIONED utid, _finished_states PARTITIONED utid);
CREATE PERFETTO INDEX _binder_txns_by_id ON android_binder_txns(binder_txn_id);

-- How long the client ('binder_txn') and the server ('binder_reply') of each two-way call were in each state,
CREATE PERFETTO VIEW android_sync_binder_thread_state_by_txn AS
SELECT
  binder_txn_id, client_ts, client_tid, binder_reply_id, server_ts, server_tid, thread_state_type,
  state AS thread_state, sum(dur) AS thread_state_dur, count(*) AS thread_state_count
FROM _binder_states
CROSS JOIN android_binder_txns USING (binder_txn_id)
GROUP BY binder_txn_id, thread_state_type, state;

-- and blocked in each kernel function.
CREATE PERFETTO VIEW android_sync_binder_blocked_functions_by_txn AS
SELECT
  binder_txn_id, client_ts, client_tid, binder_reply_id, server_ts, server_tid, thread_state_type,
  blocked_function, sum(dur) AS blocked_function_dur, count(*) AS blocked_function_count
FROM _binder_states
CROSS JOIN android_binder_txns USING (binder_txn_id)
WHERE blocked_function IS NOT NULL
GROUP BY binder_txn_id, thread_state_type, blocked_function;
