INCLUDE PERFETTO MODULE linux.cpu.utilization.thread;

-- As cpu_cycles_per_thread, for all threads of each process.
CREATE PERFETTO TABLE cpu_cycles_per_process AS SELECT * FROM _cycles_per!(upid);
