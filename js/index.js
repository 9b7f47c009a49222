/**
 * @typedef {import('./core/types.js').Finding} Finding
 * @typedef {import('./core/types.js').Input} Input
 * @typedef {import('./core/types.js').Progress} Progress
 * @typedef {import('./core/types.js').Report} Report
 */

export * from './api/convert.js';
export * from './api/engine.js';
export * from './api/info.js';
export * from './api/perfetto-ui.js';
export * from './api/profiles.js';
export {TraceconvError} from './core/error.js';
export {setAssets} from './core/assets.js';
