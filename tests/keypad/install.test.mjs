// `slopdeck keypad install`, in a throwaway HOME with the folders that the hosts make.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { program, root, scratch } from '../support/paths.mjs';
import { until } from '../support/until.mjs';
import { ID, pair, readManifest, startHost } from './host.mjs';

const empty = (keys, sliders = 0) => ({ keys: Array(keys).fill(null), sliders: Array(sliders).fill(null) });
const AKP03 = {
  'opendeck/profiles/n3-355/Default.json': empty(9, 3),
  'opendeck/profiles/n3-355.json': { selected_profile: 'Default' },
};
const DRIVER = { 'opendeck/plugins/driver.sdPlugin/manifest.json': { DeviceNamespace: 'n3' } };

function machine(files) {
  const home = scratch('home');
  const at = (path) => join(home, '.config', path);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), JSON.stringify(content));
  }
  return {
    home,
    at,
    plugin: at(`opendeck/plugins/${ID}.sdPlugin`),
    json: (path) => JSON.parse(readFileSync(at(path), 'utf8')),
    listing: () => readdirSync(home, { recursive: true }).sort(),
    run(args, bin = [program('slopdeck'), 'keypad']) {
      const { status, stdout, stderr } = spawnSync(bin[0], [...bin.slice(1), ...args], {
        env: { HOME: home },
        encoding: 'utf8',
      });
      return { status, said: stdout + stderr };
    },
  };
}

/** A process of our own that bears a program's name. */
async function pretend(t, name) {
  const path = join(scratch('bin'), name);
  symlinkSync('/bin/bash', path);
  const child = spawn(path, ['-c', 'echo; read line']);
  await once(child.stdout, 'data');
  t.after(() => child.stdin.end() && once(child, 'exit'));
}

const names = (slots) => slots.map(({ action, settings }) => settings.function ?? action.name).join(' ');

test('with no host it says what to install', () => {
  const { status, said } = machine({}).run(['install']);
  assert.equal(status, 1);
  assert.match(said, /neither OpenDeck nor Stream Deck/);
});

test('--detect-only warns of the missing driver and the competing software, and changes nothing', async (t) => {
  await pretend(t, 'Stream Dock AJAZZ');
  const pc = machine(AKP03);
  const before = pc.listing();
  const { status, said } = pc.run(['install', '--detect-only']);
  assert.equal(status, 0, said);
  for (const pattern of [/n3-355: fits the AKP03/, /opendeck-akp03 driver/, /Stream Dock/, /UNPAIRED/]) {
    assert.match(said, pattern);
  }
  assert.deepEqual(pc.listing(), before);
  assert.doesNotMatch(machine({ ...AKP03, ...DRIVER }).run(['install', '--detect-only']).said, /driver/);
});

test('each keypad gets the layout that fits it, naming only actions and files that exist', () => {
  const others = { 'opendeck/profiles/sd-6/Default.json': empty(6), 'opendeck/profiles/sd-15/Default.json': empty(15) };
  const pc = machine({ ...AKP03, ...DRIVER, ...others, 'opendeck/profiles/sd-32/Default.json': empty(32) });
  assert.equal(pc.run(['install', '--yes']).status, 0);
  const [akp03, six, fifteen] = ['n3-355', 'sd-6', 'sd-15'].map((id) =>
    pc.json(`opendeck/profiles/${id}/slopdeck.json`),
  );
  assert.equal(names(akp03.keys), 'Approve Status Deny Usage Voice Stop Mode Fork Archive');
  assert.equal(names(akp03.sliders), 'model scroll session');
  assert.equal(names(six.keys), 'Approve Status Deny Usage Voice Stop');
  assert.equal(fifteen.keys.length, 15);
  assert.deepEqual([akp03.keys[8].context, akp03.sliders[2].context], ['Keypad.8.0', 'Encoder.2.0']);
  const actions = readManifest(pc.plugin).Actions.map(({ UUID }) => UUID);
  for (const { action, states } of [...akp03.keys, ...akp03.sliders, ...fifteen.keys]) {
    assert.ok(actions.includes(action.uuid));
    const paths = [action.icon, action.property_inspector, states[0].image, `plugins/${action.plugin}`];
    for (const path of paths) assert.ok(existsSync(pc.at(`opendeck/${path}`)), path);
  }
  assert.deepEqual(pc.json('opendeck/profiles/n3-355.json'), { selected_profile: 'slopdeck' });
  assert.deepEqual(pc.json('opendeck/profiles/n3-355/Default.json'), empty(9, 3));
  assert.deepEqual(readdirSync(pc.at('opendeck/profiles/sd-32')), ['Default.json']);
});

test('a keypad whose profiles cannot be read is not guessed at, and takes --layout', () => {
  const pc = machine({ 'opendeck/profiles/sd-1/Default.json': {} });
  writeFileSync(pc.at('opendeck/profiles/sd-1/Default.json'), '{"keys": [null,');
  assert.match(pc.run(['install', '--yes']).said, /sd-1: none of its profiles is valid JSON/);
  assert.equal(pc.run(['install', '--layout', '15']).status, 0);
  assert.equal(pc.json('opendeck/profiles/sd-1/slopdeck.json').keys.length, 15);
});

test('a profile is kept by an upgrade, and backed up when --layout replaces it', () => {
  const mine = { ...empty(9, 3), mine: true };
  const pc = machine({ ...AKP03, 'opendeck/profiles/n3-355/slopdeck.json': mine });
  assert.match(pc.run(['install', '--yes']).said, /keeps its "slopdeck" profile/);
  const backup = /Backed up .*: (.+)/.exec(pc.run(['install', '--layout', 'akp03']).said)[1];
  assert.deepEqual(JSON.parse(readFileSync(backup, 'utf8')), mine);
  assert.equal(pc.json('opendeck/profiles/n3-355/slopdeck.json').mine, undefined);
});

test('while OpenDeck runs it refuses the layout, changing nothing', async (t) => {
  await pretend(t, 'opendeck');
  const pc = machine(AKP03);
  const before = pc.listing();
  const { status, said } = pc.run(['install', '--yes']);
  assert.deepEqual([status, pc.listing()], [1, before]);
  assert.match(said, /OpenDeck is running/);
  assert.match(pc.run(['install', '--no-layout']).said, /Restart OpenDeck/);
  assert.deepEqual(readdirSync(pc.at('opendeck/profiles/n3-355')), ['Default.json']);
});

test("it installs for Stream Deck, runs there with none of the shell's variables, and uninstalls", async () => {
  const pc = machine({ 'Elgato/StreamDeck/Plugins/other.sdPlugin/manifest.json': {} });
  pair(pc.home, { url: 'http://127.0.0.1:1', hookKey: 'h', deckKey: 'd' });
  writeFileSync(join(pc.home, '.config/slopdeck/config.json'), '{"version":99}');
  assert.equal(pc.run(['install']).status, 0);
  const folder = pc.at(`Elgato/StreamDeck/Plugins/${ID}.sdPlugin`);
  const host = await startHost({ folder, env: { HOME: scratch('elsewhere') }, keys: { status: {} } });
  await host.shows('status', /UNPAIRED/, { describe: () => 'UNPAIRED' }).finally(host.close);
  assert.match(host.log(pc.home), /from a newer slopdeck/);
  assert.equal(pc.run(['uninstall']).status, 0);
  assert.deepEqual(readdirSync(dirname(folder)), ['other.sdPlugin']);
});

test('--dev links to the checkout, and a later install leaves the checkout whole', () => {
  const checkout = scratch('checkout');
  const built = join(checkout, 'target/debug/slopdeck-keypad');
  cpSync(program('slopdeck-keypad'), built);
  cpSync(join(root, 'crates/keypad/inspector'), join(checkout, 'crates/keypad/inspector'), { recursive: true });
  const pc = machine(AKP03);
  assert.equal(pc.run(['install', '--dev', '--no-layout'], [built]).status, 0);
  assert.equal(realpathSync(join(pc.plugin, 'slopdeck-keypad')), built);
  assert.equal(realpathSync(join(pc.plugin, 'inspector')), join(checkout, 'crates/keypad/inspector'));
  assert.equal(pc.run(['install', '--no-layout']).status, 0);
  assert.equal(realpathSync(pc.plugin), pc.plugin);
  assert.ok(existsSync(built) && existsSync(join(checkout, 'crates/keypad/inspector/index.html')));
});

test("for OpenDeck's Flatpak it gives the exact override, until that is there", async (t) => {
  const pc = machine({ '../.var/app/me.amankhanna.opendeck/config/opendeck/settings.json': {} });
  const folders = ['.config/slopdeck', '.local/share/slopdeck'].map((folder) => join(pc.home, folder));
  const flags = folders.map((folder) => `--filesystem='${folder}'`).join(' ');
  const command = `flatpak override --user ${flags} me.amankhanna.opendeck`;
  assert.ok(pc.run(['install', '--detect-only']).said.includes(command));

  const host = await startHost({ env: { HOME: pc.home, FLATPAK_ID: 'me.amankhanna.opendeck' }, keys: { status: {} } });
  t.after(host.close);
  await host.shows('status', /FLATPAK/);
  await until(() => host.log().includes(command));

  const overrides = join(pc.home, '.local/share/flatpak/overrides');
  mkdirSync(overrides, { recursive: true });
  writeFileSync(join(overrides, 'me.amankhanna.opendeck'), `[Context]\nfilesystems=${folders.join(';')};\n`);
  assert.doesNotMatch(pc.run(['install', '--detect-only']).said, /flatpak override/);
});
