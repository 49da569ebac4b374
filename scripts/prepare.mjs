// Runs after `npm install`. If the machine's Node is too old for wrangler, it puts a newer one where `npx` looks first.
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { exe, root, Stop, windows } from './lib/run.mjs';
import { machineNodeServes, node, useToolchain } from './lib/toolchain.mjs';

// npm sets this while it prepares a git dependency. It then packs the clone without running `prepack`.
if (process.env._PACOTE_NO_PREPARE_) {
  // Without the flag, npm reports success and leaves a link to the clone, which it has deleted.
  if (process.env.npm_config_global === 'true' && process.env.npm_config_install_links !== 'true') {
    console.error('A global install from git needs one more flag: npm install --global --install-links <git URL>');
    process.exit(1);
  }
  await import('./pack.mjs');
}

// `npm start` runs npm under the fetched Node, which serves, but the machine's own still does not.
if (!machineNodeServes || process.env.SLOPDECK_LINK_NODE === '1') {
  try {
    useToolchain({ rust: false });
    const bin = join(root, 'node_modules/.bin');
    mkdirSync(bin, { recursive: true });
    rmSync(join(bin, `node${exe}`), { force: true });
    (windows ? copyFileSync : symlinkSync)(node, join(bin, `node${exe}`));
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    console.error(`wrangler will not run yet. ${error.message}`);
  }
}
