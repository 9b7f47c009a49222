// Polled readings, in JSON, in cuts and in SQL.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {bundle, cleared, instant, kernelEvent, ON_THREAD, processTree} from '../convert/packets.js';
import {toJson, toSystrace} from '../convert/support.js';
import {ask} from '../engine/support.js';
import {trace} from '../support/encode.js';
import {at} from './packets.js';

/** Each value as `pid name @time=value`. */
async function valuesOf(packets, options) {
  const {events} = await toJson(packets, options);
  return events.filter(({ph}) => ph === 'C').map(({pid, name, ts, args}) => `${pid} ${name} @${ts}=${args.value}`);
}
const CPUS = 2147483647;
const stats = (time, pid, fields) => at(time, {process_stats: {processes: {pid, ...fields}}});

test("a process's memory is in bytes, and its OOM score has a sign", async () => {
  assert.deepEqual(await valuesOf([stats(5, 10, {vm_size_kb: 2, oom_score_adj: -900, runtime_user_mode: 7})]), [
    '10 mem.virt @5=2048',
    '10 oom_score_adj @5=-900',
    '10 runtime.user_ns @5=7',
  ]);
});

test('a reading goes to the process that had its pid at the time', async () => {
  const fork = bundle(0, kernelEvent(7, 1, {task_newtask: {pid: 10, comm: 'second'}}));
  const input = trace(
    processTree(1, {pid: 10, cmdline: 'first'}),
    stats(5, 10, {vm_rss_kb: 1}),
    stats(9, 10, {vm_rss_kb: 2}),
    fork,
  );
  const sql = `select p.name, t.name, t.type, unit, value from counter join process_counter_track t on t.id = track_id
               join process p using (upid)`;
  assert.deepEqual(await ask(input, sql), [
    [
      ['first', 'mem.rss', 'process_memory', 'bytes', 1024],
      ['second', 'mem.rss', 'process_memory', 'bytes', 2048],
    ],
  ]);
});

test('each part of sys_stats is a counter', async () => {
  const sys_stats = {
    num_forks: 3,
    meminfo: [
      {key: 'MEMINFO_MEM_FREE', value: 2},
      {key: 'MEMINFO_ION_HEAP_POOL', value: 1},
      {key: 99, value: 1},
    ],
    vmstat: {key: 'VMSTAT_NR_FREE_PAGES', value: 4},
    cpu_stat: {cpu_id: 1, idle_ns: 5},
    num_irq: {irq: 30, count: 6},
    devfreq: {key: 'bus', value: 7},
    cpufreq_khz: [8, 9],
    gpufreq_mhz: [1],
    psi: {resource: 'PSI_RESOURCE_MEMORY_FULL', total_ns: 10},
    thermal_zone: {type: 'skin', temp: 31},
    disk_stat: {device_name: 'sda', read_sectors: 11},
    buddy_info: {node: '0', zone: 'DMA', order_pages: [12, 13]},
    cpuidle_state: {cpu_id: 2, cpuidle_state_entry: {state: 'C1', duration_us: 14}},
    slab_info: {name: 'dentry', pages_per_slab: 2, num_slabs: 3},
  };
  assert.deepEqual(await valuesOf([at(5, {sys_stats}), at(1, {system_info: {page_size: 16384}})]), [
    '0 num_forks @5=3',
    '0 MemFree @5=2048',
    '0 ION_heap_pool @5=1024',
    '0 meminfo99 @5=1024',
    '0 nr_free_pages @5=4',
    `${CPUS} CPU 1 cpu.times.idle_ns @5=5`,
    '0 num_irq[30] @5=6',
    '0 bus Frequency @5=7',
    `${CPUS} CPU 0 frequency (kHz) @5=8`,
    `${CPUS} CPU 1 frequency (kHz) @5=9`,
    '0 GPU 0 frequency (kHz) @5=1000',
    '0 psi.mem.full @5=10',
    '0 skin @5=31',
    '0 diskstat.[sda].read_sectors @5=11',
    '0 mem.buddyinfo[0][DMA][16 kB] @5=12',
    '0 mem.buddyinfo[0][DMA][32 kB] @5=13',
    `${CPUS} cpuidle2.C1 @5=14`,
    '0 mem.slab.dentry @5=98304',
  ]);
});

test("polled frequencies share a track with the kernel's events", async () => {
  const input = trace(
    at(5, {sys_stats: {cpufreq_khz: [8]}}),
    bundle(0, kernelEvent(3, 0, {cpu_frequency: {state: 7}})),
  );
  const sql = 'select count(distinct track_id), group_concat(value) from counter';
  assert.deepEqual(await ask(input, sql, 'select name, cpu from cpu_counter_track'), [
    [[1, '7.0,8.0']],
    [['cpufreq', 0]],
  ]);
});

test('a battery may have a name, and give its energy in place of its charge', async () => {
  const packets = [
    at(5, {battery: {capacity_percent: 84.5, current_ua: -3}}),
    at(6, {battery: {name: 'BAT0', energy_counter_uwh: 24, voltage_uv: 12000000}}),
    at(7, {battery: {capacity_percent: NaN}}),
  ];
  assert.deepEqual(await valuesOf(packets, {counters: {reading_not_finite: 1}}), [
    '0 batt.capacity_pct @5=84.5',
    '0 batt.current_ua @5=-3',
    '0 batt.BAT0.energy_uwh @6=24',
    '0 batt.BAT0.voltage_uv @6=12000000',
    '0 batt.BAT0.charge_uah @6=2',
  ]);
});

test('power rails have their own times, and the names that their session gives, however late', async () => {
  const energy_data = [0, 1, 2].map((index) => ({index, timestamp_ms: 3 - index, energy: 10 + index}));
  const rail_descriptor = [
    {index: 0, rail_name: 'S2S_VDD_G3D'},
    {index: 1, rail_name: 'OTHER'},
  ];
  const packets = [
    at(9000, {power_rails: {energy_data}}),
    at(9001, {power_rails: {rail_descriptor}}),
    at(9002, {power_rails: {session_uuid: 7, rail_descriptor: {index: 2, rail_name: 'ELSEWHERE'}}}),
  ];
  assert.deepEqual(await valuesOf(packets), [
    '0 power.rail2_uws @1000=12',
    '0 power.OTHER_uws @2000=11',
    '0 power.rails.gpu @3000=10',
  ]);
});

test('GPU counters are described inline for the trace, or interned for their sequence', async () => {
  const specs = (name) => ({specs: {counter_id: 1, name, numerator_units: 'BYTE', denominator_units: 'SECOND'}});
  const input = trace(
    at(1, {gpu_counter_event: {counter_descriptor: specs('read')}}),
    at(2, {gpu_counter_event: {counters: {counter_id: 1, double_value: 0.5}}}),
    at(3, {gpu_counter_event: {gpu_id: 1, counters: {counter_id: 1, int_value: 2}}}),
    cleared({interned_data: {gpu_counter_descriptors: {iid: 1, counter_descriptor: specs('own'), gpu_id: 2}}}, 2),
    at(4, {gpu_counter_event: {counter_descriptor_iid: 1, counters: {counter_id: 1, int_value: 3}}}, 2),
    at(5, {gpu_counter_event: {counters: {counter_id: 9, int_value: 4}}}),
  );
  assert.deepEqual(
    await ask(
      input,
      'select gpu_id, name, unit, value from counter join gpu_counter_track t on t.id = track_id order by ts',
    ),
    [
      [
        [0, 'read', 'byte/second', 0.5],
        [1, 'read', 'byte/second', 2],
        [2, 'own', 'byte/second', 3],
        [0, 'gpu_counter(9)', null, 4],
      ],
    ],
  );
});

test('GPU memory is of a process, or the total', async () => {
  const packets = [at(5, {gpu_mem_total_event: {pid: 10, size: 1}}), at(6, {gpu_mem_total_event: {pid: 0, size: 2}})];
  assert.deepEqual(await valuesOf(packets), ['10 GPU Memory @5=1', '0 GPU Memory @6=2']);
});

const current = (time) => at(time, {battery: {current_ua: time}});

test('a cut keeps the last reading before it, and selects by process and by type', async () => {
  const packets = [10, 20, 30, 40].flatMap((time) => [current(time), stats(time, 10, {vm_rss_kb: time})]);
  assert.deepEqual(await valuesOf(packets, {from: '15us', to: '25us', category: 'battery_counter'}), [
    '0 batt.current_ua @20=20',
    '0 batt.current_ua @30=30',
  ]);
  assert.deepEqual(await valuesOf(packets, {to: '5us', pid: 10}), ['10 mem.rss @10=10240']);
});

test('readings do not move the start that a cut counts from, and are not truncated if they fit', async () => {
  const packets = [ON_THREAD, current(1), current(2), instant(10, 'a'), instant(20, 'b'), current(30)];
  const namesOf = async (options) => (await toJson(packets, options)).events.map(({name, ts}) => `${name} @${ts}`);
  assert.deepEqual(await namesOf({from: '0us', to: '5us'}), ['batt.current_ua @2', 'a @10']);
  for (const truncate of ['start', 'end']) assert.deepEqual(await namesOf({truncate}), await namesOf({}));
});

test("a cut of systrace keeps the GPU's frequency from before it", async () => {
  const frequency = (time, state) => kernelEvent(time, 0, {gpu_frequency: {gpu_id: 0, state}});
  const {times} = await toSystrace([bundle(0, [frequency(1, 1), frequency(2, 2), frequency(9, 3)])], {from: '5us'});
  assert.deepEqual(times, [2, 9]);
});
