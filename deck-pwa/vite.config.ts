// Builds the deck into dist/deck, which the Worker serves as its static assets.

import { defineConfig } from 'vite';
import { shell } from './shell.ts';

export default defineConfig({
  plugins: [shell()],
  build: {
    outDir: '../dist/deck',
    emptyOutDir: true,
    target: ['safari15', 'chrome106'],
    modulePreload: { polyfill: false },
    // The content security policy admits no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: 'licences/scripts.txt' },
  },
});
