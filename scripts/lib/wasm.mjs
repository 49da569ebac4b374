// Turns a Worker's compiled wasm into the two files that workerd and Cloudflare load.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { exe, root, run, target } from './run.mjs';
import { node } from './toolchain.mjs';

/** What rustc and wasm-bindgen emit. With `--all-features`, wasm-opt could add some that workerd lacks. */
const FEATURES = [
  'mutable-globals',
  'sign-ext',
  'nontrapping-float-to-int',
  'bulk-memory',
  'multivalue',
  'reference-types',
  'exception-handling',
];

/**
 * Writes index.js and index_bg.wasm into `folder`.
 * @param {string} wasm
 * @param {string[]} objects the classes of its Durable Objects
 * @param {string} folder
 * @param {{ optimise: boolean }} options
 */
export function bundleWorker(wasm, objects, folder, { optimise }) {
  const draft = `${wasm}.glue`;
  rmSync(draft, { recursive: true, force: true });
  run(join(target, 'release', `slopdeck-bindgen${exe}`), [wasm, draft]);
  // workerd gives a compiled module for a plain import, and does not know source phase imports.
  const glue = join(draft, 'index.js');
  writeFileSync(glue, readFileSync(glue, 'utf8').replace('import source ', 'import '));

  mkdirSync(folder, { recursive: true });
  const bound = join(draft, 'index_bg.wasm');
  const finished = join(folder, 'index_bg.wasm');
  if (optimise) {
    // This drops the names of functions. A panic still tells its file and line.
    const flags = ['-O', ...FEATURES.map((feature) => `--enable-${feature}`)];
    run(node, ['node_modules/binaryen/bin/wasm-opt', ...flags, bound, '--output', finished]);
  } else {
    copyFileSync(bound, finished);
  }

  const main = [
    `import * as rust from 'slopdeck-glue';`,
    `import { durable } from './entry.js';`,
    `export { default } from './entry.js';`,
    ...objects.map((name) => `export const ${name} = durable(rust.${name});`),
  ];
  // It is loaded only now, as this script may have installed it a moment ago.
  createRequire(import.meta.url)('esbuild').buildSync({
    stdin: { contents: main.join('\n'), resolveDir: join(root, 'crates/bindgen') },
    alias: { 'slopdeck-glue': glue },
    external: ['./index_bg.wasm', 'cloudflare:*'],
    bundle: true,
    minify: true,
    format: 'esm',
    outfile: join(folder, 'index.js'),
  });
}
