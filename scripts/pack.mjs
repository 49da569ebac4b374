// Builds what the npm package holds. `npm pack` runs it first, and so does an install from a git URL.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildDeck, buildPrograms, buildWorker, program, tuneForShipping } from './lib/builds.mjs';
import { exe, main, root, Stop } from './lib/run.mjs';
import { installPackages, useToolchain } from './lib/toolchain.mjs';

await main(() => {
  const hosted = process.env.SLOPDECK_DEFAULT_GATEWAY;
  if (hosted && !/^https?:\/\/[^\s?#@]+$/.test(hosted)) {
    throw new Stop('SLOPDECK_DEFAULT_GATEWAY must be an address such as https://deck.example.com.');
  }
  // These describe the npm command that runs this script, and would redirect the one that installs the build's tools.
  for (const option of ['global', 'location', 'prefix', 'dry_run']) delete process.env[`npm_config_${option}`];
  useToolchain({ rust: true });
  installPackages();
  tuneForShipping();
  buildWorker();
  buildDeck();
  buildPrograms('slopdeck');

  const folder = join(root, 'dist/bin', `${process.platform}-${process.arch}`);
  mkdirSync(folder, { recursive: true });
  for (const name of ['slopdeck', 'slopdeck-relay']) copyFileSync(program(name), join(folder, name + exe));
});
