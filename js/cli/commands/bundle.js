import fs from 'node:fs';
import {messageOf, TraceconvError} from '../../core/error.js';
import {finishJob, unlessAborted} from '../../core/job.js';
import {tarChunks} from '../../core/tar-writer.js';
import {startJob} from '../../node/host.js';
import {naming} from '../../node/io-error.js';
import {Spool} from '../../node/spool.js';
import {usualMaps, usualSymbolPaths} from '../../node/usual-places.js';
import {UsageError} from '../command.js';
import {openOutput, wouldReplace} from '../output.js';
import {acceptReport} from '../report.js';
import {binaryAnswerer, MAP_FLAGS, mapsOfEnvironment, openMapList, SYMBOL_FLAGS} from '../symbol-files.js';
import {printReport, ProgressBar} from '../terminal.js';

/** @import {Hooks, Input, JobOptions, Report} from '../../core/types.js' */

/** Runs the jobs that make a bundle's members, and keeps what they write until its size is known. */
class Packets {
  /** @type {Spool[]} */
  spools = [];
  /** @type {Report[]} */
  reports = [];

  /** A job that fails adds nothing. @param {Input} input @param {JobOptions} options @param {Hooks} hooks */
  async add(input, options, hooks) {
    const spool = new Spool();
    try {
      const job = startJob(input, options, {...hooks, module: 'traceconv_tools'});
      this.reports.push(await finishJob(job, ({bytes}) => spool.append(bytes)));
      this.spools.push(spool);
    } catch (error) {
      spool.close();
      throw error;
    }
  }

  /** @param {string} name @returns {import('../../core/tar-writer.js').TarMember} */
  member(name) {
    const {spools} = this;
    return {
      name,
      size: spools.reduce((sum, {size}) => sum + size, 0),
      *read() {
        for (const spool of spools) yield* spool.chunks();
      },
    };
  }

  close() {
    for (const spool of this.spools) spool.close();
  }
}

/** @param {string} counter @param {string} text */
const caveat = (counter, text) => ({
  warnings: [text],
  counters: {[counter]: 1},
  findings: [{counter, severity: /** @type {const} */ ('caveat'), text}],
});

/** @param {Report} report @param {import('../../core/types.js').Findings} more Its findings go into `report`. */
function addFindings(report, {warnings, findings, counters}) {
  report.warnings.push(...warnings);
  report.findings.push(...findings);
  for (const [key, count] of Object.entries(counters)) report.counters[key] = (report.counters[key] ?? 0) + count;
}

/** @param {Packets} packets @param {string} trace @param {Hooks} hooks @returns {Promise<Report>} */
async function addSymbols(packets, trace, hooks) {
  try {
    await packets.add(trace, {mode: 'symbolize'}, hooks);
    return packets.reports[0];
  } catch (error) {
    if (!(error instanceof TraceconvError && error.code === 'BAD_FORMAT')) throw error;
    // A JSON or systrace file has no frames to symbolize, but is a trace all the same. This refuses any other file.
    const report = await finishJob(startJob(trace, {mode: 'info'}, hooks));
    const {inputFormat, inputBytes, outputBytes, warnings, counters, findings} = report;
    return {inputFormat, inputBytes, outputBytes, warnings, counters, findings};
  }
}

/** @param {Packets} packets @param {ReturnType<typeof openMapList>} maps @param {AbortSignal} signal */
const addMaps = (packets, maps, signal) =>
  packets.add(new Uint8Array(), {mode: 'deobfuscate', proguardMaps: maps.option}, {ask: maps.read, signal});

/**
 * The user did not ask for these maps, so one that is of no use is only skipped.
 * @param {Packets} packets @param {Report} report @param {AbortSignal} signal
 */
async function addFoundMaps(packets, report, signal) {
  for (const map of [...usualMaps(), ...mapsOfEnvironment()]) {
    try {
      await addMaps(packets, openMapList([map]), signal);
      (report.notes ??= []).push(`Found and added the map ${map}`);
    } catch (error) {
      signal.throwIfAborted();
      addFindings(report, caveat('map_skipped', `skipped a map: ${messageOf(error)}`));
    }
  }
}

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Pack a trace, its symbols and its ProGuard or R8 maps into one TAR file, which opens as a trace',
  operands: 'IN OUT',
  flags: {
    ...SYMBOL_FLAGS,
    'no-auto-symbol-paths': {help: "search neither the usual folders nor the mappings' own paths"},
    ...MAP_FLAGS,
    'no-auto-proguard-maps': {help: 'use neither the maps of a Gradle build nor $PERFETTO_PROGUARD_MAP'},
  },
  async run([trace, outputName], {symbolPaths, noAutoSymbolPaths, proguardMap = [], noAutoProguardMaps}, signal) {
    const stats = trace === '-' ? undefined : naming('read', trace, () => fs.statSync(trace));
    if (!stats?.isFile()) throw new UsageError('bundle reads IN twice, so IN must be a regular file');
    const givenMaps = openMapList(proguardMap);
    if (givenMaps.option.some(({name}) => wouldReplace(outputName, name)))
      throw new UsageError('OUT is one of the maps');
    const usual = noAutoSymbolPaths ? {paths: []} : {paths: usualSymbolPaths(), triesOwnPaths: true};
    const ask = binaryAnswerer(symbolPaths, signal, usual);
    const output = openOutput(outputName, {isBinary: true});
    const [symbols, maps, bar] = [new Packets(), new Packets(), new ProgressBar()];
    try {
      const report = await addSymbols(symbols, trace, {ask, onProgress: bar.draw, signal});
      // Where two maps have the same name, the later wins.
      if (!noAutoProguardMaps) await addFoundMaps(maps, report, signal);
      if (proguardMap.length) await addMaps(maps, givenMaps, signal);
      for (const more of maps.reports) addFindings(report, more);
      const added = [symbols.member('symbols.pb'), maps.member('deobfuscation.pb')].filter(({size}) => size);
      const read = () => fs.createReadStream(trace, {highWaterMark: 1 << 20});
      report.outputBytes = 0;
      for await (const bytes of tarChunks([{name: 'trace.perfetto', size: stats.size, read}, ...added])) {
        signal.throwIfAborted();
        await unlessAborted(output.write(bytes), signal);
        report.outputBytes += bytes.length;
      }
      bar.end();
      await acceptReport(report);
      await unlessAborted(output.commit(), signal);
      printReport(report);
    } finally {
      bar.end();
      for (const packets of [symbols, maps]) packets.close();
      output.discard();
    }
  },
};
