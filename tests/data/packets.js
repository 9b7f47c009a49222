// Small packets of each kind of data. Times are in microseconds.
import {BOOTTIME, kernelEvent, onSequence, REALTIME, snapshot, us} from '../convert/packets.js';

export const at = (time, content, sequence) => onSequence({timestamp: us(time), ...content}, sequence);

/** The wall clock is 1000 µs ahead of the trace's. */
export const CLOCKS = snapshot([BOOTTIME, 0], [REALTIME, 1000]);
export const log = (time, more) => ({pid: 10, tid: 11, timestamp: us(1000 + time), tag: 'Tag', ...more});

export const frame = (time, kind, fields) => at(time, {frame_timeline_event: {[`${kind}_frame_start`]: fields}});
export const frameEnd = (time, cookie) => at(time, {frame_timeline_event: {frame_end: {cookie}}});

export const taskState = (time, tid, state, more) =>
  at(time, {generic_kernel_task_state_event: {tid, comm: `t${tid}`, state: `TASK_STATE_${state}`, ...more}});

export const binderSend = (time, tid, debug_id, more) =>
  kernelEvent(time, tid, {binder_transaction: {debug_id, ...more}});
export const binderReply = (time, tid, debug_id, to_thread) => binderSend(time, tid, debug_id, {reply: 1, to_thread});
export const binderReceive = (time, tid, debug_id) => kernelEvent(time, tid, {binder_transaction_received: {debug_id}});
