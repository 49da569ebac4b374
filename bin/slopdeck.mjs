#!/usr/bin/env node
// The npm package's `slopdeck`: runs this system's native program, and tells it where the gateway and a Node are.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { exe, main, root, Stop, windows } from '../scripts/lib/run.mjs';
import { node, useToolchain } from '../scripts/lib/toolchain.mjs';

await main(() => {
  const system = `${process.platform}-${process.arch}`;
  const program = ['target/release', `dist/bin/${system}`]
    .map((folder) => join(root, folder, `slopdeck${exe}`))
    .find((path) => existsSync(path));
  if (!program) throw new Stop(`There is no slopdeck for ${system} here. \`npm run build\` in a checkout makes one.`);

  const args = process.argv.slice(2);
  /** @type {NodeJS.ProcessEnv} */
  const env = { ...process.env, SLOPDECK_PACKAGE_DIR: root };
  const runsWrangler = ['serve', 'deploy'].includes(args[0] ?? '') && !args.some((arg) => /^(-h|--help)$/.test(arg));
  if (runsWrangler && !env.SLOPDECK_NODE) {
    useToolchain({ rust: false });
    env.SLOPDECK_NODE = node;
  }

  const child = spawn(program, args, { stdio: 'inherit', env });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // A Windows console signals the child itself.
    process.on(signal, () => windows || child.kill(signal));
  }
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
});
