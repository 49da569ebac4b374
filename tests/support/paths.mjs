// Where the tests find what `npm test` has built and fetched, and where they may write.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export { program } from '../../scripts/lib/builds.mjs';
export { root } from '../../scripts/lib/run.mjs';
export { claudeBin } from '../../scripts/lib/test-tools.mjs';

const made = [];
process.on('exit', () => {
  if (process.env.SLOPDECK_TEST_KEEP) return;
  for (const folder of made) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** A new folder, deleted when the test file ends unless SLOPDECK_TEST_KEEP is set. */
export function scratch(name) {
  made.push(realpathSync(mkdtempSync(join(tmpdir(), `sd-${name}-`))));
  return made.at(-1);
}
