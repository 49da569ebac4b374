// `npm run build:keypad`: the plugin for this platform, validated and zipped as dist/<id>.streamDeckPlugin.
import { buildPrograms, packKeypad } from './lib/builds.mjs';
import { main, run } from './lib/run.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';

await main(() => {
  useToolchain({ rust: true });
  installPackages();
  run(node, ['scripts/keypad-art.mjs']);
  buildPrograms('slopdeck-keypad');
  packKeypad();
});
