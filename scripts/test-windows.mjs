// `npm run test:windows`: builds the Windows programs on Linux, and tests them under Wine with the Windows Claude Code.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildDeck, buildWorker } from './lib/builds.mjs';
import { main, root, run, Stop } from './lib/run.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';
import { buildWindowsPrograms, installWindowsTools } from './lib/windows.mjs';

await main(() => {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Stop('These tests run the Windows programs under Wine, so they need Linux on x86-64.');
  }
  useToolchain({ rust: true });
  installPackages();
  installWindowsTools();
  buildWorker();
  buildDeck();
  buildWindowsPrograms();
  const files = readdirSync(join(root, 'tests/windows')).filter((file) => file.endsWith('.test.mjs'));
  const flags = ['--test', '--test-concurrency=2', '--test-timeout=600000', '--test-reporter=spec'];
  run(node, [...flags, ...files.map((file) => `tests/windows/${file}`)]);
});
