// Finds Node and Rust: the machine's where they serve, else pinned ones fetched into the user's cache.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cache, npm, output, putOnPath, root, run, Stop, step, windows } from './run.mjs';

export const WASM = 'wasm32-unknown-unknown';
export const WINDOWS = 'x86_64-pc-windows-gnu';
const PINNED_RUST = '1.96.0';
const OLDEST_RUST = /rust-version = "(.+)"/.exec(readFileSync(join(root, 'Cargo.toml'), 'utf8'))?.[1] ?? PINNED_RUST;
/** wrangler's minimum. */
const OLDEST_NODE = '22.19';

const NODE = {
  folder: join(cache, 'node-24'),
  packages: ['nodejs=24'],
  advice: `Node ${OLDEST_NODE} or newer (https://nodejs.org)`,
};
const RUST = {
  folder: join(cache, `rust-${PINNED_RUST}`),
  packages: [`rust=${PINNED_RUST}`, `rust-std-${WASM}=${PINNED_RUST}`],
  advice: `Rust ${OLDEST_RUST} or newer (https://rustup.rs), then \`rustup target add ${WASM}\``,
};
/** conda-forge has no standard library for this target, so cargo builds one from the source. */
const RUST_FOR_WINDOWS = {
  folder: join(cache, `rust-src-${PINNED_RUST}`),
  packages: [`rust=${PINNED_RUST}`, `rust-src=${PINNED_RUST}`],
  advice: `rustup (https://rustup.rs), then \`rustup target add ${WINDOWS}\``,
};
/** The systems whose code `npm test` checks, though it cannot run it. */
export const OTHER_SYSTEMS = ['aarch64-apple-darwin', 'x86_64-pc-windows-msvc'];
const RUST_FOR_OTHER_SYSTEMS = {
  folder: join(cache, `rust-${PINNED_RUST}-other-systems`),
  packages: [`rust=${PINNED_RUST}`, ...OTHER_SYSTEMS.map((system) => `rust-std-${system}=${PINNED_RUST}`)],
  advice: `rustup (https://rustup.rs), then \`rustup target add ${OTHER_SYSTEMS.join(' ')}\``,
};
/** @typedef {typeof NODE} Pinned */

/**
 * @param {string | undefined} version
 * @param {string} oldest
 */
function atLeast(version, oldest) {
  const number = /\d+\.\d+/.exec(version ?? '')?.[0];
  return number !== undefined && number.localeCompare(oldest, 'en', { numeric: true }) >= 0;
}

/** Marks a folder as whole, so that an interrupted fetch is made again. */
const marker = (/** @type {Pinned} */ pinned) => join(pinned.folder, '.complete');

/**
 * Whether the Rust on the PATH builds for a target. It asks rustup for a missing one, unless `instead` has been fetched.
 * @param {string} target
 * @param {Pinned} instead
 */
function hasTarget(target, instead) {
  const isThere = () => existsSync(output('rustc', ['--print', 'target-libdir', '--target', target]) ?? '');
  if (isThere()) return true;
  if (existsSync(marker(instead))) return false;
  step(`Asking rustup for the ${target} target`);
  output('rustup', ['target', 'add', target]);
  // The `rustc` on the PATH may not be rustup's.
  return isThere();
}

const machineRustServes = () => atLeast(output('rustc', ['--version']), OLDEST_RUST) && hasTarget(WASM, RUST);

/** @param {Pinned[]} needed */
function usePinned(needed) {
  const missing = needed.filter((pinned) => !existsSync(marker(pinned)));
  const micromamba = process.env.MAMBA_EXE ?? 'micromamba';
  if (missing.length > 0 && output(micromamba, ['--version']) === undefined) {
    const list = missing.map((pinned) => `  - ${pinned.advice}\n`).join('');
    throw new Stop(`Please install:\n${list}Or install micromamba, and slopdeck fetches its own into ${cache}.`);
  }
  for (const pinned of missing) {
    step(`Fetching ${pinned.packages.join(', ')} into ${pinned.folder}`);
    rmSync(pinned.folder, { recursive: true, force: true });
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    run(micromamba, ['create', '--yes', '--quiet', '--prefix', pinned.folder, ...channel, ...pinned.packages]);
    writeFileSync(marker(pinned), '');
  }
  for (const { folder } of needed)
    putOnPath(...(windows ? [folder, join(folder, 'Library/bin')] : [join(folder, 'bin')]));
}

export const machineNodeServes = atLeast(process.version, OLDEST_NODE);

/** The Node that runs wrangler and the tests. */
export const node = machineNodeServes ? process.execPath : join(NODE.folder, windows ? 'node.exe' : 'bin/node');

/**
 * Puts a Node, and a Rust that builds for wasm, first on the PATH.
 * @param {{ rust: boolean }} wanted
 */
export function useToolchain({ rust }) {
  usePinned([...(machineNodeServes ? [] : [NODE]), ...(rust && !machineRustServes() ? [RUST] : [])]);
}

/** Puts a Rust that builds for Windows first on the PATH, and gives the variables that cargo needs for that. */
export function useRustForWindows() {
  if (hasTarget(WINDOWS, RUST_FOR_WINDOWS)) return undefined;
  usePinned([RUST_FOR_WINDOWS]);
  return { RUSTC_BOOTSTRAP: '1', CARGO_UNSTABLE_BUILD_STD: 'std' };
}

/** Gives the variables under which cargo has a standard library for each of the other systems. */
export function rustForOtherSystems() {
  const before = process.env.PATH ?? '';
  if (!OTHER_SYSTEMS.every((system) => hasTarget(system, RUST_FOR_OTHER_SYSTEMS))) usePinned([RUST_FOR_OTHER_SYSTEMS]);
  const env = { PATH: process.env.PATH ?? '' };
  process.env.PATH = before;
  return env;
}

/** Installs the npm packages, unless each is there at its version. */
export function installPackages() {
  const read = (/** @type {string} */ folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const { dependencies, devDependencies } = read(root);
  const stale = Object.entries({ ...dependencies, ...devDependencies }).some(([name, version]) => {
    const folder = join(root, 'node_modules', name);
    return !existsSync(join(folder, 'package.json')) || read(folder).version !== version;
  });
  if (stale) {
    step('Installing the npm packages');
    if (node.startsWith(NODE.folder)) process.env.SLOPDECK_LINK_NODE = '1';
    npm(['ci', '--include=dev']);
  }
}
