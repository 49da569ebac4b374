// `npm test [-- quick | lint | rust | AREA…]`: installs what is missing, then lints, builds and runs every test.
// An area is a folder of tests/, and `quick` is `lint` and `rust` together.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { beginWorker, buildEverything, NATIVE, PROGRAMS, WORKERS } from './lib/builds.mjs';
import { main, root, run, Stop, step } from './lib/run.mjs';
import { installTestTools } from './lib/test-tools.mjs';
import { installPackages, node, OTHER_SYSTEMS, rustForOtherSystems, useToolchain, WASM } from './lib/toolchain.mjs';

process.env.SLOPDECK_TEST_PROFILE ??= 'debug';

/** The name under which the crate `ring` links. */
const RING = 'ring_core_0_17_14_';

function lint() {
  step('rustfmt, Biome and the type checker');
  run('cargo', ['fmt', '--all', '--check']);
  run(node, ['node_modules/@biomejs/biome/bin/biome', 'check', '--error-on-warnings']);
  for (const project of ['.', 'deck-pwa']) run(node, ['node_modules/typescript/bin/tsc', '--project', project]);
  step('clippy');
  const strictly = ['--', '--deny', 'warnings'];
  run('cargo', ['clippy', '--locked', ...NATIVE, '--all-targets', ...strictly]);
  run('cargo', [
    'clippy',
    '--locked',
    '--target',
    WASM,
    ...WORKERS.flatMap((name) => ['--package', name]),
    ...strictly,
  ]);
}

/** Type-checks and lints the code for macOS and Windows. */
function lintForOtherSystems() {
  const env = rustForOtherSystems();
  step(`clippy for ${OTHER_SYSTEMS.join(' and ')}`);
  const targets = OTHER_SYSTEMS.flatMap((system) => [
    ...['--target', system],
    // ring would compile C with that system's own compiler. A check links nothing, so its build script is left out.
    ...['--config', `target.${system}.${RING}.rustc-cfg=[]`],
  ]);
  run('cargo', ['clippy', '--locked', ...targets, ...PROGRAMS, '--all-targets', '--', '--deny', 'warnings'], env);
}

/** @param {string} area */
function testFiles(area) {
  const files = readdirSync(join(root, 'tests', area)).filter((file) => file.endsWith('.test.mjs'));
  return files.map((file) => `tests/${area}/${file}`);
}

await main(() => {
  // These take builds of their own, so `npm run test:package` and `npm run test:windows` run them.
  const apart = ['package', 'windows'];
  const areas = readdirSync(join(root, 'tests')).filter((area) => !apart.includes(area) && testFiles(area).length > 0);
  const all = ['lint', 'rust', ...areas];
  const named = process.argv.slice(2).flatMap((part) => (part === 'quick' ? ['lint', 'rust'] : [part]));
  const wanted = named.length > 0 ? named : all;
  const unknown = wanted.find((part) => !all.includes(part));
  if (unknown) throw new Stop(`There are no tests called "${unknown}". Choose from: quick, ${all.join(', ')}.`);

  const files = areas.filter((area) => wanted.includes(area)).flatMap(testFiles);
  const linux = process.platform === 'linux';
  useToolchain({ rust: true });
  if (linux && files.length > 0) beginWorker();
  installPackages();
  if (linux) installTestTools();
  if (wanted.includes('lint')) lint();
  if (linux && wanted.includes('lint')) lintForOtherSystems();
  if (wanted.includes('rust')) {
    step('Rust tests');
    run('cargo', ['test', '--locked', ...PROGRAMS, '--quiet']);
  }
  if (files.length === 0) return;
  if (!linux) return step(`Left out, as they need Linux: the system tests (${areas.join(', ')})`);
  buildEverything();
  step('System tests');
  // They spend most of their time waiting, so more run at once than there are cores.
  const concurrency = Math.min(availableParallelism() + 4, 12);
  run(node, ['--test', `--test-concurrency=${concurrency}`, '--test-timeout=420000', '--test-reporter=spec', ...files]);
});
