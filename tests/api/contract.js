// What the API promises everywhere. Each case runs in Node and in a page, so it uses only what both have.
// It gets the package, the sample and a long trace as bytes, and helpers; it returns what `expected` describes.

export const CASES = {
  'every kind of input gives the same bytes': {
    async run({convert, sample, digest}) {
      const padded = new Uint8Array(sample.length + 7);
      padded.set(sample, 3);
      async function* oddChunks() {
        yield new Uint8Array();
        for (let start = 0; start < sample.length; start += 4099) yield sample.subarray(start, start + 4099);
      }
      const inputs = [
        sample,
        sample.slice().buffer,
        padded.subarray(3, -4),
        new DataView(padded.buffer, 3, sample.length),
        new Blob([sample]),
        new Blob([sample]).stream(),
        new Blob([sample]).stream().pipeThrough(new CompressionStream('gzip')),
        oddChunks(),
      ];
      return [...new Set(await Promise.all(inputs.map((input) => digest(convert(input).stream))))];
    },
    expected: ({sampleDigest}) => [sampleDigest],
  },

  'the report counts what went in and out': {
    async run({convert, sample}) {
      const {stream, report} = convert(sample);
      const {size} = await new Response(stream).blob();
      const {inputFormat, inputBytes, outputBytes, warnings} = await report;
      return [inputFormat, inputBytes - sample.length, outputBytes - size, warnings];
    },
    expected: () => ['perfetto', 0, 0, ['Not converted: 134 perf_sample, 1 profile_packet, 1 heap_graph']],
  },

  'strict passes a whole trace, and makes a cut one an error that has the report': {
    async run({convert, info, listProfiles, convertProfiles, openEngine, sample}) {
      const engine = openEngine();
      const calls = [
        (input, options) => convert(input, options).stream.pipeTo(new WritableStream()),
        info,
        listProfiles,
        convertProfiles,
        (input, options) => engine.load(input, options),
      ];
      const outcomeOf = (call) =>
        call.then(
          () => 'passed',
          ({code, report}) => `${code} ${report.counters.cut_short}`,
        );
      const cut = sample.subarray(0, -1);
      const outcomes = [];
      for (const call of calls) {
        const runs = [call(sample, {strict: true}), call(cut, {strict: false}), call(cut, {strict: true})];
        outcomes.push(await Promise.all(runs.map(outcomeOf)));
      }
      const cutsInEngine = engine.report.counters.cut_short;
      engine.close();
      return {outcomes, cutsInEngine};
    },
    expected: () => ({outcomes: Array(5).fill(['passed', 'passed', 'DATA_LOSS 1']), cutsInEngine: 1}),
  },

  'progress rises to 1, also for a stream of a given size': {
    async run({convert, long, digest}) {
      const fractions = [];
      // The input holds back its second half until progress has been heard of.
      async function* slowly() {
        let start = long.length >> 1;
        yield long.subarray(0, start);
        while (!fractions.some((fraction) => fraction > 0)) {
          await new Promise((resolve) => setTimeout(resolve, 20));
          yield long.subarray(start, ++start);
        }
        yield long.subarray(start);
      }
      const onProgress = ({fraction}) => fractions.push(fraction);
      await digest(convert(slowly(), {inputSize: long.length, onProgress}).stream);
      return {
        falls: fractions.some((fraction, index) => fraction < fractions[index - 1]),
        firstIsPartial: fractions.find((fraction) => fraction > 0) < 0.6,
        last: fractions.at(-1),
      };
    },
    expected: () => ({falls: false, firstIsPartial: true, last: 1}),
  },

  'a job waits for its reader': {
    async run({convert, long}) {
      let isDone = false;
      const waiting = convert(long, {onProgress: ({fraction}) => (isDone ||= fraction === 1)});
      const reader = waiting.stream.getReader();
      const {value: first} = await reader.read();
      const copy = first.slice();
      // By the end of two more such jobs, one that ran ahead would be done.
      for (let count = 0; count < 2; count++) await convert(long).stream.pipeTo(new WritableStream());
      const wasDone = isDone;
      while (!(await reader.read()).done);
      return {wasDone, isDone, chunkLasts: first.every((byte, index) => byte === copy[index])};
    },
    expected: () => ({wasDone: false, isDone: true, chunkLasts: true}),
  },

  'an abort rejects the stream and the report with its reason, at any stage': {
    async run({convert, long}) {
      const reasons = [];
      for (const chunksRead of [-1, 0, 1]) {
        const stop = new AbortController();
        if (chunksRead < 0) stop.abort('before');
        const {stream, report} = convert(long, {signal: stop.signal});
        const reader = stream.getReader();
        if (chunksRead > 0) await reader.read();
        stop.abort(`after ${chunksRead}`);
        reasons.push(await report.catch((reason) => reason), await reader.read().catch((reason) => reason));
      }
      return reasons;
    },
    expected: () => ['before', 'before', 'after 0', 'after 0', 'after 1', 'after 1'],
  },

  'an abort cancels an input that has stalled': {
    async run({convert}) {
      const stop = new AbortController();
      let wasCancelled = false;
      const source = {pull: () => stop.abort(), cancel: () => (wasCancelled = true)};
      const {report} = convert(new ReadableStream(source, {highWaterMark: 0}), {signal: stop.signal});
      return [await report.catch(({name}) => name), wasCancelled];
    },
    expected: () => ['AbortError', true],
  },

  'cancelling the stream ends the job': {
    async run({convert, long}) {
      const {stream, report} = convert(long);
      const reader = stream.getReader();
      await reader.read();
      await reader.cancel('enough');
      return report.catch((reason) => reason);
    },
    expected: () => 'enough',
  },

  'a failure is a TraceconvError with a code': {
    async run({convert, sample, TraceconvError}) {
      async function* text() {
        yield 'text';
      }
      const conversions = [
        convert(new Uint8Array()),
        convert(new TextEncoder().encode('Dear diary,')),
        convert(sample, {format: 'xml'}),
        convert(sample, {trunkate: 'end'}),
        convert(sample, {memory: 'plenty'}),
        convert(42),
        convert(undefined),
        convert(text()),
      ];
      const codeOf = (error) => error instanceof TraceconvError && error.code;
      return Promise.all(conversions.map(({stream}) => stream.pipeTo(new WritableStream()).catch(codeOf)));
    },
    expected: () => ['BAD_FORMAT', 'BAD_FORMAT', ...Array(6).fill('BAD_OPTION')],
  },

  "an error of the caller's own stream or callback fails the job": {
    async run({convert, sample}) {
      const fail = () => {
        throw new Error('mine');
      };
      const conversions = [convert(new ReadableStream({pull: fail})), convert(sample, {onProgress: fail})];
      return Promise.all(
        conversions.map(({stream}) => stream.pipeTo(new WritableStream()).catch(({message}) => message)),
      );
    },
    expected: () => ['mine', 'mine'],
  },
};
