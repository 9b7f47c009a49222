import {convertProfiles, listProfiles} from 'traceconv-wasm';
import {acceptFiles, byId, download, element} from './dom.js';
import {formatDuration} from './format.js';
import {runTask} from './tasks.js';

/** @import {Profile, TraceInfo} from 'traceconv-wasm' */
/** @import {Controls} from './tasks.js' */

const KINDS = {
  alloc: 'Allocations',
  perf: 'CPU samples',
  'java-heap': 'Java heap',
  v8: 'JavaScript samples',
  chrome: 'Chrome samples',
  'track-event': 'Event callstacks',
};

/** @type {{file: File, isMap: boolean}[]} */
let extras = [];

/** @param {typeof extras} given */
function setExtras(given) {
  extras = given;
  const names = extras.map(({file, isMap}) => `${file.name} (${isMap ? 'map' : 'symbols'})`);
  byId('symbol-names').textContent =
    names.join(', ') || 'Drop unstripped binaries or ProGuard maps here for real names.';
  byId('clear-symbols').hidden = !extras.length;
}

/** A map is text, with arrows between real and obfuscated names. @param {File} file */
async function classify(file) {
  const start = await file.slice(0, 1 << 16).text();
  return {file, isMap: !start.includes('\0') && start.includes(' -> ')};
}

const zone = byId('symbols');
acceptFiles({target: zone, zone, button: byId('choose-symbols'), input: byId('symbol-files')}, (files) =>
  runTask('Reading symbols', new Blob(), async () =>
    setExtras([...extras, ...(await Promise.all(files.map(classify)))]),
  ),
);
byId('clear-symbols').onclick = () => {
  setExtras([]);
  byId('choose-symbols').focus();
};

/** @param {File} trace @param {Profile} profile @param {Controls} controls */
async function pprofOf(trace, {kind, pid, heap, time}, controls) {
  const {files, report} = await convertProfiles(trace, {
    ...{kind, pid, heap, timestamps: [time]},
    symbolFiles: extras.filter(({isMap}) => !isMap).map(({file}) => file),
    proguardMaps: extras.filter(({isMap}) => isMap).map(({file}) => file),
    ...controls,
  });
  return {file: files[0], notes: report.notes, warnings: report.warnings};
}

/** @param {File} trace @param {Profile} profile @param {bigint} startNs */
function rowOf(trace, profile, startNs) {
  const {kind, pid, processName, heap, time} = profile;
  const hasTime = kind !== 'perf' && time >= startNs;
  const parts = [`${processName || 'pid'} ${pid}`, heap, hasTime && `at ${formatDuration(Number(time - startNs))}`];
  const details = parts.filter(Boolean).join(', ');
  const title = `${KINDS[kind]}: ${details}`;
  /** @param {string} label @param {(file: {name: string, blob: Blob}) => Promise<string | void>} use */
  function button(label, use) {
    const onclick = () =>
      runTask('Extracting the profile', trace, async (controls) => {
        const {file, ...outcome} = await pprofOf(trace, profile, controls);
        return {...outcome, text: (await use(file)) ?? undefined};
      });
    return element('button', {className: 'task', ariaLabel: `${label}, ${title}`, onclick}, label);
  }
  const buttons = [
    button('Flame graph', async ({blob}) => (await import('./flame-graph.js')).showFlameGraph(title, blob)),
    button('Download pprof', async ({name, blob}) => {
      download(blob, name);
      return `Downloaded: ${name}`;
    }),
  ];
  return element(
    'li',
    {className: 'row spread'},
    element('span', {}, element('strong', {}, KINDS[kind]), ' ', element('span', {className: 'muted'}, details)),
    element('span', {className: 'row'}, ...buttons),
  );
}

/** Only a trace that has profiles is read again, for the keys by which each is asked for. @param {File} trace @param {TraceInfo} info @param {Controls} controls */
export const findProfiles = async (trace, info, controls) =>
  info.profiles.length ? listProfiles(trace, controls) : [];

/** @param {File} trace @param {TraceInfo} info @param {Profile[]} profiles */
export function showProfiles(trace, {startNs}, profiles) {
  byId('profiles').hidden = !profiles.length;
  byId('flame').hidden = true;
  setExtras([]);
  const start = BigInt(startNs ?? profiles[0]?.time ?? 0);
  byId('profile-list').replaceChildren(...profiles.map((profile) => rowOf(trace, profile, start)));
}
