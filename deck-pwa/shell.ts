// A build step for what makes the deck an app: icons, manifests, the service worker and the fonts' licences.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { encode } from 'fast-png';
import type { Plugin } from 'vite';
import { icon, PALETTE } from './brand/index.ts';

const ICON_SIZES = [192, 512];
const FONTS = ['jersey-10', 'jetbrains-mono'];

function iconPng(size: number): Uint8Array {
  const rows = icon();
  const scale = rows.length / size;
  const data = Buffer.alloc(size * size * 3);
  for (let at = 0; at < size * size; at++) {
    const letter = rows[Math.floor(Math.floor(at / size) * scale)]?.[Math.floor((at % size) * scale)] ?? '.';
    data.write(PALETTE[letter]?.slice(1) ?? '', at * 3, 'hex');
  }
  return encode({ width: size, height: size, channels: 3, data }, { zlib: { level: 9 } });
}

const manifest = {
  name: 'slopdeck',
  description: 'Watch Claude Code work and answer its prompts',
  scope: '/',
  display: 'standalone',
  display_override: ['fullscreen'],
  background_color: '#000000',
  theme_color: '#000000',
  icons: ICON_SIZES.map((size) => ({
    src: `/icon-${size}.png`,
    sizes: `${size}x${size}`,
    type: 'image/png',
    purpose: 'any maskable',
  })),
};

export function shell(): Plugin {
  const { resolve } = createRequire(import.meta.url);
  return {
    name: 'shell',
    enforce: 'post',
    generateBundle(_, bundle) {
      const emit = (fileName: string, source: string | Uint8Array): string =>
        this.emitFile({ type: 'asset', fileName, source });
      const assets = Object.keys(bundle).filter((name) => name.startsWith('assets/'));
      const worker = readFileSync(new URL('service-worker.js', import.meta.url), 'utf8');
      emit('sw.js', `const ASSETS = ${JSON.stringify(assets.map((name) => `/${name}`))};\n${worker}`);
      // With no start_url, iOS adds the page's own address to the Home Screen, pairing and all.
      emit('manifest.webmanifest', JSON.stringify(manifest));
      emit('rooted.webmanifest', JSON.stringify({ ...manifest, id: '/', start_url: '/' }));
      for (const size of ICON_SIZES) emit(`icon-${size}.png`, iconPng(size));
      for (const font of FONTS) emit(`licences/${font}.txt`, readFileSync(resolve(`@fontsource/${font}/LICENSE`)));
    },
  };
}
