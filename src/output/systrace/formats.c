#include "output/systrace/formats.h"

#include "base/numbers.h"
#include "timeline/softirq.h"

#define CLOCK " {name}< state={state}>< cpu_id={cpu_id}>"
#define I2C " i2c-{adapter_nr} #{msg_nr}< a={addr:3}>< f={flags:4}>< l={len}>"
#define VENDOR_MARKER " {type:c}|{pid}|{name}|{value}"
#define SOFTIRQ "< vec={vec}> [action={vec:a}]"

static const tc_ftrace_format FORMATS[] = {
    {"print", "tracing_mark_write", " {buf:l}"},
    {"sched_wakeup", NULL, "< comm={comm}>< pid={pid}>< prio={prio}>< target_cpu={target_cpu:0}>"},
    {"sched_blocked_reason", NULL, "< pid={pid}>< iowait={io_wait}>< caller={caller:x}>"},
    {"clock_set_rate", NULL, CLOCK},
    {"clock_enable", NULL, CLOCK},
    {"clock_disable", NULL, CLOCK},
    {"clk_set_rate", NULL, " {name} {rate}"},
    {"binder_transaction", NULL,
     " transaction={debug_id:u} dest_node={target_node:u} dest_proc={to_proc} dest_thread={to_thread} reply={reply}"
     " flags=0x{flags:x} code=0x{code:x}"},
    {"binder_transaction_received", NULL, " transaction={debug_id:u}"},
    {"binder_transaction_alloc_buf", NULL,
     " transaction={debug_id:u}< data_size={data_size}>< offsets_size={offsets_size}>"},
    {"mm_filemap_add_to_page_cache", NULL,
     " dev {s_dev:M}:{s_dev:m} ino {i_ino:x} page=0000000000000000 pfn={pfn} ofs={index:p}"},
    {"workqueue_activate_work", NULL, " work struct {work:x}"},
    {"workqueue_execute_end", NULL, " work struct {work:x}"},
    {"workqueue_execute_start", NULL, " work struct {work:x}: function {function:x}"},
    {"workqueue_queue_work", NULL,
     " work struct={work:x}< function={function:x}>< workqueue={workqueue}>< req_cpu={req_cpu}>< cpu={cpu}>"},
    {"hrtimer_expire_entry", NULL, "< hrtimer={hrtimer:x}>< function={function:x}>< now={now}>"},
    {"irq_handler_entry", NULL, "< irq={irq}>< name={name}>"},
    {"irq_handler_exit", NULL, "< irq={irq}> ret={ret:h}"},
    {"softirq_entry", NULL, SOFTIRQ},
    {"softirq_exit", NULL, SOFTIRQ},
    {"cgroup_attach_task", NULL,
     "< dst_root={dst_root}>< dst_id={dst_id}>< cgroup={cname}>< dst_level={dst_level}>< dst_path={dst_path}>"
     "< pid={pid}>< comm={comm}>"},
    {"i2c_read", NULL, I2C},
    {"i2c_write", NULL, I2C "< {buf:b}>"},
    {"i2c_reply", NULL, I2C "< {buf:b}>"},
    {"i2c_result", NULL, " i2c-{adapter_nr}< n={nr_msgs}>< ret={ret}>"},
    {"tracing_mark_write", NULL, " {trace_begin:B}|{pid}|{trace_name}"},
    {"dpu_tracing_mark_write", "tracing_mark_write", VENDOR_MARKER},
    {"g2d_tracing_mark_write", "tracing_mark_write", VENDOR_MARKER},
};

const tc_ftrace_format *tc_ftrace_format_of(tc_str event) {
  for (size_t index = 0; index < TC_COUNT_OF(FORMATS); index++) {
    if (tc_str_equals(tc_str_of(FORMATS[index].event), event)) return &FORMATS[index];
  }
  return NULL;
}

void tc_put_modified(tc_buf *out, char modifier, uint64_t value) {
  const unsigned minor_bits = 20, page_bits = 12;
  uint8_t *at = tc_buf_reserve(out, TC_NUMBER_ROOM);
  if (!at) return;
  switch (modifier) {
    case 'x': at = tc_print_hex(at, value, 1); break;
    case '3':
    case '4': at = tc_print_hex(at, value, (unsigned)(modifier - '0')); break;
    case '0': at = value < 1000 ? tc_print_padded(at, value) : tc_print_int(at, (int64_t)value); break;
    case 'u': at = tc_print_uint(at, (uint32_t)value); break;
    case 'M': at = tc_print_uint(at, value >> minor_bits); break;
    case 'm': at = tc_print_uint(at, value & ((1U << minor_bits) - 1)); break;
    case 'p': at = tc_print_uint(at, value << page_bits); break;
    case 'h': at = value ? TC_PRINT(at, "handled") : TC_PRINT(at, "unhandled"); break;
    case 'B': *at++ = value ? 'B' : 'E'; break;
    default:
      at = value < TC_COUNT_OF(TC_SOFTIRQ_NAMES)
               ? tc_copy(at, TC_SOFTIRQ_NAMES[value].data, TC_SOFTIRQ_NAMES[value].size)
               : tc_print_uint(at, value);
  }
  tc_buf_commit(out, at);
}

void tc_put_hex_bytes(tc_buf *out, tc_str bytes) {
  const size_t max_shown = 64;
  bytes = tc_str_first(bytes, max_shown);
  uint8_t *at = tc_buf_reserve(out, bytes.size * 3 + TC_NUMBER_ROOM);
  if (!at) return;
  *at++ = '[';
  for (size_t index = 0; index < bytes.size; index++) {
    if (index) *at++ = '-';
    at = tc_print_hex(at, bytes.data[index], 2);
  }
  tc_buf_commit(out, TC_PRINT(at, "]"));
}

void tc_put_gfp_flags(tc_buf *out, uint64_t flags) {
  // Those of Linux 4.4, combinations first.
  static const struct {
    uint32_t mask;
    const char *name;
  } MASKS[] = {
      {0x4352ca, "TRANSHUGE"},
      {0x24200ca, "HIGHUSER_MOVABLE"},
      {0x24200c2, "HIGHUSER"},
      {0x24200c0, "USER"},
      {0x24000d0, "TEMPORARY"},
      {0x24000c0, "KERNEL"},
      {0x2400040, "NOFS"},
      {0x2080020, "ATOMIC"},
      {0x2400000, "NOIO"},
      {0x20, "HIGH"},
      {0x80000, "ATOMIC"},
      {0x40, "IO"},
      {0x100, "COLD"},
      {0x200, "NOWARN"},
      {0x400, "REPEAT"},
      {0x800, "NOFAIL"},
      {0x1000, "NORETRY"},
      {0x4000, "COMP"},
      {0x8000, "ZERO"},
      {0x10000, "NOMEMALLOC"},
      {0x2000, "MEMALLOC"},
      {0x20000, "HARDWALL"},
      {0x40000, "THISNODE"},
      {0x10, "RECLAIMABLE"},
      {0x8, "MOVABLE"},
      {0x200000, "NOTRACK"},
      {0x400000, "DIRECT_RECLAIM"},
      {0x2000000, "KSWAPD_RECLAIM"},
      {0x800000, "OTHER_NODE"},
  };
  if (!flags) TC_BUF_PUT(out, "GFP_NOWAIT");
  for (size_t index = 0; index < TC_COUNT_OF(MASKS); index++) {
    if ((flags & MASKS[index].mask) != MASKS[index].mask) continue;
    flags ^= MASKS[index].mask;
    TC_BUF_PUT(out, "GFP_");
    tc_buf_put(out, tc_str_of(MASKS[index].name));
    if (flags) tc_buf_put_byte(out, '|');
  }
  if (!flags) return;
  TC_BUF_PUT(out, "0x");
  tc_buf_put_hex(out, flags);
}
