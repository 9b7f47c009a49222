import {convertProfiles, listProfiles} from 'traceconv-wasm';
import {byId, download, element} from './dom.js';
import {formatBytes, formatDuration} from './format.js';
import {remarksOf} from './message.js';
import {namedByBinary, namedByMap} from './naming.js';
import {resetSymbolFiles, showOutcome, symbolFiles, symbolOptions} from './symbol-files.js';
import {afterTask, runTask} from './tasks.js';
import {outputName} from './trace.js';

/** @import {Profile, TraceInfo} from 'traceconv-wasm' */
/** @import {Controls} from './tasks.js' */
/** @import {Trace} from './trace.js' */

/** @typedef {Profile & {details: string, title: string}} ListedProfile */

const KINDS = {
  alloc: 'Allocations',
  perf: 'CPU samples',
  'java-heap': 'Java heap',
  v8: 'JavaScript samples',
  chrome: 'Chrome samples',
  'track-event': 'Event callstacks',
};

const EXTENSIONS = {pprof: 'pb', speedscope: 'speedscope.json'};

/** The one in the flame graph. @type {ListedProfile | undefined} */
let shown;

/** @param {Trace} trace @param {Profile} profile @param {import('traceconv-wasm').ProfileOptions} options */
async function extract(trace, {kind, pid, heap, time}, options) {
  const {files, report} = await convertProfiles(trace, {kind, pid, heap, timestamps: [time], ...options});
  return {blob: files[0].blob, report};
}

/** @param {Trace} trace @param {ListedProfile} profile @param {Controls} controls */
async function draw(trace, profile, controls) {
  const {readPprof, showFlameGraph} = await import('./flame-panel.js');
  const files = symbolFiles();
  for (const file of files) showOutcome(file, '');
  const {blob, report} = await extract(trace, profile, {...symbolOptions(files), ...controls});
  const pprof = await readPprof(blob);
  controls.signal.throwIfAborted();
  showFlameGraph(profile.title, pprof);
  shown = profile;
  for (const file of files) {
    const others = symbolOptions(files.filter((other) => other !== file));
    const without = file.isMap && (await extract(trace, profile, {...others, ...controls}));
    showOutcome(
      file,
      without ? namedByMap(pprof, await readPprof(without.blob)) : namedByBinary(file.file.name, report),
    );
  }
  return remarksOf(report);
}

/** @param {Trace} trace @param {ListedProfile} profile */
const drawAsTask = (trace, profile) =>
  runTask('Drawing the flame graph', trace, (controls) => draw(trace, profile, controls));

/** @param {Trace} trace @param {ListedProfile} profile @param {keyof EXTENSIONS} format */
const save = (trace, profile, format) =>
  runTask('Extracting the profile', trace, async (controls) => {
    const {blob, report} = await extract(trace, profile, {format, ...symbolOptions(), ...controls});
    // Each dump is the first of its own job, so the names that the package gives would all be the same.
    const name = outputName(trace, [profile.kind, profile.details], EXTENSIONS[format]);
    download(blob, name);
    return {text: `Downloaded: ${name}, ${formatBytes(blob.size)}`, ...remarksOf(report)};
  });

/** @param {Trace} trace @param {ListedProfile} profile */
function rowOf(trace, profile) {
  /** @param {string} label @param {() => void} onclick */
  const button = (label, onclick) =>
    element('button', {className: 'task', ariaLabel: `${label}, ${profile.title}`, onclick}, label);
  const buttons = [
    button('Flame graph', () => drawAsTask(trace, profile)),
    button('Download pprof', () => save(trace, profile, 'pprof')),
    button('For speedscope', () => save(trace, profile, 'speedscope')),
  ];
  const details = element('span', {className: 'muted'}, profile.details);
  return element(
    'li',
    {className: 'row spread'},
    element('span', {}, element('strong', {}, KINDS[profile.kind]), ' ', details),
    element('span', {className: 'row'}, ...buttons),
  );
}

/** @param {Profile[]} profiles @param {bigint} startNs @returns {ListedProfile[]} */
function described(profiles, startNs) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return profiles.map((profile) => {
    const {kind, pid, processName, heap, time} = profile;
    const owner = [`${processName || 'pid'} ${pid}`, heap].filter(Boolean).join(', ');
    // Rounded times do not tell close dumps apart, so later dumps are numbered too.
    const number = (counts.get(kind + owner) ?? 0) + 1;
    counts.set(kind + owner, number);
    const at = kind !== 'perf' && time >= startNs && `at ${formatDuration(Number(time - startNs))}`;
    const details = [owner, number > 1 && `dump ${number}`, at].filter(Boolean).join(', ');
    return {...profile, details, title: `${KINDS[kind]}: ${details}`};
  });
}

/** Only a trace that has profiles is read again, for the keys by which each is asked for. @param {Trace} trace @param {TraceInfo} info @param {Controls} controls */
export const findProfiles = async (trace, info, controls) =>
  info.profiles.length ? listProfiles(trace, controls) : [];

/** @param {Trace} trace @param {TraceInfo} info @param {Profile[]} found */
export function showProfiles(trace, {startNs}, found) {
  const profiles = described(found, BigInt(startNs ?? found[0]?.time ?? 0));
  byId('profiles').hidden = !profiles.length;
  byId('profile-list').replaceChildren(...profiles.map((profile) => rowOf(trace, profile)));
  byId('profile-list').scrollTop = 0;
  byId('flame').hidden = true;
  shown = undefined;
  resetSymbolFiles((added) =>
    afterTask(() => {
      // With no graph yet, it draws the profile that such a file is most likely for.
      const likely = added && (profiles.find(({kind}) => (kind === 'java-heap') === added.isMap) ?? profiles[0]);
      const profile = shown ?? likely;
      if (profile) drawAsTask(trace, profile);
    }),
  );
}
