// Which mode of the core writes the profiles that a caller asks for.
import {TraceconvError} from '../core/error.js';

/** @import {ModuleName} from '../core/types.js' */

/** @typedef {{mode: string, module: ModuleName, allKinds?: boolean}} ProfileMode */

/** What a viewer's own module can do. @type {ProfileMode} */
const BASIC = {mode: 'profile', module: 'traceconv'};
/** @type {ProfileMode} */
export const FULL = {mode: 'export_profiles', module: 'traceconv_tools'};

const BASIC_OPTIONS = ['kind', 'pid', 'heap', 'timestamps', 'annotations', 'memory', 'inputSize', 'threads'];
const TIMELINE_KINDS = ['v8', 'chrome', 'track-event'];
/** With one of these a job reads the timeline, and so finds every kind. */
const TIMELINE_OPTIONS = ['allKinds', 'combined', 'from', 'to', 'around', 'process', 'excludeProcess'];

/** @param {Record<string, any>} settings */
export function modeFor(settings) {
  const isBasic = Object.keys(settings).every((name) => settings[name] === undefined || BASIC_OPTIONS.includes(name));
  return isBasic && !TIMELINE_KINDS.includes(settings.kind) ? BASIC : FULL;
}

/** @param {TraceconvError} error @param {Record<string, any>} settings */
function withHint(error, {kind}) {
  if (!kind && error.message.startsWith('the trace holds no profile'))
    error.message += `. A stream cannot be read twice, so for ${TIMELINE_KINDS.join(', ')} give the kind or --all-kinds`;
  return error;
}

/**
 * Reading the timeline costs as much as a conversion, so a first job does without it. If that finds nothing, and the
 * input can be read again, a second one looks at everything.
 * @template Result
 * @param {(mode: ProfileMode) => Promise<Result>} run
 * @param {{first: ProfileMode, settings: Record<string, any>, canReadAgain: () => boolean}} plan
 */
export async function runProfileJobs(run, {first, settings, canReadAgain}) {
  try {
    return await run(first);
  } catch (error) {
    const hasSeenAll = TIMELINE_KINDS.includes(settings.kind) || TIMELINE_OPTIONS.some((name) => settings[name]);
    const code = error instanceof TraceconvError && !hasSeenAll ? error.code : undefined;
    const wantsSamples = !settings.diff && (settings.kind ?? 'perf') === 'perf';
    const mayFindMore = wantsSamples && (code === 'NOTHING_SELECTED' || (code === 'BAD_FORMAT' && first === BASIC));
    if (!mayFindMore) throw error;
    if (!canReadAgain()) throw withHint(/** @type {TraceconvError} */ (error), settings);
    return run({...FULL, allKinds: true}).catch((later) => {
      // A site may have only the first module.
      throw later?.code === 'IO' && first === BASIC ? error : later;
    });
  }
}
