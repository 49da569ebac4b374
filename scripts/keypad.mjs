// `npm run build:keypad`: the plugin for this platform, validated and zipped as dist/<id>.streamDeckPlugin.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildPrograms, program } from './lib/builds.mjs';
import { main, root, run, step } from './lib/run.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';

await main(() => {
  useToolchain({ rust: true });
  installPackages();
  run(node, ['scripts/keypad-art.mjs']);
  buildPrograms('slopdeck-keypad');

  step('Packing the keypad plugin');
  const folder = join(root, 'dist/dev.slopdeck.keypad.sdPlugin');
  rmSync(folder, { recursive: true, force: true });
  run(program('slopdeck-keypad'), ['bundle', 'dist']);
  const flags = ['--output', 'dist', '--force', '--no-update-check', '--no-file-list'];
  run(node, ['node_modules/@elgato/cli/bin/streamdeck.mjs', 'pack', folder, ...flags]);
});
