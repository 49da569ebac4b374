// Private desktops with no screen: X11 with a window manager, and sway.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Programs that each run in a process group of their own, until `stop` or the end of the test file. */
export function servers(env) {
  const running = [];
  const stop = () => {
    for (const server of running.splice(0))
      if (server.exitCode === null && !server.signalCode) process.kill(-server.pid);
  };
  process.on('exit', stop);
  const launch = (command, args, options) => {
    running.push(spawn(command, args, { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'], ...options }));
    return running.at(-1);
  };
  /** For one that prints a line when it is ready. Resolves to that line. */
  const start = async (command, args, options) =>
    String((await once(launch(command, args, options).stdout, 'data'))[0]).trim();
  return { launch, start, stop };
}

/** Adds `DISPLAY` to `env`, which must be that of `group`. */
export async function startX11(group, env) {
  env.DISPLAY = `:${await group.start('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1000x700x24'])}`;
  await group.start('openbox', ['--sm-disable', '--startup', 'echo ready']);
}

/** The same for sway, which refuses to run as root. `env` must have an `XDG_RUNTIME_DIR`. */
export async function startSway(group, env) {
  const config = join(env.XDG_RUNTIME_DIR, 'sway.conf');
  writeFileSync(config, 'xwayland disable\nexec echo "$WAYLAND_DISPLAY $SWAYSOCK"\n');
  const headless = { WLR_BACKENDS: 'headless', WLR_RENDERER: 'pixman', WLR_LIBINPUT_NO_DEVICES: '1' };
  const asUser = ['--user', '--map-user=1000', '--map-group=1000'];
  const said = await group.start('unshare', [...asUser, 'sway', '--config', config], { env: { ...env, ...headless } });
  [env.WAYLAND_DISPLAY, env.SWAYSOCK] = said.split(' ');
}
