import {finishJob, unlessAborted} from '../../core/job.js';
import {startJob} from '../../node/host.js';
import {UsageError} from '../command.js';
import {openOutput, wouldReplace} from '../output.js';
import {acceptReport} from '../report.js';
import {MAP_FLAGS, openMaps, refuseToReplaceTrace} from '../symbol-files.js';
import {printReport} from '../terminal.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Write ProGuard or R8 maps as packets to append to a trace (IN is not read)',
  operands: '[IN [OUT]]',
  flags: MAP_FLAGS,
  async run(operands, {proguardMap}, signal) {
    const [, outputName] = operands;
    const maps = openMaps(proguardMap);
    if (!maps.option.length) throw new UsageError('deobfuscate needs --proguard-map or PERFETTO_PROGUARD_MAP');
    refuseToReplaceTrace('deobfuscate', operands);
    if (maps.option.some(({name}) => wouldReplace(outputName, name))) throw new UsageError('OUT is one of the maps');
    const output = openOutput(outputName, {isBinary: true});
    try {
      const options = {mode: 'deobfuscate', proguardMaps: maps.option};
      const job = startJob(new Uint8Array(), options, {module: 'traceconv_tools', ask: maps.read, signal});
      const report = await finishJob(job, ({bytes}) => unlessAborted(output.write(bytes), signal));
      await acceptReport(report);
      await unlessAborted(output.commit(), signal);
      printReport(report);
    } finally {
      output.discard();
    }
  },
};
