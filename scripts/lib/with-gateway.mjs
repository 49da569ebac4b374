// Runs a script that needs the built gateway and the test tools.
import { buildDeck, buildWorker } from './builds.mjs';
import { run } from './run.mjs';
import { installTestTools } from './test-tools.mjs';
import { installPackages, node, useToolchain } from './toolchain.mjs';

/**
 * Sets up the test tools and builds the gateway, then runs a Node that is new enough for wrangler.
 * @param {string[]} args
 */
export function runWithGateway(args) {
  useToolchain({ rust: true });
  installPackages();
  installTestTools();
  buildWorker();
  buildDeck();
  run(node, args);
}
