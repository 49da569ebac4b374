// `npm run pictures [-- --all FOLDER]`: builds the gateway, then draws the deck's pictures on a Node that wrangler takes.
import { buildDeck, buildWorker } from './lib/builds.mjs';
import { main, run } from './lib/run.mjs';
import { installTestTools } from './lib/test-tools.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';

await main(() => {
  useToolchain({ rust: true });
  installPackages();
  installTestTools();
  buildWorker();
  buildDeck();
  run(node, ['scripts/draw-pictures.mjs', ...process.argv.slice(2)]);
});
