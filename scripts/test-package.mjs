// `npm run test:package`: installs the last commit in each of the ways that it ships. It builds everything three times.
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
  run(node, ['--test', 'tests/package/installs.mjs']);
});
