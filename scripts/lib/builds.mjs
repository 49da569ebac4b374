// Builds the Worker, the deck and the programs.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import { exe, root, run, step, target } from './run.mjs';
import { node, WASM } from './toolchain.mjs';
import { bundleWorker } from './wasm.mjs';

const BINDGEN = 'slopdeck-bindgen';
const CARGO_BUILD = ['build', '--locked', '--target-dir', target];

/**
 * How the programs are built. `npm test` asks for `debug`, a checkout's own are `release`, and `ship` is tuned.
 * It is kept in a variable, so that the processes of the tests and the benchmark find the same programs.
 */
const profile = () => process.env.SLOPDECK_TEST_PROFILE ?? 'release';

/** Has every later build made as for a package, which takes several times as long. */
export function tuneForShipping() {
  process.env.SLOPDECK_TEST_PROFILE = 'ship';
}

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
  mkdirSync(join(root, 'dist'), { recursive: true });
  for (const old of [stamp, join(root, 'dist', name)]) rmSync(old, { recursive: true, force: true });
  build();
  writeFileSync(stamp, wanted);
}

/**
 * Runs `cargo build`, which shows its own progress.
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
function cargo(args, env) {
  run('cargo', [...CARGO_BUILD, ...args], env);
}

/**
 * Begins `cargo build` in the background, where it uses the cores that other steps leave idle. It prints nothing, so run
 * the same build afterwards, which waits for it and shows any error.
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
function beginCargo(args, env) {
  const child = spawn('cargo', [...CARGO_BUILD, ...args], {
    cwd: root,
    stdio: 'ignore',
    env: { ...process.env, ...env },
  });
  child.on('error', () => {}).unref();
  if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
  process.on('exit', () => child.kill());
}

/** @typedef {'quick' | 'tuned'} Finish A quick Worker serves one machine. Only a tuned one is packed or deployed. */
const WORKER_PROFILES = { quick: 'release', tuned: 'worker' };

/**
 * @param {string} name
 * @param {Finish} finish
 */
function workerFlags(name, finish) {
  return ['--package', `slopdeck-${name}`, '--target', WASM, '--profile', WORKER_PROFILES[finish]];
}

/** The `worker` crate expects wasm-bindgen's macro to use the futures of `js_sys`. */
const WORKER_ENV = { WASM_BINDGEN_USE_JS_SYS: '1' };

/**
 * Builds the crate slopdeck-<name> as a Worker, into dist/<name>.
 * @param {string} name
 * @param {string[]} sources
 * @param {string[]} objects the classes of its Durable Objects
 * @param {Finish} finish
 */
export function buildRustWorker(name, sources, objects, finish = 'tuned') {
  const folder = join(root, 'dist', name);
  // `slopdeck deploy` looks for this file too. A tuned Worker that is up to date serves as a quick one.
  const quickMark = join(folder, '.quick');
  if (finish === 'tuned' && existsSync(quickMark)) rmSync(folder, { recursive: true });
  unlessCurrent(name, [...sources, 'Cargo.toml', 'Cargo.lock', 'crates/bindgen', 'scripts/lib/wasm.mjs'], () => {
    step(`Building dist/${name}: compiling to WebAssembly`);
    cargo(workerFlags(name, finish), WORKER_ENV);
    step(`Building dist/${name}: the tool that connects Rust to JavaScript`);
    cargo(['--package', BINDGEN, '--release']);
    step(`Building dist/${name}: bundling`);
    const wasm = join(target, WASM, WORKER_PROFILES[finish], `slopdeck_${name}.wasm`);
    bundleWorker(wasm, objects, folder, { optimise: finish === 'tuned' });
    if (finish === 'quick') writeFileSync(quickMark, '');
  });
}

/** @param {Finish} finish */
export function buildWorker(finish = 'tuned') {
  const crates = ['core', 'grader'].flatMap((name) => [`crates/${name}/src`, `crates/${name}/Cargo.toml`]);
  const sources = ['src', ...crates, 'migrations'];
  buildRustWorker('worker', sources, ['WorkspaceObject', 'MintObject'], finish);
}

/** Begins to compile the tuned Worker in the background. Call `buildWorker` afterwards. */
export function beginWorker() {
  beginCargo(workerFlags('worker', 'tuned'), WORKER_ENV);
}

export function buildDeck() {
  unlessCurrent('deck', ['deck-pwa', 'package-lock.json'], () => {
    step('Building dist/deck');
    run(node, ['node_modules/vite/bin/vite.js', 'build', 'deck-pwa', '--logLevel', 'warn']);
  });
}

/**
 * Where a program is built to.
 * @param {string} name
 */
export function program(name) {
  return join(target, profile(), name + exe);
}

export const profileFlags = () => (profile() === 'debug' ? [] : ['--profile', profile()]);

/** @param {string[]} packages */
const programFlags = (packages) => [...profileFlags(), ...packages.flatMap((name) => ['--package', name])];

/** @param {string[]} packages */
export function buildPrograms(...packages) {
  step(`Building ${packages.join(', ')}`);
  cargo(programFlags(packages));
}

/**
 * Begins to build programs in the background. Call `buildPrograms` afterwards.
 * @param {string[]} packages
 */
export function beginPrograms(...packages) {
  beginCargo(programFlags(packages));
}

export const WORKERS = ['slopdeck-worker', 'slopdeck-baseline'];
/** cargo's flags for every crate that runs natively. */
export const NATIVE = ['--workspace', ...WORKERS.flatMap((name) => ['--exclude', name])];
/** The same without the build tool, which has no tests and would be compiled a second time with other features. */
export const PROGRAMS = [...NATIVE, '--exclude', BINDGEN];

export function buildEverything() {
  buildWorker();
  buildDeck();
  step('Building the programs');
  // `--all-targets` turns on the same features as `cargo test`, so the two share every dependency.
  cargo([...PROGRAMS, ...(profile() === 'debug' ? ['--all-targets'] : profileFlags())]);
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
