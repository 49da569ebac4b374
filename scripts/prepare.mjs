// Runs after `npm install`. If the machine's Node is too old for wrangler, it puts a newer one where `npx` looks first.
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { exe, root, Stop, windows } from './lib/run.mjs';
import { machineNodeServes, node, useToolchain } from './lib/toolchain.mjs';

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
