// Builds and fetches the Windows programs that tests/windows runs under Wine.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { cache, npm, run, step, target } from './run.mjs';
import { CLAUDE_VERSION, installSystemPackages, onPath } from './test-tools.mjs';
import { useRustForWindows, WINDOWS } from './toolchain.mjs';

export const COMPILER = 'x86_64-w64-mingw32-gcc';

/** @param {string} name */
export const windowsProgram = (name) => join(target, WINDOWS, 'debug', `${name}.exe`);

/** Other people's programs, by the npm package that holds each. workerd is the version that wrangler brings. */
function packages() {
  const at = (/** @type {string} */ name, /** @type {string} */ version) => {
    const prefix = join(cache, `${name.split('/')[1]}-${version}`);
    return { spec: `${name}@${version}`, prefix, folder: join(prefix, 'node_modules', name) };
  };
  return {
    claude: at('@anthropic-ai/claude-code-win32-x64', CLAUDE_VERSION),
    workerd: at('@cloudflare/workerd-windows-64', createRequire(import.meta.url)('workerd/package.json').version),
  };
}

/** @param {'claude' | 'workerd'} name */
export const windowsPackage = (name) => packages()[name].folder;

export function installWindowsTools() {
  installSystemPackages({
    wine: () => onPath('wine'),
    wine64: () => onPath('wineserver'),
    'gcc-mingw-w64-x86-64': () => onPath(COMPILER),
    tmux: () => onPath('tmux'),
    procps: () => onPath('ps'),
  });
  for (const { spec, prefix, folder } of Object.values(packages())) {
    if (existsSync(folder)) continue;
    step(`Fetching ${spec} into ${prefix}`);
    // Without `--force`, npm refuses a package that is for another system.
    npm(['install', '--force', '--ignore-scripts', '--prefix', prefix, spec]);
  }
}

export function buildWindowsPrograms() {
  const env = useRustForWindows();
  step('Building the programs for Windows');
  const programs = ['slopdeck', 'slopdeck-keypad'].flatMap((name) => ['--package', name]);
  run('cargo', ['build', '--locked', '--target-dir', target, '--target', WINDOWS, ...programs], env);
}
