// A throwaway Windows: a Wine prefix in a scratch folder. Ending its server ends its programs and no others.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { COMPILER } from '../../scripts/lib/windows.mjs';
import { startTui } from '../support/claude.mjs';
import { root, scratch } from '../support/paths.mjs';

/** Most paths of a real user hold a space, and many a letter outside ASCII. */
const USER = 'Zoë Doe';

export function startWine() {
  const folder = scratch('wine');
  const prefix = join(folder, 'prefix');
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    USER,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Wine would offer to download these two.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
  const close = () => void spawnSync('wineserver', ['-k'], { env });
  process.prependListener('exit', close);
  // Wine's services start now, so that they do not inherit a test's pipes and keep them open.
  const quietly = (program, ...args) => execFileSync(program, args, { env, stdio: 'ignore' });
  quietly('mkdir', prefix);
  quietly('wineserver', '--persistent');
  quietly('wineboot', '--init');
  quietly('wine', 'winecfg', '-v', 'win10');
  const drive = join(prefix, 'drive_c');
  const library = join(drive, 'windows/system32/bcryptprimitives.dll');
  execFileSync(COMPILER, ['-shared', join(root, 'tests/windows/missing-functions.c'), '-o', library]);

  const home = join(drive, 'users', USER);
  const wine = {
    env,
    home,
    close,
    /** How a Windows program names a path in the prefix. */
    path: (path) => `C:${path.slice(drive.length).replaceAll('/', '\\')}`,
    spawn: (program, args, options = {}) =>
      spawn('wine', [program, ...args], { cwd: options.cwd ?? home, env: { ...env, ...options.env } }),
    /** Runs a program until it has ended and its output has closed, and resolves to `{ code, stdout, stderr }`. */
    async run(program, args, options = {}) {
      const child = wine.spawn(program, args, options);
      child.stdin.on('error', () => {}).end(options.input);
      // Wine lets every descendant inherit standard error, which Windows does not. So the station keeps it open.
      let stderr = '';
      child.stderr.setEncoding('utf8').on('data', (text) => {
        stderr += text;
      });
      const [stdout, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'exit')]);
      await setImmediate();
      child.stderr.unref();
      return { code, stdout: Buffer.concat(stdout).toString(), stderr };
    },
    /** Runs a program in Wine's console, inside tmux, and waits for `ready`. */
    terminal: (program, args, { cwd = home, env: more, ...options }) =>
      startTui(
        { bin: 'wine', home: scratch('tmux'), cwd, env: { ...env, ...more } },
        { args: [program, ...args], ...options },
      ),
  };
  return wine;
}
