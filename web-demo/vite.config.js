import {fileURLToPath} from 'node:url';
import {defineConfig} from 'vite';

export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  // Relative URLs let the site live in any folder of any server.
  base: './',
  appType: 'mpa',
  build: {outDir: '../build/demo', emptyOutDir: true, assetsInlineLimit: 0, license: {fileName: 'licenses.md'}},
  preview: {host: '127.0.0.1'},
});
