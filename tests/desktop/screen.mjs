// A private X display, window manager and accessibility bus, with Chromium showing app.html in the place of Claude Desktop.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/test-tools.mjs';
import { servers, startX11 } from '../support/display.mjs';
import { program, scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';

const APP = new URL('app.html', import.meta.url).href;

/** A program that speaks lines of JSON: `lines` holds what it has said, and `log` its standard error. */
export function startChild(name, env) {
  const child = spawn(program(name), ['serve'], { env });
  const closed = once(child, 'close');
  const running = {
    pid: child.pid,
    lines: [],
    log: '',
    send: (...requests) => child.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join('')),
    async close() {
      child.stdin.end();
      return (await closed)[0];
    },
  };
  createInterface(child.stdout).on('line', (line) => running.lines.push(JSON.parse(line)));
  child.stderr.on('data', (text) => {
    running.log += text;
  });
  return running;
}

/** slopdeck-desktop. `ask` sends its requests in one burst and returns the last one's reply. */
export function startDesktop(env) {
  const child = startChild('slopdeck-desktop', env);
  let id = 0;
  return Object.assign(child, {
    ask(...requests) {
      child.send(...requests.map((request) => ({ ...request, id: ++id })));
      const last = id;
      return until(() => child.lines.find((reply) => reply.id === last), {
        describe: () => child.log,
        everyMs: 10,
        timeoutMs: 300_000,
      });
    },
  });
}

/** Under AT-SPI, Chromium says which window is active only after someone has asked for events, as a screen reader does. */
function askForEvents(env) {
  const call = (...args) => execFileSync('dbus-send', ['--print-reply=literal', ...args], { env, encoding: 'utf8' });
  const bus = call('--dest=org.a11y.Bus', '/org/a11y/bus', 'org.a11y.Bus.GetAddress').trim();
  const registry = 'org.a11y.atspi.Registry';
  call(`--bus=${bus}`, `--dest=${registry}`, '/org/a11y/atspi/registry', `${registry}.RegisterEvent`, 'string:window:');
}

export async function startScreen() {
  const home = scratch('screen');
  const env = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home, ACCESSIBILITY_ENABLED: '1' };
  const group = servers(env);
  await startX11(group, env);
  // The bus starts the accessibility services inside its process group.
  env.DBUS_SESSION_BUS_ADDRESS = await group.start('dbus-daemon', ['--session', '--nofork', '--print-address']);

  const browser = await chromium.launchPersistentContext(join(home, 'profile'), {
    executablePath: findChromium(),
    headless: false,
    viewport: null,
    env,
    permissions: ['clipboard-read', 'clipboard-write'],
    args: [
      `--app=${APP}`,
      '--force-renderer-accessibility',
      '--disable-gpu',
      '--test-type',
      '--window-position=0,0',
      '--window-size=1000,700',
    ],
  });
  const page = await until(() => browser.pages().find((open) => open.url() === APP));

  const config = join(home, '.config', 'slopdeck');
  mkdirSync(config, { recursive: true });
  const screen = {
    env,
    page,
    config,
    /** Writes the user's desktop.json, in which the app is Chromium. */
    rename: (names) =>
      writeFileSync(join(config, 'desktop.json'), JSON.stringify({ names: { app: '*chrom*', ...names } })),
    /** What has been picked, pressed or sent on the page. */
    done: () => page.evaluate('app.done'),
    async close() {
      await browser.close();
      group.stop();
    },
  };
  screen.rename({});
  const desktop = startDesktop(env);
  await until(async () => (await desktop.ask({ do: 'status' })).ok, { describe: () => desktop.log });
  await desktop.close();
  askForEvents(env);
  return screen;
}
