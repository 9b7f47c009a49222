// The sample's three profiles: CPU samples, native allocations and a Java heap graph.
import {at} from './recorder.js';

const UI = '__libc_init;main;ActivityThread.main;Looper.loop;Choreographer.doFrame';
const RENDER = '__start_thread;RenderThread::threadLoop;CanvasContext::draw';
const LOAD = '__start_thread;gallery::Loader::Run;gallery::Loader::LoadPhoto';
const JPEG = `${LOAD};gallery::DecodeJpeg`;

/** Each stack, root first, with its number of CPU samples and the kilobytes that it allocated and freed. */
const STACKS = [
  [`${UI};ViewRootImpl.performLayout;RecyclerView.onLayout;PhotoAdapter.onBind`, 14, 310, 280],
  [`${UI};ViewRootImpl.performLayout;RecyclerView.onLayout;TextView.onMeasure`, 9, 120, 120],
  [`${UI};ViewRootImpl.performDraw;PhotoView.onDraw`, 11, 640, 600],
  [`${RENDER};SkiaPipeline::renderFrame;SkCanvas::drawImageRect`, 19, 900, 850],
  [`${RENDER};SkiaPipeline::renderFrame;GrGpu::writePixels`, 8, 8200, 4100],
  [`${RENDER};eglSwapBuffers`, 7, 40, 40],
  [`${LOAD};gallery::ReadFile;read`, 10, 7400, 7400],
  [`${JPEG};jpeg_read_scanlines;decode_mcu`, 24, 260, 260],
  [`${JPEG};jpeg_read_scanlines;jpeg_idct_islow`, 17, 90, 90],
  [`${JPEG};gallery::Bitmap::Allocate`, 3, 32_000, 0],
  [`${LOAD};gallery::Resize`, 12, 5100, 2600],
];

/** `[class, bytes, how many, ...what each refers to]` */
const JAVA_HEAP = [
  'android.app.ActivityThread',
  240,
  1,
  [
    'com.example.gallery.GalleryActivity',
    420,
    1,
    ['androidx.recyclerview.widget.RecyclerView', 1400, 1, ['com.example.gallery.PhotoView', 980, 12]],
    ['com.example.gallery.Album', 48, 2, ['com.example.gallery.Photo', 64, 12, ['java.lang.String', 720, 1]]],
  ],
  ['android.util.LruCache', 56, 1, ['android.graphics.Bitmap', 64, 8, ['byte[]', 12_288, 1]]],
];

const internedStrings = (strings) => strings.map((str, index) => ({iid: index + 1, str}));

function internedStacks() {
  const stacks = STACKS.map(([stack]) => stack.split(';'));
  const names = [...new Set(stacks.flat())];
  return {
    mapping_paths: internedStrings(['data', 'app', 'libgallery.so']),
    mappings: {iid: 1, start: 0x7000_0000, end: 0x7010_0000, path_string_ids: [1, 2, 3]},
    function_names: internedStrings(names),
    frames: names.map((_, index) => ({iid: index + 1, function_name_id: index + 1, mapping_id: 1, rel_pc: index * 64})),
    callstacks: stacks.map((stack, index) => ({
      iid: index + 1,
      frame_ids: stack.map((name) => names.indexOf(name) + 1),
    })),
  };
}

function heapGraph(pid) {
  const classes = [];
  const objects = [];
  function add([name, self_size, count, ...children]) {
    if (!classes.includes(name)) classes.push(name);
    return Array.from({length: count}, () => {
      const references = children.flatMap(add);
      const object = {id: objects.length + 1, type_id: classes.indexOf(name) + 1, self_size};
      if (references.length) {
        Object.assign(object, {reference_field_id: references.map(() => 1), reference_object_id: references});
      }
      return objects.push(object);
    });
  }
  const roots = {root_type: 'ROOT_JNI_GLOBAL', object_ids: add(JAVA_HEAP)};
  const types = classes.map((class_name, index) => ({id: index + 1, class_name}));
  return {pid, objects, roots, types, field_names: internedStrings(['java.lang.Object member']), index: 0};
}

export function profilePackets(pid, between) {
  const start = {incremental_state_cleared: true, interned_data: internedStacks()};
  const cpuSamples = STACKS.flatMap(([, samples], index) =>
    Array.from({length: samples}, () => ({
      timestamp: at(between(420, 1020)),
      perf_sample: {cpu: 0, pid, tid: pid, callstack_iid: index + 1},
    })),
  ).sort((a, b) => a.timestamp - b.timestamp);
  const samples = STACKS.map(([, count, allocated, freed], index) => ({
    callstack_id: index + 1,
    self_allocated: allocated * 1024,
    self_freed: freed * 1024,
    alloc_count: count * 4,
    free_count: Math.floor((count * 4 * freed) / allocated),
  }));
  const dump = {pid, heap_name: 'libc.malloc', timestamp: at(1480), samples};
  const sequences = [
    [start, ...cpuSamples],
    [start, {timestamp: at(1480), profile_packet: {index: 0, process_dumps: dump}}],
    [{timestamp: at(1480), heap_graph: heapGraph(pid)}],
  ];
  return sequences.map((packets, index) =>
    packets.map((packet) => ({trusted_packet_sequence_id: index + 2, ...packet})),
  );
}
