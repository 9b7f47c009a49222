// Makes gallery.pftrace, the trace of an imaginary photo app that starts, scrolls and opens a photo:
//   node samples/make-gallery.js > samples/gallery.pftrace
import {trace} from '../tests/support/encode.js';
import {profilePackets} from './profiles.js';
import {at, Recorder} from './recorder.js';

const APP = {pid: 4200, name: 'com.example.gallery'};
const COMPOSITOR = {pid: 610, name: '/system/bin/surfaceflinger'};
const MAIN = {process: APP, tid: 4200, name: 'example.gallery', cpu: 0};
const RENDER = {process: APP, tid: 4218, name: 'RenderThread', cpu: 1};
const DECODER = {process: APP, tid: 4231, name: 'ImageDecoder', cpu: 2};
const FLINGER = {process: COMPOSITOR, tid: 610, name: 'surfaceflinger', cpu: 3};
const FRAME_MS = 1000 / 60;

const recorder = new Recorder([MAIN, RENDER, DECODER, FLINGER]);
const CACHE = recorder.track({name: 'Bitmap cache', counter: {unit: 'UNIT_SIZE_BYTES'}}, APP);
const GESTURES = recorder.track({name: 'Gestures'}, APP);

// A fixed sequence, so that the file is the same every time.
let seed = 1;
const between = (low, high) => low + ((seed = (seed * 48271) % 2147483647) / 2147483647) * (high - low);

/** Gives the time at which the frame is on the screen. */
function frame(start, layoutMs = between(0.6, 2)) {
  const drawn = recorder.run(MAIN, start, [
    'Choreographer#doFrame',
    ['layout', layoutMs],
    ['Record View#draw()', between(0.8, 1.6)],
  ]);
  const rendered = recorder.run(RENDER, drawn + 0.1, ['DrawFrame', between(2, 4.5)], MAIN);
  return recorder.run(FLINGER, rendered + 0.2, ['composite', between(1, 2)], RENDER);
}

let photos = 0;
let cachedBytes = 0;

/** The main thread asks for a photo, and a flow leads to where it is decoded. */
function loadPhoto(start, width, decodeMs) {
  const flow = ++photos;
  const args = {file: `IMG_${2040 + flow}.jpg`, width};
  recorder.slice(MAIN, start, 0.2, 'loader', 'RequestPhoto', {args, flow_ids: flow});
  recorder.slice(DECODER, start + 0.5, decodeMs, 'loader', 'LoadPhoto', {args, terminating_flow_ids: flow});
  recorder.slice(DECODER, start + 0.6, decodeMs * 0.2, 'io', 'ReadFile');
  recorder.slice(DECODER, start + 0.7 + decodeMs * 0.2, decodeMs * 0.7, 'codec', 'DecodeJpeg');
  const end = recorder.run(DECODER, start + 0.4, [undefined, decodeMs + 0.2], MAIN);
  recorder.count(CACHE, end, (cachedBytes += width * width * 3));
}

function gesture(name, start, frames, eachFrame) {
  recorder.frequency(start, 2_400_000);
  recorder.slice(GESTURES, start, frames * FRAME_MS, 'input', name);
  for (let index = 0; index < frames; index++) eachFrame(start + 0.3 + index * FRAME_MS, index);
  recorder.frequency(start + frames * FRAME_MS, 600_000);
}

recorder.frequency(0, 1_800_000);
const bound = recorder.run(MAIN, 1, ['bindApplication', ['OpenDexFilesFromOat', 38], ['Application.onCreate', 54]]);
const started = recorder.run(MAIN, bound + 2, ['activityStart', ['inflate', 46], ['performResume', 17]]);
for (let index = 0; index < 12; index++) loadPhoto(bound + 6 + index * 9, 256, between(5, 8));
recorder.instant(MAIN, frame(started + 4, 21), 'startup', 'FirstFrame');

gesture('Fling', 420, 36, (start, index) => {
  // One frame misses its deadline, as something to find.
  if (index === 15) return;
  frame(start, index === 14 ? 19 : undefined);
  if (index % (index < 18 ? 2 : 5) === 0) loadPhoto(start + 0.1, 256, between(6, 13));
  if (index % 3 === 0) recorder.marker(MAIN, start + 0.2, `C|${APP.pid}|scrollY|${Math.round(900 * index ** 0.6)}`);
});

gesture('Open photo', 1250, 14, (start, index) => {
  frame(start);
  if (index === 0) loadPhoto(start + 0.1, 3024, 140);
});

const CLOCK_IDS = {monotonic: 3, monotonicCoarse: 4, boottime: 6};
const device = {
  utsname: {sysname: 'Linux', release: '6.1.0', machine: 'aarch64'},
  android_build_fingerprint: 'example/phone/phone:15/SAMPLE/1:userdebug/test-keys',
  num_cpus: 4,
};
process.stdout.write(
  trace(
    {clock_snapshot: {clocks: Object.values(CLOCK_IDS).map((clock_id) => ({clock_id, timestamp: at(0)}))}},
    {system_info: device},
    recorder.packets(),
    profilePackets(APP.pid, between),
  ),
);
