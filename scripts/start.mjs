// `npm start`: sets up, builds, and hands over to the guided install or to `slopdeck serve`.
import { existsSync } from 'node:fs';
import { beginPrograms, buildDeck, buildPrograms, buildWorker, program } from './lib/builds.mjs';
import { handOver, inStages, main, root, step } from './lib/run.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';

await main(() => {
  if (!existsSync(program('slopdeck')))
    step('The first start builds everything, which takes about three minutes on two cores.');
  inStages([
    () => {
      useToolchain({ rust: true });
      beginPrograms('slopdeck');
    },
    installPackages,
    buildDeck,
    () => buildPrograms('slopdeck'),
    () => buildWorker('quick'),
  ]);

  const flags = process.argv.slice(2);
  return handOver(program('slopdeck'), flags.length > 0 ? ['serve', ...flags] : ['start'], {
    // npm has moved to the package's folder, but a relative --state is meant from where the user stands.
    cwd: process.env.INIT_CWD,
    env: { ...process.env, SLOPDECK_PACKAGE_DIR: root, SLOPDECK_NODE: node },
  });
});
