// What a deck learns from a steered session, with `slopdeck install`, the real gateway and real Claude Code.
import assert from 'node:assert/strict';
import { hkdfSync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { managedNonce } from '@noble/ciphers/utils.js';
import { startGateway } from '../support/gateway.mjs';
import { startWorkstation } from './workstation.mjs';

let gateway;
let workspace;
let deck;
let station;
let gauge;
before(async () => {
  gateway = await startGateway();
  workspace = await gateway.workspace();
  deck = await workspace.connect();
  station = await startWorkstation({ mod: false });
  const env = { SLOPDECK_HOOK_TOKEN: workspace.hookKey, SLOPDECK_DECK_TOKEN: workspace.deckKey };
  const installed = await station.run(['install', '--yes', '--gateway', gateway.url], { env });
  assert.equal(installed.code, 0, installed.err);

  const secret = new URLSearchParams(new URL(await station.ok('qr', '--url')).hash.slice(1)).get('seal');
  const key = new Uint8Array(hkdfSync('sha256', Buffer.from(secret, 'base64url'), '', 'slopdeck v1 content', 32));
  const open = ({ sealed }) => managedNonce(xchacha20poly1305)(key).decrypt(Buffer.from(sealed.slice(3), 'base64url'));
  gauge = ({ active }) => (active?.gauge ? JSON.parse(Buffer.from(open(active.gauge))) : {});
  await station.open();
});
after(async () => {
  deck?.close();
  station?.close();
  await gateway.stop();
});

test('the model and the context reach the deck sealed, and follow a switch', async () => {
  await station.ok('send', 'hello');
  const { model, usage } = await station.session('demo', ({ usage, busy }) => usage.context && !busy);
  const state = await workspace.untilState((state) => gauge(state).context);
  assert.deepEqual(gauge(state), { model, context: usage.context });
  assert.doesNotMatch(JSON.stringify(deck.events), /claude-/);
  await station.ok('model', 'sonnet');
  await workspace.untilState((state) => /sonnet/.test(gauge(state).model));
});

test('a sent prompt starts a turn on the deck, and stop shows it as interrupted', async () => {
  await station.ok('send', 'play:slow');
  await station.heard('play:slow');
  await workspace.untilState(({ active }) => active?.phase === 'running');
  await station.ok('stop');
  await workspace.untilState(({ active }) => active?.phase === 'interrupted');
});

test('steering needs no gateway', async () => {
  await gateway.stop();
  await station.ok('send', 'Still there?');
  await station.heard('Still there?');
});

test('uninstall removes the mod', async () => {
  const mod = join(station.sandbox.configDir, 'skills/slopdeck-steering');
  assert.ok(existsSync(mod));
  await station.ok('uninstall', '--yes');
  assert.ok(!existsSync(mod));
  assert.match(await station.fails('stop'), /needs slopdeck's mod/);
});
