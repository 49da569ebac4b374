// `npm start`: sets up, builds, and hands over to `slopdeck serve`.
import { spawn } from 'node:child_process';
import { buildDeck, buildPrograms, buildWorker, program } from './lib/builds.mjs';
import { main, root, windows } from './lib/run.mjs';
import { installPackages, node, useToolchain } from './lib/toolchain.mjs';

await main(() => {
  useToolchain({ rust: true });
  installPackages();
  buildWorker();
  buildDeck();
  buildPrograms('slopdeck');

  const serve = spawn(program('slopdeck'), ['serve', ...process.argv.slice(2)], {
    // npm has moved to the package's folder, but a relative --state is meant from where the user stands.
    cwd: process.env.INIT_CWD,
    stdio: 'inherit',
    env: { ...process.env, SLOPDECK_PACKAGE_DIR: root, SLOPDECK_NODE: node },
  });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // On Windows the console has told the child already, and `kill` would end it before it had tidied up.
    process.on(signal, () => windows || serve.kill(signal));
  }
  serve.on('exit', (code) => process.exit(code ?? 1));
});
