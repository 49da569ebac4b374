// What the tests drive besides our own programs: the agents, browsers and a few system tools.
import { existsSync, mkdirSync } from 'node:fs';
import { machine } from 'node:os';
import { delimiter, join } from 'node:path';
import { cache, exe, npm, output, run, Stop, step } from './run.mjs';

export const CLAUDE_VERSION = '2.1.358';
const claudeFolder = join(cache, `claude-code-${CLAUDE_VERSION}`);

/** A private copy of Claude Code. The machine's own is never used. */
export const claudeBin = join(
  claudeFolder,
  `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude${exe}`,
);

/** The other agents, each with the variable that names another copy to test, such as a newer one. */
const AGENTS = {
  codex: {
    spec: '@openai/codex@0.177.3',
    variable: 'CODEX_BIN',
    path: `@openai/codex-linux-${process.arch}/vendor/${machine()}-unknown-linux-musl/bin/codex`,
  },
  opencode: {
    spec: 'opencode-ai@1.19.5',
    variable: 'OPENCODE_BIN',
    path: `opencode-linux-${process.arch}/bin/opencode`,
  },
  opencode2: {
    spec: '@opencode/cli@2.2.5',
    variable: 'OPENCODE2_BIN',
    path: `@opencode/cli-linux-${process.arch}/bin/opencode`,
  },
};
const agentFolder = (/** @type {keyof typeof AGENTS} */ name) =>
  join(cache, `${name}-${AGENTS[name].spec.split('@').at(-1)}`);

/** A private copy of an agent. It is never looked for on the PATH. */
export const agentBin = (/** @type {keyof typeof AGENTS} */ name) =>
  process.env[AGENTS[name].variable] ?? join(agentFolder(name), 'node_modules', AGENTS[name].path);

/** @param {string} name */
export const onPath = (name) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name + exe))
    .find((path) => existsSync(path));

export function findChromium() {
  return process.env.CHROMIUM_BIN ?? ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean);
}

/** The same engine without the browser around it, which takes half the processor time. */
export function findHeadlessChromium() {
  return process.env.CHROMIUM_BIN ?? onPath('chromium-headless-shell');
}

/** Debian's name for each, and how to tell that it is there. @type {Record<string, () => unknown>} */
const SYSTEM_PACKAGES = {
  chromium: findChromium,
  'chromium-headless-shell': findHeadlessChromium,
  'webkit2gtk-driver': () => onPath('WebKitWebDriver'),
  xvfb: () => onPath('xvfb-run'),
  xauth: () => onPath('xauth'),
  bubblewrap: () => onPath('bwrap'),
  socat: () => onPath('socat'),
  tmux: () => onPath('tmux'),
  openssl: () => onPath('openssl'),
  unzip: () => onPath('unzip'),
  procps: () => onPath('ps'),
  'espeak-ng': () => onPath('espeak-ng'),
  dbus: () => onPath('dbus-daemon') && onPath('dbus-send'),
  'at-spi2-core': () => existsSync('/usr/share/dbus-1/services/org.a11y.Bus.service'),
  openbox: () => onPath('openbox'),
  xdotool: () => onPath('xdotool'),
  xterm: () => onPath('xterm'),
  kitty: () => onPath('kitty'),
  'libgl1-mesa-dri': () => existsSync('/usr/share/doc/libgl1-mesa-dri'),
  sway: () => onPath('sway'),
  foot: () => onPath('foot'),
  fish: () => onPath('fish'),
  zsh: () => onPath('zsh'),
  iproute2: () => onPath('ip'),
  'libnss3-tools': () => onPath('certutil'),
  git: () => onPath('git'),
  make: () => onPath('make'),
  'x11-utils': () => onPath('xev'),
  'pkg-config': () => onPath('pkg-config'),
  'libasound2-dev': () => existsSync('/usr/include/alsa/asoundlib.h'),
  'libxkbcommon-dev': () => existsSync('/usr/include/xkbcommon/xkbcommon.h'),
};

/** @param {typeof SYSTEM_PACKAGES} packages */
export function installSystemPackages(packages) {
  const missing = Object.keys(packages).filter((name) => !packages[name]?.());
  if (missing.length > 0) apt(missing, 'install', '--no-install-recommends', ...missing);
}

/**
 * Runs apt-get with fresh package lists, or says which packages are `needed` if it cannot.
 * @param {string[]} needed
 * @param {string[]} args
 */
function apt(needed, ...args) {
  const asRoot = process.getuid?.() === 0;
  if (
    !onPath('apt-get') ||
    !(asRoot || (process.stdin.isTTY && onPath('sudo')) || output('sudo', ['-n', 'true']) === '')
  ) {
    throw new Stop(`The tests need these, by their Debian names. Please install: ${needed.join(' ')}`);
  }
  step(`Installing ${needed.join(', ')}`);
  for (const command of [['update'], ...(args.length > 0 ? [args] : [])]) {
    run(asRoot ? 'env' : 'sudo', ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '--yes', ...command]);
  }
}

const nginxFolder = join(cache, 'nginx');

export const findNginx = () =>
  [onPath('nginx'), '/usr/sbin/nginx', join(nginxFolder, 'usr/sbin/nginx')].find((path) => path && existsSync(path));

/** Installing Debian's package would start a web server on this machine, so it is only unpacked. */
function unpackNginx() {
  apt(['nginx']);
  mkdirSync(nginxFolder, { recursive: true });
  run('sh', [
    '-c',
    'cd "$0" && apt-get -qq download nginx && dpkg-deb --extract nginx_*.deb . && rm *.deb',
    nginxFolder,
  ]);
}

export function installTestTools() {
  installSystemPackages(SYSTEM_PACKAGES);
  if (!findNginx()) unpackNginx();
  for (const name of /** @type {const} */ (['codex', 'opencode', 'opencode2'])) {
    if (existsSync(agentBin(name))) continue;
    step(`Fetching ${AGENTS[name].spec} into ${agentFolder(name)}`);
    npm(['install', '--ignore-scripts', '--prefix', agentFolder(name), AGENTS[name].spec]);
  }
  if (!existsSync(claudeBin)) {
    step(`Fetching Claude Code ${CLAUDE_VERSION} into ${claudeFolder}`);
    npm(['install', '--ignore-scripts', '--prefix', claudeFolder, `@anthropic-ai/claude-code@${CLAUDE_VERSION}`]);
  }
}
