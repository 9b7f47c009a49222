import {unlessAborted} from '../../core/job.js';
import {tarOf} from '../../core/several-inputs.js';
import {fileMember} from '../../node/source.js';
import {UsageError} from '../command.js';
import {openOutput, wouldReplace} from '../output.js';
import {inputsNamed} from '../several-files.js';

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Pack traces, as they are, into one TAR file, which opens as their merge',
  operands: 'TRACE...',
  flags: {
    output: {short: 'o', value: 'FILE', help: 'where the archive goes'},
    manifest: {value: 'FILE', help: 'a perfetto_manifest, which names their machines and ties their clocks'},
  },
  async run(operands, {output: outputName, manifest}, signal) {
    const inputs = inputsNamed(operands, outputName);
    if (manifest && wouldReplace(outputName, manifest)) throw new UsageError('the output would replace the manifest');
    if (manifest) inputs.unshift({name: 'perfetto_manifest.json', data: manifest});
    const {chunks} = tarOf(inputs, fileMember);
    const output = openOutput(outputName, {isBinary: true});
    try {
      for await (const bytes of chunks) await unlessAborted(output.write(bytes), signal);
      await unlessAborted(output.commit(), signal);
    } finally {
      output.discard();
    }
  },
};
