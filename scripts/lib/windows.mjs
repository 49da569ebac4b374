// Builds and fetches the Windows programs that tests/windows runs under Wine.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cache, npm, run, step, target } from './run.mjs';
import { CLAUDE_VERSION, installSystemPackages, onPath } from './test-tools.mjs';
import { useRustForWindows, WINDOWS } from './toolchain.mjs';

export const COMPILER = 'x86_64-w64-mingw32-gcc';

/** @param {string} name */
export const windowsProgram = (name) => join(target, WINDOWS, 'debug', `${name}.exe`);

const CLAUDE_PACKAGE = '@anthropic-ai/claude-code-win32-x64';
const claudeFolder = join(cache, `claude-code-win32-x64-${CLAUDE_VERSION}`);
export const windowsClaude = join(claudeFolder, 'node_modules', CLAUDE_PACKAGE, 'claude.exe');

export function installWindowsTools() {
  installSystemPackages({
    wine: () => onPath('wine'),
    wine64: () => onPath('wineserver'),
    'gcc-mingw-w64-x86-64': () => onPath(COMPILER),
    tmux: () => onPath('tmux'),
    procps: () => onPath('ps'),
  });
  if (existsSync(windowsClaude)) return;
  step(`Fetching Claude Code for Windows into ${claudeFolder}`);
  // Without `--force`, npm refuses a package that is for another system.
  npm(['install', '--force', '--ignore-scripts', '--prefix', claudeFolder, `${CLAUDE_PACKAGE}@${CLAUDE_VERSION}`]);
}

export function buildWindowsPrograms() {
  const env = useRustForWindows();
  step('Building the programs for Windows');
  const programs = ['slopdeck', 'slopdeck-keypad'].flatMap((name) => ['--package', name]);
  run('cargo', ['build', '--locked', '--target-dir', target, '--target', WINDOWS, ...programs], env);
}
