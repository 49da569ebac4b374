// Runs programs and reports progress, the same way on Linux, macOS and Windows.
import { spawn, spawnSync } from 'node:child_process';
import { constants, homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const windows = process.platform === 'win32';
export const exe = windows ? '.exe' : '';

/** Where cargo is told to build. */
export const target = resolve(root, process.env.CARGO_TARGET_DIR || 'target');

/** Where fetched tools are kept, outside the checkout. */
export const cache = join(
  process.env.XDG_CACHE_HOME ||
    (windows && process.env.LOCALAPPDATA) ||
    join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache'),
  'slopdeck',
);

/** A failure whose message tells the user all that they need. */
export class Stop extends Error {}

/** Which of the stages is running, while `inStages` is. */
let stage = '';

/** @param {string} text */
export function step(text) {
  const seconds = Math.floor(process.uptime());
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  console.error(`» ${stage && `[${stage}, at ${clock}] `}${text}`);
}

/**
 * Runs each in turn. Their steps then say how far along the whole is, and how long it has taken so far.
 * @param {(() => void)[]} stages
 */
export function inStages(stages) {
  for (const [index, work] of stages.entries()) {
    stage = `${index + 1} of ${stages.length}`;
    work();
  }
  stage = '';
}

/**
 * Runs a program in the checkout, showing its output.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', env: { ...process.env, ...env } });
  if (status !== 0) throw new Stop(`\`${[program, ...args].join(' ')}\` failed${error ? `: ${error.message}` : ''}.`);
}

/**
 * Runs a program in this process's stead: it gets the signals, and its exit is ours.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} options
 * @returns {Promise<never>}
 */
export function handOver(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // On Windows the console has told the child already, and `kill` would end it before it had tidied up.
    process.on(signal, () => windows || child.kill(signal));
  }
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
  return new Promise((_, reject) => {
    child.on('error', (error) => reject(new Stop(`Cannot run ${program}: ${error.message}`)));
  });
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @returns {string | undefined}
 */
export function output(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: 'utf8', timeout: 300_000 });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * Runs npm, which on Windows is a batch file and so needs a shell.
 * @param {string[]} args
 */
export function npm(args) {
  if (process.env.npm_execpath?.endsWith('npm-cli.js')) run('node', [process.env.npm_execpath, ...args]);
  else if (windows) run('cmd', ['/c', 'npm', ...args]);
  else run('npm', args);
}

/** @param {string[]} folders */
export function putOnPath(...folders) {
  process.env.PATH = [...folders, process.env.PATH].join(delimiter);
}

/**
 * Runs a script's body, turning a `Stop` into its message and exit code 1.
 * @param {() => void | Promise<void>} body
 */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    console.error(`\n${error.message}`);
    process.exit(1);
  }
}
