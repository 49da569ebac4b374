// Exports the mascot of deck-pwa/brand for the keypad, which compiles it in. Run it after redrawing him.

import { readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const ART_FILE = fileURLToPath(new URL('../crates/keypad/art/clawd.json', import.meta.url));

/** @returns {Promise<string>} what `ART_FILE` should hold */
export async function exportArt() {
  const entry = fileURLToPath(new URL('../deck-pwa/brand/index.ts', import.meta.url));
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: 'esm', write: false });
  const brand = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  return `${JSON.stringify({ palette: brand.PALETTE, animations: brand.ANIMATIONS, icon: brand.icon() }, null, 2)}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const art = await exportArt();
  // Touching the file would make cargo build the keypad again.
  if (art !== (await readFile(ART_FILE, 'utf8').catch(() => ''))) await writeFile(ART_FILE, art);
}
