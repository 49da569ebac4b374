// Whoever can reach OpenDeck can press any key and change any setting, so the keys wait for a person's word.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { startGateway } from '../support/gateway.mjs';
import { bashRequest } from '../support/payloads.mjs';
import { createWorkstation } from '../support/workstation.mjs';
import { ID, pair, startHost } from './host.mjs';

const gateway = await startGateway();
after(() => gateway.stop());

const KEYS = { status: {}, approve: {}, deny: {} };

/** A workstation that has `app`, and a function that starts the plugin which is installed there. */
async function machine(t, app) {
  const [station, workspace] = [createWorkstation(), await gateway.workspace()];
  pair(station.home, workspace);
  mkdirSync(join(station.home, '.config', app, 'Plugins'), { recursive: true });
  async function start(keys, plugins = 'plugins') {
    const folder = join(station.home, '.config', app, plugins, `${ID}.sdPlugin`);
    const host = await startHost({ env: station.env, folder, keys, config: null });
    t.after(host.close);
    return host;
  }
  return { station, workspace, start };
}

test('under OpenDeck the keys only show and refuse, hold no prompt up, and unlock when the person says so', async (t) => {
  const { station, workspace, start } = await machine(t, 'opendeck');
  assert.match(await station.ok(['keypad', 'install', '--yes']), /any device[\s\S]*only show and refuse.*--trust-host/);
  const host = await start(KEYS);
  await host.shows('approve', /slopdeck\|keypad\|install\|LOCKED/);
  await host.shows('status', /IDLE/);
  assert.equal((await workspace.state()).decks, 0);
  const unseen = await workspace.asHook('POST', '/api/permission', bashRequest('ls'));
  assert.deepEqual(unseen.json, {});

  const phone = await workspace.connect();
  t.after(phone.close);
  const held = await workspace.hold(bashRequest('make'));
  await host.card(/make/);
  assert.equal(await host.verdict('approve'), 'showAlert');
  assert.match(host.log(), /keypad install --trust-host/);
  host.press('deny');
  assert.equal((await held.decision).hookSpecificOutput.decision.behavior, 'deny');

  const terminal = await station.terminal(t, ['keypad', 'install'], /Let the keys approve/);
  terminal.press('y');
  await terminal.waitFor(/Exit code 0/);
  await workspace.untilState(({ decks }) => decks === 2);
  assert.match(await station.ok(['keypad', 'install', '--yes']), /keys can approve/);
  await station.ok(['keypad', 'install', '--no-trust-host']);
  await host.shows('approve', /LOCKED/);
});

test("in Elgato's software the keys are not locked", async (t) => {
  const { station, workspace, start } = await machine(t, 'com.elgato.StreamDeck');
  assert.doesNotMatch(await station.ok(['keypad', 'install', '--yes']), /trust-host/);
  await start(KEYS, 'Plugins');
  await workspace.untilState(({ decks }) => decks === 1);
});

test('what a key runs is confirmed in a terminal, and again if the host changes it', async (t) => {
  const { station, start } = await machine(t, 'opendeck');
  await station.ok(['keypad', 'install', '--trust-host']);
  const settings = { prompt: 'Run\x1b[2K the tests', folder: '~/shop', tools: 'Bash(npm test)', label: 'Test' };
  const host = await start({ dispatch: settings, keycap: { prompt: '/compact' } });
  await host.shows('dispatch', /keypad\|confirm/);
  assert.doesNotMatch(host.reads('keycap'), /CONFIRM/);
  assert.equal(await host.verdict('dispatch'), 'showAlert');
  await station.refuses(['keypad', 'confirm'], /in a terminal/);

  const terminal = await station.terminal(t, ['keypad', 'confirm'], /may the key run it/);
  assert.match(terminal.screen(), /Run.+ the tests[\s\S]*~\/shop[\s\S]*Bash\(npm test\)/);
  terminal.press('y');
  await host.shows('dispatch', /TEST/);
  host.send('didReceiveSettings', 'dispatch', { settings: { ...settings, tools: 'Bash' } });
  await host.shows('dispatch', /CONFIRM/);
});
