// Builds the Worker, the deck and the programs.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exe, root, run, step, target, windows } from './run.mjs';
import { cargoTool, node } from './toolchain.mjs';

/** Whether the programs are built in cargo's `dev` profile, as `npm test` asks by default. */
const debug = () => process.env.SLOPDECK_TEST_PROFILE === 'debug';

/**
 * A hash of the files at and under `paths`.
 * @param {string[]} paths
 */
function fingerprint(paths) {
  const hash = createHash('sha256');
  const add = (/** @type {string} */ path) => {
    const full = join(root, path);
    if (!statSync(full).isDirectory()) hash.update(path).update(readFileSync(full));
    else for (const name of readdirSync(full).sort()) if (name !== 'node_modules') add(join(path, name));
  };
  paths.forEach(add);
  return hash.digest('hex');
}

/**
 * Runs `build` unless dist/<name> was made from these very inputs.
 * @param {string} name
 * @param {string[]} inputs
 * @param {() => void} build
 */
function unlessCurrent(name, inputs, build) {
  const stamp = join(root, 'dist', `.${name}.stamp`);
  const wanted = fingerprint([...inputs, 'scripts/lib/builds.mjs']);
  if (existsSync(join(root, 'dist', name)) && existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  step(`Building dist/${name}`);
  mkdirSync(join(root, 'dist'), { recursive: true });
  rmSync(stamp, { force: true });
  build();
  writeFileSync(stamp, wanted);
}

/** @param {string} crate */
function lockedVersion(crate) {
  const lock = readFileSync(join(root, 'Cargo.lock'), 'utf8');
  return new RegExp(`name = "${crate}"\\s+version = "(.+)"`).exec(lock)?.[1] ?? '';
}

/**
 * Builds a Rust Worker into dist/<name>.
 * @param {string} name
 * @param {string} crate its folder
 * @param {string[]} sources
 */
export function buildRustWorker(name, crate, sources) {
  unlessCurrent(name, [...sources, 'Cargo.toml', 'Cargo.lock'], () => {
    const npmTool = (/** @type {string} */ tool) => join(root, 'node_modules/.bin', tool + (windows ? '.cmd' : ''));
    // Left to itself, worker-build downloads these three from outside the package registries.
    const tools = {
      WASM_BINDGEN_BIN: cargoTool('wasm-bindgen-cli', lockedVersion('wasm-bindgen'), 'wasm-bindgen'),
      WASM_OPT_BIN: npmTool('wasm-opt'),
      ESBUILD_BIN: npmTool('esbuild'),
    };
    const args = ['--profile', 'worker', '--out-dir', join(root, 'dist', name), crate];
    run(cargoTool('worker-build', lockedVersion('worker'), 'worker-build'), args, tools);
  });
}

export function buildWorker() {
  buildRustWorker('worker', '.', ['src', 'crates/core/src', 'crates/core/Cargo.toml', 'migrations']);
}

export function buildDeck() {
  unlessCurrent('deck', ['deck-pwa', 'package-lock.json'], () => {
    run(node, ['node_modules/vite/bin/vite.js', 'build', 'deck-pwa', '--logLevel', 'warn']);
  });
}

/**
 * Where a program is built to.
 * @param {string} name
 */
export function program(name) {
  return join(target, debug() ? 'debug' : 'release', name + exe);
}

/** @param {string[]} packages */
export function buildPrograms(...packages) {
  step(`Building ${packages.join(', ')}`);
  const chosen = packages.flatMap((name) => ['--package', name]);
  run('cargo', ['build', '--locked', '--target-dir', target, ...(debug() ? [] : ['--release']), ...chosen]);
}

export const WORKERS = ['slopdeck-worker', 'slopdeck-baseline'];
/** cargo's flags for every crate but those. */
export const NATIVE = ['--locked', '--workspace', ...WORKERS.flatMap((name) => ['--exclude', name])];

export function buildEverything() {
  buildWorker();
  buildDeck();
  step('Building the programs');
  // `--all-targets` turns on the same features as `cargo test`, so the two share every dependency.
  run('cargo', ['build', ...NATIVE, '--target-dir', target, debug() ? '--all-targets' : '--release']);
  packKeypad();
}

/** Validates the built plugin and zips it as dist/<id>.streamDeckPlugin. */
export function packKeypad() {
  step('Packing the keypad plugin');
  const folder = join(root, 'dist/dev.slopdeck.keypad.sdPlugin');
  rmSync(folder, { recursive: true, force: true });
  run(program('slopdeck-keypad'), ['bundle', 'dist']);
  const flags = ['--output', 'dist', '--force', '--no-update-check', '--no-file-list'];
  run(node, ['node_modules/@elgato/cli/bin/streamdeck.mjs', 'pack', folder, ...flags]);
}
