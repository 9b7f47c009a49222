// Cuts and splits in Perfetto's own format. The 5 GB row needs about 15 GB of disk, in the cache and in $TMPDIR.
import {info} from '../../js/index.js';
import {androidTrace} from '../inputs.js';
import {runCli} from '../runners.js';

const CUT_SECONDS = 3;

/** The cut lies in the middle, and is set against systrace of the whole. @param {number} megabytes @returns {import('../row.js').Row} */
const cutRow = (megabytes) => ({
  name: `android${megabytes}-cut`,
  title: `${CUT_SECONDS} s of a ${megabytes < 1000 ? `${megabytes} MB` : `${megabytes / 1000} GB`} Android trace to protobuf, Node`,
  isOptIn: megabytes >= 1000,
  async ours() {
    const trace = androidTrace(megabytes);
    const seconds = (await info(trace)).durationNs / 1e9;
    const from = Math.floor(seconds / 2);
    const cut = await runCli(['pftrace', '--from', `${from}s`, '--to', `${from + CUT_SECONDS}s`], trace);
    const systrace = await runCli(['systrace'], trace);
    const details = {
      'time against systrace of the whole': cut.wallMs / systrace.wallMs,
      "size against the span's share": (cut.outputBytes ?? 0) / (cut.inputBytes ?? 0) / (CUT_SECONDS / seconds),
    };
    return {...cut, details: {...cut.details, ...details}};
  },
});

export const rows = [cutRow(100), cutRow(5000)];
