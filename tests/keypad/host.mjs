// A stand-in for OpenDeck: unpacks the zip, launches the plugin as a host does, and presses its keys.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { root, scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { writeConfig } from '../support/workstation.mjs';

export const ID = 'dev.slopdeck.keypad';
/** The plugin ignores presses for 500 ms after a card changes. */
const SETTLED_MS = 550;

let unpacked;
export function unpack() {
  if (!unpacked) {
    unpacked = scratch('plugin');
    execFileSync('unzip', ['-q', join(root, `dist/${ID}.streamDeckPlugin`), '-d', unpacked]);
  }
  return join(unpacked, `${ID}.sdPlugin`);
}

export function readManifest(folder) {
  const read = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  return { ...read('manifest.json'), ...(process.platform === 'linux' && read('manifest.linux.json')) };
}

/** Writes the CLI's config into `home`. */
export function pair(home, { url, hookKey, deckKey }) {
  const secret = randomBytes(32).toString('base64url');
  writeConfig(join(home, '.config/slopdeck'), { gateway: url, hookKey, deckKey, secret });
}

/** Writes that the person trusts the host, and has confirmed what these keys run. */
function consent(file, keys) {
  const deeds = Object.entries(keys).flatMap(([key, { prompt, folder = '', tools = '' }]) => {
    const deed = { prompt: prompt?.trim(), folder: folder.trim(), tools: tools.trim() };
    return prompt ? [[key, { [key.split('.')[0]]: deed }]] : [];
  });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify({ trustsHost: true, confirmed: Object.fromEntries(deeds) }));
}

/** The text on a face, its lines joined by `|`. */
function words(svg) {
  const title = /<title>(.*)<\/title>/s.exec(svg)[1];
  return title.replaceAll('\n', '|').replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}

function launcher(folder = unpack(), env = {}) {
  const program = join(folder, readManifest(folder).CodePath);
  chmodSync(program, 0o755);
  return (args) => spawn(program, args, { cwd: folder, env, stdio: ['ignore', 'ignore', 'inherit'] });
}

/**
 * Starts the plugin with `keys`, each named `action` or `action.anything` and mapped to its settings.
 * `onMessage` sees all that the plugin sends, and `launch(args)` starts another build of it.
 * The person has agreed to all that these keys do, in slopdeck's `config` folder, unless that is null.
 */
export async function startHost({
  env,
  keys = {},
  folder,
  launch = launcher(folder, env),
  onMessage,
  config = env.SLOPDECK_DIR ?? join(env.HOME, '.config/slopdeck'),
}) {
  const agree = (keys) => config && consent(join(config, 'keypad-consent-v1.json'), keys);
  agree(keys);
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const args = ['-port', server.address().port, '-pluginUUID', `${ID}.sdPlugin`, '-registerEvent', 'registerPlugin'];
  const child = launch([...args, '-info', '{}']);
  const exited = once(child, 'exit');
  const died = exited.then(([code]) => Promise.reject(new Error(`the plugin exited with ${code}`)));
  const [socket] = await Promise.race([once(server, 'connection'), died]);

  const messages = [];
  const pictures = new Map();
  socket.on('error', () => {});
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    messages.push(message);
    if (message.event === 'setImage') {
      pictures.set(message.context, Buffer.from(message.payload.image.split(';base64,')[1], 'base64').toString());
    }
    onMessage?.(message, host);
  });

  const host = {
    child,
    exited,
    messages,
    socket,
    send(event, key, payload = {}) {
      const action = `${ID}.${key.split('.')[0]}`;
      socket.send(JSON.stringify({ event, action, context: key, device: 'pad', payload }));
    },
    add: (key, settings = {}) => host.send('willAppear', key, { settings }),
    /** Adds a Keycap or Dispatch key, and confirms it. */
    async addConfirmed(key, settings) {
      host.add(key, { prompt: 'Not this one', folder: '/' });
      await host.shows(key, /CONFIRM/);
      agree({ [key]: settings });
      host.add(key, settings);
      await host.shows(key, /^(?!.*CONFIRM)/);
    },
    press(key) {
      host.send('keyDown', key);
      host.send('keyUp', key);
    },
    picture: (key) => pictures.get(key),
    reads: (key) => (pictures.has(key) ? words(pictures.get(key)) : ''),
    shows: (key, pattern, options) =>
      until(() => pattern.test(host.reads(key)), {
        everyMs: 20,
        describe: () => `${pattern} on ${key}, which reads "${host.reads(key)}". The log:\n${host.log()}`,
        ...options,
      }),
    /** Waits for a card on Status, and then until presses count. */
    async card(pattern) {
      await host.shows('status', pattern);
      await sleep(SETTLED_MS);
    },
    /** Does `act`, and resolves to the key's next `showOk` or `showAlert`. */
    async verdict(key, act = () => host.press(key)) {
      const from = messages.length;
      act();
      const shown = () => messages.slice(from).find(({ event, context }) => context === key && /^show/.test(event));
      return (await until(shown, { describe: () => `a verdict on ${key}. The log:\n${host.log()}` })).event;
    },
    log: (home = env.HOME) => readFileSync(join(home, '.local/share/slopdeck/keypad.log'), 'utf8'),
    /** Goes as a host does, without ending the plugin, and resolves to its exit code. */
    async close() {
      socket.terminate();
      server.close();
      return (await exited)[0];
    },
  };
  for (const [key, settings] of Object.entries(keys)) host.add(key, settings);
  return host;
}
