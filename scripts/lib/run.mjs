// Runs programs and reports progress, the same way on Linux, macOS and Windows.
import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const windows = process.platform === 'win32';
export const exe = windows ? '.exe' : '';

/** Where fetched tools are kept, outside the checkout. */
export const cache = join(
  process.env.XDG_CACHE_HOME ||
    (windows && process.env.LOCALAPPDATA) ||
    join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache'),
  'slopdeck',
);

/** A failure whose message tells the user all that they need. */
export class Stop extends Error {}

/** @param {string} text */
export function step(text) {
  console.error(`» ${text}`);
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
