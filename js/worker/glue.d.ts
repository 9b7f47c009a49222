/** The function that Emscripten generates beside a wasm module. */
export default function glue(settings: object): Promise<any>;
