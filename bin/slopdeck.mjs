#!/usr/bin/env node
// The npm package's `slopdeck`: runs this system's native program, and tells it where the gateway and a Node are.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exe, handOver, main, root, Stop, target } from '../scripts/lib/run.mjs';
import { node, useToolchain } from '../scripts/lib/toolchain.mjs';

await main(() => {
  const system = `${process.platform}-${process.arch}`;
  const program = [join(target, 'release'), join(root, 'dist/bin', system)]
    .map((folder) => join(folder, `slopdeck${exe}`))
    .find((path) => existsSync(path));
  if (!program) throw new Stop(`There is no slopdeck for ${system} here. \`npm run build\` in a checkout makes one.`);

  const args = process.argv.slice(2);
  /** @type {NodeJS.ProcessEnv} */
  const env = { ...process.env, SLOPDECK_PACKAGE_DIR: root };
  const runsWrangler = args[0] === 'deploy' && !args.some((arg) => /^(-h|--help)$/.test(arg));
  if (runsWrangler && !env.SLOPDECK_NODE) {
    useToolchain({ rust: false });
    env.SLOPDECK_NODE = node;
  }

  return handOver(program, args, { env });
});
